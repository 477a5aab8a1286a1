from io import BytesIO

import pytest
from django.core.handlers.asgi import ASGIRequest
from django.urls import resolve
from rest_framework.test import APIClient

from orgs.models import AuditEntry, Workspace

WORKSPACES = "/api/v1/orgs/acme/workspaces/"
INNER = f"{WORKSPACES}platform/"


@pytest.mark.parametrize("header", [None, "Bearer", "Bearer kor_unknown", "Bearer é", "Basic abc"])
def test_missing_or_bad_token_is_401(cast, header):
    response = APIClient(headers={"Authorization": header} if header else {}).get(WORKSPACES)
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")
    assert "token" in response.json()["detail"]


def test_browser_session_is_no_token(cast, site):
    assert site(cast.admin).get(WORKSPACES).status_code == 401


def test_unknown_route_and_method_answer_in_json(cast, api):
    client = api(cast.admin)
    assert client.get(f"{INNER}nothing/").json() == {"detail": "There is nothing at this address."}
    response = client.put(INNER, headers={"Accept": "text/html"})
    assert (response.status_code, response.json()) == (405, {"detail": 'Method "PUT" not allowed.'})


@pytest.mark.parametrize(
    "body, status, cause",
    [
        (b"{", 400, "not valid JSON"),
        (b"[" * 100_000, 400, "nested too deeply"),
        (b'{"name": "\xff"}', 400, "not UTF-8"),
        (b'{"name": NaN}', 400, "NaN is not a finite number"),
        (b'{"name": 1e999}', 400, "not a finite number"),
        (b'{"name": ' + b"9" * 5000 + b"}", 400, "digits"),
        (b'["a"]', 400, "JSON object"),
        (b'{"slug": "a", "name": "\\ud800"}', 400, "lone surrogate"),
        (b'{"slug": "a", "name": "A", "\\ud800": 1}', 400, "lone surrogate"),
        (b'{"slug": "a", "name": "\\u0000"}', 400, "NUL"),
        (b'{"slug": "a", "name": "A", "colour": 1}', 400, "Unknown field"),
        (b'{"slug": "me", "name": "A"}', 400, "own workspace"),
        (b'{"slug": "A b", "name": "A"}', 400, "lower-case"),
        (b'{"slug": "platform", "name": "A"}', 400, "already has"),
        (b'{"name": [' + b"[]," * 2_000_000 + b"[]]}", 413, "200,000 JSON values"),
        (b'{"name": [' + b'"",' * 2_000_000 + b'""]}', 413, "200,000 JSON values"),
        (b'{"name": "\\\\", "slug": "' + b'[],\\"' * 300_000 + b'"}', 400, "at most 50"),
        (b" " * (8 * 1024**2 + 1), 413, "8 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_body_is_refused_by_cause(cast, api, body, status, cause):
    before = Workspace.objects.count()
    response = api(cast.admin).post(WORKSPACES, body, content_type="application/json")
    assert response.status_code == status
    assert cause in str(response.json())
    assert Workspace.objects.count() == before


def test_only_an_organization_admin_creates_workspaces(cast, api):
    new = {"slug": "design", "name": "Design", "session": "setting up"}
    refused = (cast.member, cast.inner_admin, cast.with_token(cast.admin, "agent"), cast.outsider)
    assert [api(actor).post(WORKSPACES, new).status_code for actor in refused] == [403, 403, 403, 404]
    response = api(cast.admin).post(WORKSPACES, new)
    assert (response.status_code, response.json()["kind"]) == (201, "inner")
    assert AuditEntry.objects.get(action="workspace.created").session == "setting up"


def test_lists_are_paged_by_full_url(cast, api, settings):
    page = api(cast.member).get(WORKSPACES, {"limit": 2}).json()
    assert page["next"].startswith(settings.KORIUM_PUBLIC_URL + WORKSPACES)
    last = api(cast.member).get(page["next"]).json()
    assert [workspace["slug"] for workspace in page["results"] + last["results"]] == ["acme", "platform", "me"]
    assert last["next"] is None
    assert set(api(cast.member).get(WORKSPACES, {"limit": 101, "sort": "x"}).json()) == {"limit", "sort"}


def test_token_lists_only_what_it_reaches(cast, api):
    client = api(cast.with_token(cast.member, "agent", workspace=cast.inner))
    assert client.get("/api/v1/orgs/").json()["results"] == [{"slug": "acme", "name": "Acme"}]
    assert client.get(WORKSPACES).json()["results"] == [client.get(INNER).json()]
    assert client.get(INNER).json()["rights"] == ["read", "save"]
    assert client.get(f"{WORKSPACES}acme/").status_code == client.get(f"{INNER}members/").status_code == 403


def test_workspace_is_renamed_archived_and_restored(cast, api):
    client = api(cast.inner_admin)
    changed = client.patch(INNER, {"name": " Core\nplatform ", "archived": True}).json()
    assert (changed["name"], changed["archived"], "save" in changed["rights"]) == ("Core platform", True, False)
    assert "save" in client.patch(INNER, {"archived": False}).json()["rights"]
    assert api(cast.member).patch(INNER, {"archived": True}).status_code == 403


def test_top_workspace_names_the_organization_and_is_never_archived(cast, api):
    client = api(cast.admin)
    assert client.patch(f"{WORKSPACES}acme/", {"name": "Gone", "archived": True}).status_code == 409
    assert client.patch(f"{WORKSPACES}me/", {"archived": True}).status_code == 409
    client.patch(f"{WORKSPACES}acme/", {"name": "Acme Ltd"})
    assert client.get("/api/v1/orgs/").json()["results"] == [{"slug": "acme", "name": "Acme Ltd"}]


def test_posting_a_member_makes_an_invitation_whose_link_is_given_once(cast, api):
    client = api(cast.inner_admin)
    response = client.post(f"{INNER}members/", {"email": "New@acme.example", "role": "viewer"})
    made = response.json()
    assert (response.status_code, made["email"], "/invitations/" in made["link"]) == (201, "new@acme.example", True)
    assert "new@" not in client.get(f"{INNER}members/").text
    assert client.get(f"{INNER}invitations/").json()["results"] == [made | {"link": None}]
    assert api(cast.member).get(f"{INNER}invitations/").status_code == 403
    assert client.delete(f"{INNER}invitations/{made['id']}/").status_code == 204
    assert client.get(f"{INNER}invitations/").json()["results"] == []
    assert set(client.post(f"{INNER}members/", {"email": "new", "role": "owner"}).json()) == {"email", "role"}


def test_role_change_and_removal_hold_on_the_next_request(cast, api):
    admin, viewer, person = api(cast.admin), api(cast.viewer), cast.viewer.user.pk
    assert admin.patch(f"{INNER}members/{person}/", {"role": "member"}).json()["role"] == "member"
    assert "save" in viewer.get(INNER).json()["rights"]
    assert admin.delete(f"{INNER}members/{person}/").status_code == 204
    assert viewer.get(INNER).status_code == 403
    assert admin.delete(f"/api/v1/orgs/acme/people/{person}/").status_code == 204
    assert viewer.get(INNER).status_code == 404
    assert admin.delete(f"{INNER}members/{10**30}/").status_code == 404


def test_chunked_body_with_no_content_length_is_read(cast):
    headers = [(b"authorization", f"Bearer {cast.secret(cast.admin)}".encode()), (b"transfer-encoding", b"chunked")]
    scope = {"type": "http", "method": "PATCH", "path": INNER, "headers": headers}
    route = resolve(INNER)
    response = route.func(ASGIRequest(scope, BytesIO(b'{"name": "Core"}')), **route.kwargs)
    assert response.data.name == "Core"


@pytest.mark.parametrize("name", ["platform", "ＰＬＡＴＦＯＲＭ", "Plat\u200bform", "Acme", "personal"])
def test_workspace_cannot_take_the_name_of_another(cast, api, name):
    client = api(cast.admin)
    assert list(client.post(WORKSPACES, {"slug": "new", "name": name}).json()) == ["name"]
    assert client.patch(f"{WORKSPACES}{cast.new_workspace().slug}/", {"name": name}).status_code == 400


def test_stored_duplicate_names_still_work(cast, api):
    Workspace.objects.filter(pk=cast.new_workspace("twin").pk).update(name="Platform")
    client = api(cast.admin)
    assert client.patch(f"{WORKSPACES}twin/", {"name": "Platform", "archived": True}).json()["archived"]
    assert client.patch(f"{WORKSPACES}twin/", {"name": "Twin"}).json()["name"] == "Twin"
    assert client.patch(f"{WORKSPACES}twin/", {"name": "TWIN"}).json()["name"] == "TWIN"
