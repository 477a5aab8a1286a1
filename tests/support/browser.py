"""A real browser on a live server. Any script error or refusal by the Content-Security-Policy fails the test."""

import asyncio
import os
import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.db import connections
from django.test import Client
from playwright.sync_api import expect, sync_playwright

DESKTOP = {"width": 1280, "height": 860}
PHONE = {"width": 390, "height": 800}
PATIENCE_MS = 20_000


def find_chromium():
    names = (os.environ.get("KORIUM_TEST_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def find_quickest_chromium():
    """The headless shell opens a page in half the time."""
    chosen = os.environ.get("KORIUM_TEST_CHROMIUM", "chromium-headless-shell")
    return shutil.which(chosen) or find_chromium()


class SharedBrowser:
    """One Chromium for all of a worker's tests.

    Playwright leaves its event loop marked as running in this thread. That would break other tests, so the mark is set
    only while the browser is in use.
    """

    def __init__(self):
        self.playwright = sync_playwright().start()
        self.browser = self.playwright.chromium.launch(executable_path=find_quickest_chromium())
        self.loop = asyncio.get_running_loop()
        asyncio._set_running_loop(None)

    @contextmanager
    def in_use(self):
        asyncio._set_running_loop(self.loop)
        try:
            yield self.browser
        finally:
            asyncio._set_running_loop(None)


@pytest.fixture(scope="session")
def shared_browser():
    expect.set_options(timeout=PATIENCE_MS)
    shared = SharedBrowser()
    yield shared
    with shared.in_use() as browser:
        browser.close()
        shared.playwright.stop()


@pytest.fixture
def chromium(transactional_db, live_server, shared_browser, monkeypatch):
    # While the loop is marked, Django takes this thread for an async one, and opens connections that are closed here.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    with shared_browser.in_use() as browser:
        yield browser
        for context in browser.contexts:
            context.close()
        connections.close_all()


@pytest.fixture
def browse(chromium, live_server):
    """`browse(actor, path)` is a page signed in as that actor (None: signed out). Options go to its context."""
    problems = []

    def note_console_error(message):
        # Chromium logs every 4xx reply, and a refused form is one. A missing static file is still a fault.
        refusal = "status of 4" in message.text and settings.STATIC_URL not in message.location["url"]
        if message.type == "error" and not refusal:
            problems.append(f"{message.text} ({message.location['url']})")

    def open_page(actor, path=None, **options):
        context = chromium.new_context(**{"base_url": live_server.url, "viewport": DESKTOP, **options})
        context.set_default_timeout(PATIENCE_MS)
        if actor:
            client = Client()
            client.force_login(actor.user)
            name = settings.SESSION_COOKIE_NAME
            context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])
        page = context.new_page()
        page.on("console", note_console_error)
        page.on("pageerror", lambda error: problems.append(str(error)))
        if path:
            page.goto(path)
        return page

    yield open_page
    assert not problems


@pytest.fixture
def assert_accessible():
    """`assert_accessible(page)` fails on whatever axe-core calls serious or critical."""

    def check(page):
        found = [
            f"{violation['id']}: {node['html'][:200]} {node['failureSummary']}"
            for violation in Axe().run(page).response["violations"]
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
        assert not found, f"{page.url}\n" + "\n".join(found)

    return check
