import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from playwright.sync_api import expect

from memories.models import Memory
from memories.models.imports import ImportJob
from orgs.models import Workspace

TOP = "/w/acme/acme/"


def crowd(cast):
    Workspace.objects.bulk_create(
        Workspace(organization=cast.organization, slug=f"team-{number:02}", name=f"Team {number:02}")
        for number in range(60)
    )


def offered(client, purpose, **query):
    options = client.get(f"/w/acme/platform/workspace-options/{purpose}/", query).text
    return re.findall(r'value="([^"]+)"', options), re.findall(r'value="([^"]+)" selected', options)


def test_menu_offers_only_what_the_person_may_choose(cast, site):
    cast.new_workspace("secret").roles.all().delete()
    Workspace.objects.filter(pk=cast.new_workspace("closed").pk).update(archived_at=timezone.now())
    member, viewer = site(cast.member), site(cast.viewer)
    assert offered(member, "import", target="secret") == (["acme", "me", "platform"], ["me"])
    assert offered(member, "copy") == (["acme", "me"], [])
    assert offered(viewer, "import", target="platform") == (["me"], ["me"])
    assert offered(viewer, "browse", workspace="platform") == (["acme", "me", "platform"], ["platform"])
    assert member.get("/w/acme/platform/workspace-options/other/").status_code == 404


def test_search_chooses_its_first_match_and_keeps_the_choice_if_none(cast, site):
    crowd(cast)
    admin = site(cast.admin)
    assert offered(admin, "import", q="team 5", target="me")[1] == ["team-50"]
    assert offered(admin, "import", q="nothing", target="team-59") == (["team-59"], ["team-59"])
    assert '<option value="team-59" selected>' in admin.get("/w/acme/team-59/import/").text


def test_without_scripts_a_short_name_is_typed_below_the_menu(cast, site):
    crowd(cast)
    admin = site(cast.admin)
    for typed, meant in [("", "platform"), ("team-59", "team-59")]:
        admin.post(f"{TOP}import/", {"file": SimpleUploadedFile("a.md", b"A note."), "target": ["platform", typed]})
        assert ImportJob.objects.latest("created_at").workspace.slug == meant
    listed = admin.get(f"{TOP}memories/list/", {"workspace": ["acme", "team-59"]})
    assert listed.url.startswith("/w/acme/team-59/memories/list/")


def test_memory_is_copied_to_a_workspace_beyond_the_first_few(browse, cast, notes, assert_accessible):
    crowd(cast)
    page = browse(cast.admin, f"/w/acme/platform/memories/{notes.save('Ship on Tuesday.').id}/")
    page.get_by_text("Copy to another workspace").click()
    page.get_by_label("Find another workspace").fill("59")
    expect(page.get_by_label("Workspace to copy to")).to_have_value("team-59")
    assert_accessible(page)
    with page.expect_navigation():
        page.get_by_role("button", name="Copy", exact=True).click()
    assert Memory.objects.filter(workspace__slug="team-59").exists()
