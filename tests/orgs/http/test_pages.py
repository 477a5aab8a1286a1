import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from orgs.errors import Invalid
from orgs.models import Invitation

MEMBERS = "/w/acme/platform/members/"


def test_start_sends_each_person_to_a_workspace_that_they_can_read(cast, site, client):
    assert site(cast.admin).get("/").url == "/w/acme/acme/"
    assert site(cast.inner_admin).get("/").url == "/w/acme/platform/"
    assert site(cast.support).get("/").url == "/admin/"
    assert "not in an organization" in site(cast.person("alone@acme.example")).get("/").text
    assert client.get("/").url == "/accounts/login/"


def test_start_of_a_new_installation_says_how_to_set_it_up(db, client):
    assert "first_admin_link" in client.get("/").text


def test_workspace_page_refuses_with_a_page_that_says_why(cast, site, client):
    assert client.get(MEMBERS).url == f"/accounts/login/?next={MEMBERS}"
    hidden = site(cast.outsider).get(MEMBERS)
    assert (hidden.status_code, "no such workspace" in hidden.text, "Platform" in hidden.text) == (404, True, False)
    refused = site(cast.member).post(f"{MEMBERS}{cast.viewer.user.pk}/role/", {"role": "admin"})
    assert (refused.status_code, "needs the admin role" in refused.text) == (403, True)


def test_form_without_its_csrf_token_is_refused(cast):
    client = Client(enforce_csrf_checks=True)
    client.force_login(cast.admin.user)
    response = client.post(MEMBERS, {"emails": "new@acme.example", "role": "admin", "workspaces": "platform"})
    assert (response.status_code, "out of date" in response.text) == (403, True)


def test_only_admins_see_controls_and_everyone_in_the_organization(cast, site):
    assert "Invite people" not in site(cast.member).get(MEMBERS).text
    assert cast.viewer.user.email not in site(cast.member).get("/w/acme/").text
    assert cast.viewer.user.email in site(cast.admin).get("/w/acme/").text


def test_addresses_are_read_as_people_paste_them(cast, site):
    typed = 'a@acme.example, b@acme.example c@acme.example;\r\n"Ops, on call" <d@acme.example>, e@acme.example,\n'
    site(cast.admin).post(MEMBERS, {"emails": typed, "role": "member", "workspaces": "platform"})
    assert sorted(Invitation.objects.values_list("email", flat=True)) == [f"{name}@acme.example" for name in "abcde"]


@pytest.mark.parametrize(
    "given, cause",
    [
        ({"emails": " , "}, "at least one address"),
        ({"emails": "a@acme.example oops"}, "is not an email address"),
        ({"emails": "member@acme.example"}, "already has"),
        ({"workspaces": []}, "at least one workspace"),
    ],
)
def test_refused_invitation_keeps_what_was_typed(cast, site, given, cause):
    form = {"emails": "a@acme.example", "role": "member", "workspaces": "platform"} | given
    response = site(cast.admin).post(MEMBERS, form)
    assert (response.status_code, cause in response.text) == (400, True)
    assert f">{form['emails']}</textarea>" in response.text
    assert not Invitation.objects.exists()


@pytest.mark.parametrize("path", [MEMBERS, "/w/acme/", "/account/"])
def test_queries_do_not_grow_with_workspaces_people_or_tokens(cast, site, path):
    client = site(cast.admin)

    def queries_after_adding(count):
        for _ in range(count):
            workspace = cast.new_workspace()
            cast.person(f"{workspace.slug}@acme.example", {workspace: "member", cast.inner: "viewer"})
            cast.with_token(cast.admin, "agent", default_workspace=workspace)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(path).status_code == 200
        return len(queries)

    assert queries_after_adding(1) == queries_after_adding(4)


def test_workspace_named_in_any_script_gets_a_short_name(cast, site):
    names = ["開発", "Отдел продаж", "Me", "Platform!"]
    slugs = [site(cast.admin).post("/w/acme/", {"name": name}).url.split("/")[3] for name in names]
    assert slugs == ["workspace", "workspace-2", "me-2", "platform-2"]


def test_pages_name_fields_in_words_and_programs_by_their_keys():
    error = Invalid({"saved_at": ["Too late."], "text": ["Too long."], "default_workspace_id": ["Unknown."]})
    assert error.readable == "Date: Too late. Too long. Default workspace: Unknown."
    assert error.message.startswith("saved_at: Too late.")
