"""Follows the product's own links, so that a new page is covered as soon as anything leads to it."""

from urllib.parse import urlsplit

import pytest
from django.urls import resolve

from tests.support.browser import DESKTOP, PHONE
from tests.support.notes import turns

LINKS = "links => links.filter(link => link.origin === location.origin && !link.download).map(link => link.href)"
MAIN_PAGES = {"home", "search", "answer", "memories", "graph", "memory", "review", "audit", "import", "export"}
MAIN_PAGES |= {"settings", "members", "connect", "organization", "account", "upkeep", "extract", "entities", "usage"}


def walk(page, starts):
    """Opens one address of each route that links lead to, and yields the route's name."""
    waiting, seen = list(starts), set()
    while waiting:
        address = waiting.pop(0)
        name = resolve(urlsplit(address).path).url_name
        if name in seen:
            continue
        seen.add(name)
        reply = page.request.get(address, max_redirects=0)
        assert reply.status < 400, address
        if "location" in reply.headers:
            waiting.append(reply.headers["location"])
        elif reply.headers["content-type"].startswith("text/html"):
            page.goto(address)
            waiting += page.eval_on_selector_all("a[href]", LINKS)
            yield name


@pytest.mark.parametrize(
    ("colours", "viewport"), [("light", DESKTOP), ("dark", PHONE)], ids=["light desktop", "dark phone"]
)
def test_every_page_is_accessible_and_fits_the_screen(browse, assert_accessible, cast, notes, colours, viewport):
    old = notes.save("The staging database listens on port 5432.", age=700)
    port = notes.save("The staging database listens on port 5433.", age=90, tags=["staging"], replaces=old.id)
    notes.save("The staging database listens on port 5434.", source="https://wiki.example/" + "long" * 40)
    notes.save(turns=turns("Is staging down?", "x" * 300), links=[port.id])
    home = f"/w/{cast.inner.path}/"
    starts = [home, f"{home}search/?q=staging", f"{home}search/answer/?q=staging", f"{home}memories/{port.id}/"]
    page = browse(cast.admin, color_scheme=colours, viewport=viewport)
    visited = set()
    for name in walk(page, starts):
        visited.add(name)
        page.eval_on_selector_all("details.fold", "folds => folds.forEach(fold => fold.open = true)")
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"], page.url
    assert visited >= MAIN_PAGES
