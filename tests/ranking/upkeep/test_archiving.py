from datetime import timedelta

import time_machine
from django.utils import timezone
from playwright.sync_api import expect

from memories.models import Memory, Turn, Usage
from memories.undo.undo import Work, undo
from ranking.upkeep.archiving import archiving_is_on, preview_archiving
from ranking.upkeep.jobs import keep_up
from tests.support.browser import PHONE
from tests.support.notes import Notes, days_ago, turns


def archived():
    return set(Memory.objects.filter(status="archived"))


def previewed(actor, workspace):
    previews = preview_archiving(actor, workspace, timezone.now().date())
    return {preview.workspace: (preview.unused, preview.stale) for preview in previews.shown}


def test_out_of_the_box_nothing_is_archived(notes):
    memory = notes.save("Backups run at two.", 4000, type="drift")
    keep_up(notes.workspace)
    assert notes.found("backups") == [memory.id]


def test_unprotected_memory_of_a_fading_type_goes_after_180_unused_days(notes, archiving):
    due = {notes.save("Unused.", 180), notes.save(turns=turns("An old chat."), age=400)}
    due.add(recalled_long_ago := notes.save("Recalled long ago.", 400))
    Usage.objects.create(memory=recalled_long_ago, last_seen=days_ago(180))
    notes.save("A day short.", 179)
    notes.save("It never fades.", 400, type="seed")
    notes.save("Important.", 400, importance=0.9)
    Usage.objects.create(memory=notes.save("Recalled.", 400), last_seen=days_ago(179))
    Turn.objects.filter(memory=notes.save(turns=turns("It grew."), age=400)).update(saved_again_at=days_ago(1))
    for field, value in {"pinned_trust": 0.1, "approved_at": days_ago(399), "confirmed_at": days_ago(179)}.items():
        Memory.objects.filter(id=notes.save(f"With {field}.", 400).id).update(**{field: value})
    # Its recall has not been counted yet.
    notes.save("Zebras were found a moment ago.", 400, tags=["zoo"])
    notes.search("zebras", tags=["zoo"])
    assert keep_up(notes.workspace).archived == 3
    assert archived() == due


def test_agent_note_goes_after_14_stale_days_as_previewed(cast, notes, archiving):
    # A drift note is stale from its 13th day.
    agent = Notes(cast.agent, notes.workspace)
    due = agent.save("The build is red.", 27, type="drift")
    agent.save("The queue is long.", 26, type="drift")
    notes.save("A person wrote this.", 100, type="drift")
    Memory.objects.filter(id=agent.save("Approved.", 500).id).update(approved_at=days_ago(499))
    Memory.objects.filter(id=agent.save("Confirmed.", 100, type="drift").id).update(confirmed_at=days_ago(1))
    assert previewed(notes.actor, notes.workspace) == {notes.workspace: (0, 1)}
    assert not archived()
    assert [act.kind for act in keep_up(notes.workspace).acts.all()] == ["stale"]
    assert archived() == {due}


def test_undone_archiving_restores_search_and_is_not_repeated_the_next_night(cast, notes, archiving, client):
    notes.save("Backups run at two.", 400)
    before = notes.search("backups").results
    with time_machine.travel(timezone.now() + timedelta(days=180)):
        run = keep_up(notes.workspace)
        assert notes.found("backups") == []
        undo(cast.inner_admin, notes.workspace, Work(session=run.archiving_session))
    assert notes.search("backups").results == before
    client.force_login(cast.inner_admin.user)
    report = client.get("/w/acme/platform/upkeep/").text
    assert "Archived 1 memory, which was undone." in report and "Undo this archiving" not in report
    with time_machine.travel(timezone.now() + timedelta(days=181)):
        assert keep_up(notes.workspace).archived == 0


def test_preview_shows_an_admin_every_shared_workspace_and_nobody_a_personal_one(cast, notes):
    personal = cast.personal(cast.member)
    for workspace in (cast.top, cast.inner, personal):
        Notes(cast.member, workspace).save("Backups run at two.", 400)
    assert previewed(cast.admin, cast.top).keys() == {cast.top, cast.inner}
    assert previewed(cast.member, cast.top).keys() == {cast.top}
    assert previewed(cast.member, personal).keys() == {personal}


def test_preview_of_a_large_workspace_is_an_estimate_until_asked_to_count(client, notes, repeat, monkeypatch):
    monkeypatch.setattr("ranking.upkeep.archiving.SAMPLE", 2)
    repeat(notes, 5, first=400)
    client.force_login(notes.actor.user)
    assert "<h2>About 5 memories would leave" in client.get("/w/acme/platform/upkeep/archiving/").text
    assert "<h2>5 memories would leave" in client.get("/w/acme/platform/upkeep/archiving/?exact").text


def test_only_an_organization_admin_on_the_top_workspace_turns_archiving_on(client, cast):
    attempts = [(cast.member, "acme", "on", 403), (cast.inner_admin, "platform", "on", 403)]
    for actor, slug, value, status in [*attempts, (cast.admin, "platform", "on", 403), (cast.admin, "acme", "", 400)]:
        client.force_login(actor.user)
        assert client.post(f"/w/acme/{slug}/upkeep/archiving/switch/", {"archiving": value}).status_code == status
    assert not archiving_is_on(cast.organization.id)


def test_report_is_for_readers_of_its_own_workspace(client, cast, notes):
    run = keep_up(cast.top)
    client.force_login(cast.inner_admin.user)
    assert client.get(f"/w/acme/acme/upkeep/{run.id}/").status_code == 403
    assert client.get(f"/w/acme/platform/upkeep/{run.id}/").status_code == 404


def test_admin_previews_turns_it_on_reads_the_report_and_undoes_it(browse, cast, notes, repeat, assert_accessible):
    old = notes.save("<b>Backups</b> run at two.", 400)
    repeat(notes, 11)
    page = browse(cast.admin, "/w/acme/platform/upkeep/")
    expect(page.get_by_role("heading", name="No report yet")).to_be_visible()
    page.goto("/w/acme/acme/settings/")
    page.get_by_role("link", name="Preview, then decide").click()
    expect(page.get_by_role("heading", name="1 memory would leave search")).to_be_visible()
    expect(page.get_by_role("link", name=old.text)).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Turn archiving on").click()
    expect(page.get_by_role("button", name="Turn archiving off")).to_be_visible()

    keep_up(notes.workspace)
    member = browse(cast.member, "/w/acme/platform/upkeep/", viewport=PHONE, color_scheme="dark")
    expect(member.get_by_text("Proposed 1 digest, archived 1 memory.")).to_be_visible()
    expect(member.get_by_role("link", name=old.text)).to_be_visible()
    expect(member.get_by_role("link", name="Undo this archiving")).to_have_count(0)
    assert_accessible(member)

    page.goto("/w/acme/platform/upkeep/")
    page.get_by_role("link", name="Undo this archiving").click()
    with page.expect_navigation():
        page.get_by_role("button", name="Undo").click()
    page.goto("/w/acme/platform/upkeep/")
    expect(page.get_by_text("brought back")).to_be_visible()
    assert not archived()
