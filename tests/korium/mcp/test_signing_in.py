"""From a pasted address to a working tool, with the official client and a real browser."""

import queue
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

import anyio
import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.utils import timezone
from mcp import Client
from mcp.client.auth import OAuthClientProvider, OAuthFlowError
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from oauth2_provider.models import AccessToken
from playwright.sync_api import expect

from memories.models import Memory
from orgs.members.members import remove_member
from orgs.models import Token
from tests.support.browser import PHONE


class Storage:
    tokens = client_info = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client_info

    async def set_client_info(self, client_info):
        self.client_info = client_info


class Editor:
    """An MCP client in a thread of its own, that opens `page` whenever it needs the person."""

    def __init__(self, portal, url, page, callback):
        self.portal, self.url, self.page, self.callback = portal, url, page, callback
        self.storage, self.to_open, self.answers = Storage(), queue.Queue(), queue.Queue()
        metadata = OAuthClientMetadata(client_name="<b>Editor</b>", redirect_uris=[callback])
        self.auth = OAuthClientProvider(url, metadata, self.storage, self._open, self._answer)

    async def _open(self, address):
        self.to_open.put(address)

    async def _answer(self):
        answer = await anyio.to_thread.run_sync(lambda: self.answers.get(timeout=60))
        if "error" in answer:
            raise OAuthFlowError(answer["error"])
        return AuthorizationCodeResult(**answer)

    async def _capture(self, text):
        async with (
            httpx2.AsyncClient(auth=self.auth, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(self.url, http_client=http)) as client,
        ):
            return await client.call_tool("agent_capture", {"text": text})

    def capture(self, text):
        return self.portal.start_task_soon(self._capture, text)

    @contextmanager
    def consent_page(self):
        self.address = self.to_open.get(timeout=60)
        self.page.goto(self.address)
        yield
        self.answer = self.sent_back()
        self.answers.put(self.answer)

    def sent_back(self):
        self.page.wait_for_url(f"{self.callback}?*")
        return dict(parse_qsl(urlsplit(self.page.url).query))

    def must_sign_in_to_capture(self, text):
        capturing = self.capture(text)
        with self.consent_page():
            self.page.get_by_role("button", name="Allow").click()
        assert not capturing.result(60).is_error

    def replay(self, **form):
        """Sends the token endpoint something that was used before, as a thief would, and returns the error."""
        client = self.storage.client_info
        credentials = {"client_id": client.client_id, "client_secret": client.client_secret or ""}
        address = self.url.replace("/mcp", "/oauth/token/")
        return httpx2.post(address, data=credentials | form, trust_env=False, timeout=60).json()["error"]


def test_client_signs_in_refreshes_and_must_ask_again_whenever_its_grant_ends(cast, server, browse, assert_accessible):
    cast.member.user.password = PBKDF2PasswordHasher().encode(cast.password, "salt", iterations=1)
    cast.member.user.save()
    # The public URL says 127.0.0.1.
    origin = server.url.replace("127.0.0.1", "localhost")
    page = browse(None, viewport=PHONE)
    page.on("dialog", lambda dialog: dialog.accept())
    with start_blocking_portal() as portal:
        editor = Editor(portal, f"{origin}/mcp", page, callback=f"{server.url}/static/korium/logo.svg")

        capturing = editor.capture("Deploys freeze on Fridays.")
        with editor.consent_page():
            page.get_by_label("Email").fill("member@acme.example")
            page.get_by_label("Password").fill(cast.password)
            page.get_by_role("button", name="Sign in").click()
            expect(page.get_by_role("heading", level=1)).to_have_text("Connect <b>Editor</b>?")
            expect(page.get_by_text(editor.callback)).to_be_visible()
            assert_accessible(page)
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
            page.get_by_label("Workspace", exact=True).select_option("acme/platform")
            page.get_by_label("Review first").check()
            page.get_by_role("button", name="Allow").dblclick()
        assert not capturing.result(60).is_error
        assert Memory.objects.values_list("workspace", "status").get() == (cast.inner.id, "pending")

        page.goto(editor.address.replace("logo.svg", "other.svg"))
        expect(page.get_by_text("an address that it did not register")).to_be_visible()
        page.goto(editor.address.replace("%2Fmcp", "%2Fother"))
        assert editor.sent_back()["error"] == "invalid_target"

        first = editor.storage.tokens.refresh_token
        AccessToken.objects.update(expires=timezone.now())
        editor.auth.context.token_expiry_time = 1
        assert not editor.capture("Backups run at night.").result(60).is_error
        assert editor.storage.tokens.refresh_token != first
        assert Token.objects.filter(name="<b>Editor</b>").count() == 1

        assert editor.replay(grant_type="refresh_token", refresh_token=first) == "invalid_grant"
        editor.must_sign_in_to_capture("The office is in Berlin.")

        assert editor.replay(grant_type="authorization_code", code=editor.answer["code"]) == "invalid_grant"
        editor.must_sign_in_to_capture("Releases are signed.")

        page.goto(f"{origin}/w/acme/acme/connect/")
        page.get_by_role("button", name="Revoke <b>Editor</b>").click()
        expect(page.get_by_text("is revoked")).to_be_visible()
        editor.must_sign_in_to_capture("Lunch is at noon.")

        for workspace in (cast.inner, cast.top):
            remove_member(cast.admin, workspace, cast.member.user.pk)
        capturing = editor.capture("The office has a cat.")
        with editor.consent_page():
            expect(page.get_by_role("button", name="Allow")).to_have_count(0)
            page.get_by_role("button", name="Refuse").click()
        with pytest.RaisesGroup(pytest.RaisesExc(OAuthFlowError, match="access_denied"), flatten_subgroups=True):
            capturing.result(60)
    assert Memory.objects.count() == 5
