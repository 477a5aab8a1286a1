from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import time_machine
from django.core import serializers
from django.db import connection
from django.utils import timezone
from oauth2_provider.cimd import SafeMetadataFetcher
from oauth2_provider.models import AccessToken, Application, RefreshToken

from memories.core.credentials import mask_credentials
from orgs.bearer_tokens import BadToken
from orgs.members.members import remove_member
from orgs.models import AuditEntry, Role, Token
from orgs.oauth.tasks import clear_unused_oauth_clients
from orgs.roles import store_role
from orgs.tokens.tokens import agent_tokens, revoke_token

GRANTED = Token.objects.filter(oauth_grant__isnull=False)


def later(**span):
    return time_machine.travel(timezone.now() + timedelta(**span))


def assert_ended(client, tokens):
    with pytest.raises(BadToken):
        client.actor(tokens)
    assert client.refresh(tokens)["error"] == "invalid_grant"
    assert GRANTED.get().revoked_at


def test_consent_is_one_agent_token_with_the_chosen_limits(cast, editor):
    told = editor.told({"read_only": "on", "review_first": "on"}, scope="openid offline_access")
    assert (told["state"], told["iss"]) == ("s 1", "http://testserver")
    actor = editor.actor(editor.refresh(editor.exchange(told["code"]), scope="offline_access"))

    token = GRANTED.get()
    assert (actor.user, actor.token, actor.agent) == (cast.member.user, token, True)
    assert (token.name, token.workspace, token.read_only, token.review_first) == ("Editor", cast.inner, True, True)
    assert token in agent_tokens(cast.inner_admin, cast.inner)


def test_nothing_is_granted_on_refusal_or_for_a_workspace_out_of_reach(editor):
    assert editor.told({"decision": "refuse"}) == {"error": "access_denied", "state": "s 1", "iss": "http://testserver"}
    assert editor.ask({"workspace": "globex/globex"}).status_code == 404
    assert not GRANTED.exists()


@pytest.mark.parametrize(
    "changes",
    [
        {"redirect_uri": "https://elsewhere.example/callback"},
        {"redirect_uri": "http://127.0.0.1:4100/callback/other"},
        {"redirect_uri": "http://127.0.0.1:port/callback"},
        {"client_id": "unknown"},
        {"client_id": "a\x00b"},
        {"client_id": None},
    ],
)
def test_wrong_client_or_redirect_address_is_told_to_the_person_and_sent_nowhere(editor, changes):
    reply = editor.ask(**changes)
    assert reply.status_code == 400 and "Location" not in reply
    assert not GRANTED.exists()


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"resource": "https://elsewhere.example/mcp"}, "invalid_target"),
        ({"resource": "http://testserver/api/v1/"}, "invalid_target"),
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
    ],
)
def test_faulty_request_goes_back_to_the_client_as_an_error(editor, changes, error):
    told = editor.told(**changes)
    assert (told["error"], told["state"], told["iss"]) == (error, "s 1", "http://testserver")
    assert not GRANTED.exists()


def test_code_needs_its_own_client_verifier_address_and_resource_in_time(editor, register):
    code = editor.told(resource=None)["code"]
    assert register().exchange(code)["error"] == "invalid_grant"
    assert editor.exchange(code, code_verifier="w" * 50)["error"] == "invalid_grant"
    assert editor.exchange(code, redirect_uri="http://127.0.0.1:4200/callback")["error"] == "invalid_request"
    assert editor.exchange(code, resource="https://elsewhere.example/mcp")["error"] == "invalid_target"
    assert editor.exchange(code + "\x00")["error"] == "invalid_grant"
    assert editor.exchange(code, grant_type="password")["error"] == "unsupported_grant_type"
    with later(minutes=6):
        assert editor.exchange(code)["error"] == "invalid_grant"
    assert editor.actor(editor.exchange(code))


def test_reused_code_ends_the_grant(editor):
    code = editor.told()["code"]
    tokens = editor.exchange(code)
    assert editor.exchange(code)["error"] == "invalid_grant"
    assert_ended(editor, tokens)
    assert "used twice" in AuditEntry.objects.get(action="token.revoked").details["reason"]


def test_refresh_rotates_and_a_reused_refresh_token_ends_the_grant(editor):
    first = editor.sign_in()
    with later(hours=2):
        with pytest.raises(BadToken, match="expired"):
            editor.actor(first)
        assert editor.refresh(first, resource="https://elsewhere.example/mcp")["error"] == "invalid_target"
        second = editor.refresh(first)
        assert editor.actor(second).token == GRANTED.get()
        assert editor.refresh(first)["error"] == "invalid_grant"
        assert_ended(editor, second)


def test_of_two_simultaneous_refreshes_only_one_succeeds(transactional_db, editor):
    tokens = editor.sign_in()

    def refresh(_):
        try:
            return editor.refresh(tokens).get("error", "")
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as threads:
        assert sorted(threads.map(refresh, range(2))) == ["", "invalid_grant"]


def test_revoking_on_the_page_ends_the_grant(cast, editor):
    tokens = editor.sign_in()
    revoke_token(cast.inner_admin, GRANTED.get().pk)
    assert_ended(editor, tokens)


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_client_can_end_only_its_own_grant(editor, register, kind):
    tokens = editor.sign_in()
    register().post("revoke", token=tokens[kind])
    assert editor.actor(tokens)
    assert editor.post("revoke", token=tokens[kind]).status_code == 200
    assert_ended(editor, tokens)


def test_grant_ends_when_its_owner_leaves_and_stays_ended_if_they_return(cast, editor):
    tokens = editor.sign_in()
    for workspace in (cast.inner, cast.top):
        remove_member(cast.admin, workspace, cast.member.user.pk)
    store_role(cast.member.user, cast.inner, Role.MEMBER)
    assert_ended(editor, tokens)


def test_access_token_opens_no_rest_route(client, editor):
    headers = {"Authorization": f"Bearer {editor.sign_in()['access_token']}"}
    assert client.get("/api/v1/orgs/acme/workspaces/platform/memories/", headers=headers).status_code == 401


def test_secrets_are_required_stored_hashed_and_known_as_credentials(register):
    client = register(token_endpoint_auth_method="client_secret_post")
    secret, code = client.registered.json()["client_secret"], client.told()["code"]
    assert client.exchange(code)["error"] == client.exchange(code, client_secret="wrong")["error"] == "invalid_client"
    tokens = client.exchange(code, client_secret=secret)

    rows = [row for model in (Application, AccessToken, RefreshToken) for row in model.objects.all()]
    stored = serializers.serialize("json", rows)
    assert not any(value in stored for value in (secret, tokens["access_token"], tokens["refresh_token"]))
    assert "[masked]" in mask_credentials(tokens["refresh_token"])


def test_desktop_clients_can_use_their_own_scheme_or_any_loopback_port(register):
    addresses = ["cursor://anysphere.cursor-mcp/oauth/callback", "http://localhost/callback"]
    device = "urn:ietf:params:oauth:grant-type:device_code"
    client = register(redirect_uris=addresses, grant_types=["authorization_code", device], client_name="A\u202e\nB")
    for address in (addresses[0], "http://localhost:51234/callback"):
        assert client.ask(redirect_uri=address)["Location"].startswith(f"{address}?code=")
    assert set(GRANTED.values_list("name", flat=True)) == {"A B"}


@pytest.mark.parametrize(
    "address",
    ["javascript:alert(1)", "http://example.com/", "https://a.example/#b", "https://a@b.example/", "/", "https://[", 7],
)
def test_unsafe_redirect_address_is_not_registered(register, address):
    assert register(redirect_uris=[address]).registered.json()["error"] == "invalid_redirect_uri"


def test_registration_has_a_rate_limit(register, settings):
    [(action, _)] = settings.ACCOUNT_RATE_LIMITS.items()
    settings.ACCOUNT_RATE_LIMITS = {action: "2/h/ip"}
    assert [register().registered.status_code for _ in range(3)] == [201, 201, 429]
    assert Application.objects.count() == 2


def test_unused_clients_and_grants_are_cleared_away(register):
    never_approved, never_exchanged, idle, busy = (register(client_name=name) for name in "ABCD")
    never_exchanged.ask()
    idle.sign_in()
    tokens = busy.sign_in()

    def after(days):
        with later(days=days):
            clear_unused_oauth_clients()
        live = GRANTED.filter(revoked_at=None).values_list("name", flat=True)
        return "".join(sorted(live)), "".join(sorted(Application.objects.values_list("name", flat=True)))

    assert after(0) == ("BCD", "ABCD")
    assert after(1) == ("CD", "ABCD")
    assert after(32) == ("CD", "CD")
    with later(days=60):
        busy.refresh(tokens)
    assert after(91) == ("D", "CD")
    assert after(122) == ("D", "D")
    assert b"add it again" in never_approved.ask().content


def test_client_document_is_fetched_only_from_a_host_that_the_operator_allows(editor, settings, monkeypatch):
    fetched = []

    def fetch(_, address):
        fetched.append(address)
        return {"client_id": address, "redirect_uris": ["http://127.0.0.1/callback"]}, 300

    monkeypatch.setattr(SafeMetadataFetcher, "fetch", fetch)
    editor.id = "https://editor.example/client.json"
    assert editor.ask().status_code == 400

    settings.OAUTH2_PROVIDER = settings.OAUTH2_PROVIDER | {
        "CIMD_ENABLED": True,
        "CIMD_ALLOWED_HOSTS": ["editor.example"],
    }
    assert editor.ask(client_id="https://stranger.example/client.json").status_code == 400
    assert editor.actor(editor.sign_in())
    assert fetched == [editor.id]


def test_behind_https_every_address_is_the_public_one_whatever_host_the_proxy_sends(editor, settings):
    settings.KORIUM_PUBLIC_URL = origin = "https://korium.example"
    resource = editor.http.get("/.well-known/oauth-protected-resource/mcp").json()
    server = editor.http.get("/.well-known/oauth-authorization-server").json()

    assert (resource["resource"], resource["authorization_servers"]) == (f"{origin}/mcp", [server["issuer"]])
    assert server["token_endpoint"] == f"{origin}/oauth/token/"
    told = editor.told(resource=resource["resource"])
    assert told["iss"] == server["issuer"] == origin
    assert editor.actor(editor.exchange(told["code"], resource=resource["resource"]))


def test_consent_page_lists_few_of_many_workspaces_and_takes_the_address_of_any(cast, editor):
    for number in range(55):
        cast.new_workspace(f"team-{number:02}")
    assert "acme/team-54" not in editor.browser.get(editor.address()).text
    mistyped = editor.ask({"workspace": "acme/team-99", "read_only": "on"})
    assert (mistyped.status_code, 'name="read_only" checked' in mistyped.text) == (404, True)
    assert editor.actor(editor.sign_in(workspace="acme/team-54")).token.workspace.slug == "team-54"
