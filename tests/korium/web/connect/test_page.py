import json
import shlex
import tomllib

import pytest
from oauth2_provider.models import Application
from playwright.sync_api import expect

from korium.web.connect.clients import clients
from orgs.models import OAuthGrant, Token
from orgs.tokens import tokens
from tests.support.browser import PHONE

PAGE = "/w/acme/platform/connect/"
BRIEF = "/api/v1/orgs/acme/workspaces/platform/brief/"


@pytest.fixture
def signed_in(client):
    def sign_in(actor):
        client.force_login(actor.user)
        return client

    return sign_in


@pytest.fixture
def members_token(cast):
    return tokens.create_agent_token(cast.member, cast.inner, tokens.NewAgentToken(name="Laptop", also=["acme"])).token


def test_member_connects_limits_switches_and_revokes_an_agent(browse, cast, assert_accessible):
    page = browse(cast.member, PAGE)
    assert_accessible(page)
    form = page.get_by_role("form", name="New token")
    form.get_by_label("Name").fill("Laptop <b>")
    form.get_by_label("Acme").check()
    form.get_by_role("button", name="Create token").click()
    secret = page.locator("#secret").inner_text()
    expect(page.locator("#token-claude-code")).to_contain_text(f"Bearer {secret}")
    expect(page.locator("#hook-claude-code")).to_contain_text(secret)
    expect(page.get_by_text("never used")).to_be_visible()
    assert_accessible(page)

    def brief_status():
        return page.request.get(BRIEF, headers={"Authorization": f"Bearer {secret}"}).status

    assert brief_status() == 200
    page.goto(PAGE)
    assert secret not in page.content()
    expect(page.get_by_text("last used")).to_contain_text("also Acme")

    for name, status in [("Review first", 200), ("Memory", 403)]:
        with page.expect_response("**/connect/tokens/**"):
            page.get_by_role("switch", name=f"{name} for Laptop <b>").click()
        assert brief_status() == status

    page.get_by_text("Name and limits").click()
    page.get_by_role("group").get_by_label("Read-only").first.check()
    page.get_by_role("button", name="Save changes").click()
    expect(page.get_by_role("status")).to_contain_text("is changed")
    token = Token.objects.get(name="Laptop <b>")
    assert (token.read_only, token.review_first, token.memory_enabled) == (True, True, False)
    assert (token.workspace, token.default_also) == (cast.inner, [cast.top])

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Revoke Laptop").click()
    expect(page.get_by_text("No agent is connected yet")).to_be_visible()
    assert brief_status() == 401


def test_page_fits_a_phone_and_works_without_script(browse, cast, members_token, assert_accessible):
    page = browse(cast.member, PAGE, viewport=PHONE, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert_accessible(page)

    page = browse(cast.member, PAGE, java_script_enabled=False)
    page.get_by_role("switch", name="Memory").uncheck()
    with page.expect_navigation():
        page.get_by_role("button", name="Save", exact=True).first.click()
    members_token.refresh_from_db()
    assert not members_token.memory_enabled


def test_only_an_admin_makes_a_service_account(signed_in, cast):
    form = {"name": "Release bot", "service_account": "on"}
    assert b"service_account" not in signed_in(cast.member).get(PAGE).content
    assert signed_in(cast.member).post(PAGE, form).status_code == 403

    reply = signed_in(cast.inner_admin).post(PAGE, form)

    assert "no-store" in reply["Cache-Control"]
    assert Token.objects.get(name="Release bot").owner.is_service_account


def test_empty_name_is_refused_beside_its_field(signed_in, cast):
    reply = signed_in(cast.member).post(PAGE, {"name": " ", "also": "acme"})
    assert reply.status_code == 400
    assert b'id="name-error"' in reply.content and b'value="acme" checked' in reply.content
    assert not Token.objects.filter(default_workspace=cast.inner).exists()


def test_admin_limits_anothers_token_and_leaves_its_reach(signed_in, cast, members_token):
    signed_in(cast.inner_admin).post(f"{PAGE}tokens/{members_token.pk}/limits/", {"name": "Laptop", "read_only": "on"})
    members_token.refresh_from_db()
    assert members_token.read_only
    assert (members_token.workspace, members_token.default_also) == (cast.inner, [cast.top])


def test_renaming_keeps_a_workspace_that_the_renamer_cannot_see(signed_in, cast):
    new = tokens.NewAgentToken(name="Bot", also=["acme"], service_account=True)
    token = tokens.create_agent_token(cast.admin, cast.inner, new).token
    signed_in(cast.inner_admin).post(f"{PAGE}tokens/{token.pk}/limits/", {"name": "CI", "limit_to_workspace": "on"})
    token.refresh_from_db()
    assert (token.name, token.default_also) == ("CI", [cast.top])


@pytest.mark.parametrize("act", ["memory", "review-first", "limits", "revoke"])
def test_others_neither_see_nor_change_a_token(signed_in, cast, members_token, act):
    assert members_token.prefix.encode() not in signed_in(cast.viewer).get(PAGE).content
    for actor in (cast.viewer, cast.outsider):
        assert signed_in(actor).post(f"{PAGE}tokens/{members_token.pk}/{act}/", {"name": "Mine"}).status_code == 404


@pytest.mark.parametrize("address", ["https://korium.example.com", "http://[::1]:8000"])
def test_every_snippet_parses_to_the_address_and_the_token(settings, address):
    settings.KORIUM_PUBLIC_URL = address
    snippets = {client.name: client.snippet for client in clients("kor_a-b")}
    server = {"url": f"{address}/mcp", "headers": {"Authorization": "Bearer kor_a-b"}}

    for name in ("Claude Code", "Gemini CLI"):
        assert shlex.split(snippets[name])[-3:] == [server["url"], "--header", "Authorization: Bearer kor_a-b"]
    assert json.loads(snippets["Cursor"]) == {"mcpServers": {"korium": server}}
    assert json.loads(snippets["VS Code"]) == {"servers": {"korium": {"type": "http", **server}}}
    codex = {"url": server["url"], "http_headers": server["headers"]}
    assert tomllib.loads(snippets["Codex"]) == {"mcp_servers": {"korium": codex}}
    bridge = json.loads(snippets["Claude Desktop"])["mcpServers"]["korium"]
    assert server["url"] in bridge["args"] and list(bridge["env"].values()) == ["Bearer kor_a-b"]
    assert ("--allow-http" in bridge["args"]) == address.startswith("http:")


def test_snippets_for_signing_in_hold_the_address_and_no_header(settings):
    for client in clients():
        assert f"{settings.KORIUM_PUBLIC_URL}/mcp" in client.snippet
        assert "authorization" not in client.snippet.lower()


def test_grant_stands_beside_tokens_with_the_same_switches(signed_in, cast, members_token):
    OAuthGrant.objects.create(token=members_token, client=Application.objects.create(name="Editor"), code_hash="0")
    page = signed_in(cast.member).get(PAGE).text
    assert ("signed in from the client" in page, members_token.prefix in page) == (True, False)
    assert all(f"tokens/{members_token.pk}/{act}/" in page for act in ("memory", "review-first", "limits", "revoke"))


def test_admin_cannot_lift_read_only_and_can_still_rename(signed_in, cast, members_token):
    tokens.change_token(cast.member, members_token.pk, tokens.TokenChange(read_only=True))
    client, limits = signed_in(cast.inner_admin), f"{PAGE}tokens/{members_token.pk}/limits/"
    assert '<input type="hidden" name="read_only" value="on">' in client.get(PAGE).text
    assert client.post(limits, {"name": "Mine"}).status_code == 403
    client.post(limits, {"name": "Renamed", "read_only": "on"})
    members_token.refresh_from_db()
    assert (members_token.name, members_token.read_only) == ("Renamed", True)
