import pytest
from django.db.models.signals import post_init
from playwright.sync_api import expect

from orgs.models import Invitation, Token, Workspace

PAGES = ["/w/acme/", "/w/acme/platform/members/", "/w/acme/platform/connect/"]


def grow(cast, numbers):
    for number in numbers:
        workspace = cast.new_workspace(f"team-{number:03}")
        person = cast.person(f"person-{number:03}@acme.example", {workspace: "member", cast.inner: "viewer"})
        cast.with_token(person, "agent", name=f"Agent {number:03}", default_workspace=cast.inner)


def test_pages_stop_growing_with_the_organization(cast, site):
    client = site(cast.admin)
    grow(cast, range(25))
    before = [len(client.get(path).content) for path in PAGES]
    grow(cast, range(25, 50))
    assert [len(client.get(path).content) for path in PAGES] == pytest.approx(before, rel=0.01)


def test_paging_and_searching_reach_every_row(cast, site):
    grow(cast, range(25))
    client = site(cast.admin)
    first = client.get(PAGES[0])
    assert ("acme/team-024" in first.text, "person-024@" in first.text) == (False, False)
    assert "acme/team-024" in client.get(first.context["workspaces"].next_url).text
    assert "person-024@" in client.get(first.context["people"].next_url).text
    for path in PAGES:
        found = client.get(path, {"q": " N-003\x00"}).text
        assert ("person-003@" in found, "person-010@" in found) == (True, False)


def test_account_page_and_rest_load_only_the_workspaces_that_they_show(cast, site, api):
    Workspace.objects.bulk_create(
        Workspace(organization=cast.organization, slug=f"team-{number:03}", name=f"Team {number:03}")
        for number in range(200)
    )
    client, rest, loaded = site(cast.admin), api(cast.admin), []

    def count(instance, **_):
        loaded.append(instance)

    post_init.connect(count, Workspace)
    try:
        assert "team-199" not in client.get("/account/").text
        assert len(rest.get("/api/v1/orgs/acme/workspaces/?limit=5").json()["results"]) == 5
        assert rest.get("/api/v1/orgs/").json()["results"] == [{"slug": "acme", "name": "Acme"}]
    finally:
        post_init.disconnect(count, Workspace)
    assert len(loaded) < 100

    mistyped = client.post("/account/", {"name": "Reports", "workspace": "acme/team-999"})
    assert (mistyped.status_code, 'value="Reports"' in mistyped.text) == (400, True)
    assert "no such workspace" in mistyped.text
    client.post("/account/", {"name": "Reports", "workspace": "acme/team-199"})
    assert Token.objects.get(name="Reports").workspace.slug == "team-199"


def test_picker_offers_only_what_the_person_may_choose(cast, site):
    cast.new_workspace("secret").roles.all().delete()
    choices = "/w/acme/platform/workspace-choices/"
    also = site(cast.member).get(f"{choices}also/", {"also": "secret"}).text
    assert ('value="acme"' in also, "secret" in also) == (True, False)
    assert "checkbox" not in site(cast.member).get(f"{choices}workspaces/").text


def test_workspace_beyond_the_first_few_can_be_chosen(browse, cast, site, assert_accessible):
    grow(cast, range(25))
    page = browse(cast.admin, PAGES[2])
    form = page.get_by_role("form", name="New token")
    form.get_by_label("Name", exact=True).fill("Wide")
    form.get_by_label("Acme").check()
    form.get_by_label("Find more workspaces").fill("024")
    form.get_by_label("Team-024").check()
    expect(form.get_by_label("Acme")).to_be_checked()
    assert_accessible(page)
    form.get_by_role("button", name="Create token").click()
    expect(page.locator("#secret")).to_be_visible()
    assert {other.slug for other in Token.objects.get(name="Wide").default_also} == {"acme", "team-024"}

    typed = {"emails": "new@acme.example", "role": "member", "workspaces": ["platform", "team-023, team-024"]}
    site(cast.admin).post(PAGES[1], typed)
    assert Invitation.objects.get().workspaces.count() == 3
