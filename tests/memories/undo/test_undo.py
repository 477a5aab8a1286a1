import re

import pytest
from django.utils.html import strip_tags

from memories.core.bulk_insert import embed_batch
from memories.core.drafts import Draft
from memories.core.unsaved import Unsaved
from memories.edit import edit
from memories.forget.forget import forget_memory
from memories.models import Memory
from memories.review import acts
from memories.review.proposals import propose_fact
from memories.review.verdicts import Verdict, settle_item
from memories.undo import undo as undoing
from memories.undo.undo import Work, preview_undo, undo
from orgs.audit import record
from orgs.bearer_tokens import authenticate
from orgs.errors import Conflict, Forbidden, Invalid, NotFound
from orgs.models import Role
from orgs.roles import store_role
from orgs.tokens import tokens
from ranking.fade.changes import FadeChange, change_fade
from tests.support.notes import add_memories
from tests.support.tables import tables_holding

RUN = Work(session="run")


def test_the_preview_changes_nothing_and_the_undo_does_what_it_said(desk, cast):
    agent = cast.agent.in_session("run")
    old = desk.save("Builds run on Jenkins.", age=90)
    desk.save("Builds run on Drone.", by=agent, replaces=old.id)
    built_on, secret = desk.save("Lunch is at noon.", by=agent), desk.save("The phrase is otter.", by=agent)
    acts.approve_memory(cast.inner_admin, desk.workspace, built_on.id)
    forget_memory(cast.inner_admin, desk.workspace, secret.id)

    preview = preview_undo(cast.member, desk.workspace, RUN)
    assert [(line.memory_id, line.skipped) for line in preview.skipped] == [
        (secret.id, "forgotten"),
        (built_on.id, "built_on"),
    ]
    assert preview.undone_count == 1 and "Builds run on Drone." in desk.current()
    assert undo(cast.member, desk.workspace, RUN) == preview
    assert set(desk.found("builds lunch")) == {old.text, built_on.text} and desk.again(old).fresh_from == old.fresh_from
    assert undo(cast.member, desk.workspace, RUN).undone_count == 0


def test_what_a_skipped_write_rests_on_stays_until_the_later_work_is_undone(desk, cast):
    agent = cast.agent.in_session("run")
    first = desk.save("Version one.", by=agent)
    second = edit.edit_memory(agent, desk.workspace, first.id, "The second version.").memory
    edit.edit_memory(cast.member.in_session("later"), desk.workspace, second.id, "A third.")
    assert undo(cast.member, desk.workspace, RUN).skipped_count == 2 and Memory.objects.count() == 3
    undo(cast.member, desk.workspace, Work(session="later"))
    assert undo(cast.member, desk.workspace, RUN).undone_count == 2 and not Memory.objects.exists()


def test_undoing_a_verdict_reopens_its_item(desk, cast, ports):
    old, new, item = ports
    settle_item(cast.member.in_session("run"), desk.workspace, item.id, Verdict.EDIT, "It is on 5433.")
    undo(cast.member, desk.workspace, RUN)
    assert desk.current() == {old.text, new.text} and desk.items() == [item] and Memory.objects.count() == 2


@pytest.mark.parametrize("confirmed", [False, True])
def test_a_proposal_goes_with_its_source_unless_a_person_has_confirmed_it(desk, cast, confirmed):
    chat = desk.save(turns=desk.turns("Which region?", "Frankfurt."), session="run")
    propose_fact(cast.agent, desk.workspace, Draft(text="We host in Frankfurt."), chat.id, 2)
    if confirmed:
        settle_item(cast.inner_admin, desk.workspace, desk.items()[0].id, Verdict.CONFIRM)
    undo(cast.member, desk.workspace, RUN)
    assert Memory.objects.count() == (2 if confirmed else 0)


def test_undoing_a_grown_transcript_cuts_it_back_with_its_dates(desk, cast):
    chat = desk.save(turns=desk.turns("Hello.", "Hi."), age=40, type="lesson")
    desk.save(turns=desk.turns("Hello.", "Hi.", "Zeppelin."), session="run", type="decision")
    undo(cast.member, desk.workspace, RUN)
    chat = desk.again(chat)
    assert (chat.type, [turn.fresh_from for turn in chat.turns.all()]) == ("lesson", [chat.saved_at] * 2)
    assert "Zeppelin." not in desk.found("zeppelin")


def test_undoing_the_save_of_a_forgotten_text_buries_it_again(desk, cast):
    forget_memory(cast.member, desk.workspace, desk.save("The phrase is otter.").id)
    desk.save("The phrase is otter.", session="run")
    undo(cast.member, desk.workspace, RUN)
    with pytest.raises(Conflict):
        desk.save("The phrase is otter.", by=cast.agent)


def test_a_large_import_is_undone_in_batches_sparing_only_what_was_built_on(desk, cast, monkeypatch):
    monkeypatch.setattr(undoing, "PARTS_AT_ONCE", 3)
    monkeypatch.setattr(undoing, "PARTS_A_CALL", 3)
    importer = cast.member.in_session("run")
    for batch in range(3):
        unsaved = [Unsaved.of(importer, desk.workspace, Draft(text=f"Note {batch}.{n}")) for n in range(4)]
        add_memories(importer, desk.workspace, embed_batch(unsaved))
    acts.confirm_memory(cast.inner_admin, desk.workspace, unsaved[1].memory.id)
    calls = [undo(cast.member, desk.workspace, RUN) for _ in range(3)]
    assert [(call.undone_count, call.finished) for call in calls] == [(3, False), (4, False), (4, True)]
    assert desk.found("note") == ["Note 2.1"] and calls[-1].skipped_count == 1


def test_undoing_other_peoples_work_takes_an_admin(desk, cast):
    desk.save("Theirs.", by=cast.inner_admin, session="run")
    for actor in (cast.member, cast.agent, cast.viewer):
        with pytest.raises(Forbidden):
            undo(actor, desk.workspace, RUN)
    with pytest.raises(NotFound):
        undo(cast.admin, cast.top, RUN)
    assert undo(cast.admin, desk.workspace, RUN).undone_count == 1


def test_a_session_belongs_to_its_author(desk, cast):
    for text, author in [("Theirs.", cast.inner_admin), ("Mine.", cast.member), ("My agent's.", cast.agent)]:
        desk.save(text, by=author, session="run")
    with pytest.raises(Invalid, match="Name one: inner-admin@"):
        undo(cast.admin, desk.workspace, RUN)
    with pytest.raises(Forbidden):
        undo(cast.member, desk.workspace, Work(session="run", user="inner-admin@acme.example"))
    for _ in range(2):
        undo(cast.inner_admin, desk.workspace, RUN)
        assert desk.current() == {"Mine.", "My agent's."}
    assert undo(cast.admin, desk.workspace, Work(session="run", user="Member@acme.example")).undone_count == 2


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"text": "Deploys are on Friday."}, {"text": "deploys are on Friday"}),
        ({"text": "The limit is 100.", "key": "limit"}, {"text": "Unlimited.", "key": "limit"}),
    ],
)
def test_undoing_an_archive_leaves_no_two_of_one_text_or_key(desk, cast, first, second):
    old = desk.save(**first)
    acts.archive_memory(cast.member.in_session("run"), desk.workspace, old.id)
    new = desk.save(**second, session="later")
    assert [line.skipped for line in undo(cast.member, desk.workspace, RUN).skipped] == ["duplicate"]
    assert desk.current() == {new.text}
    # Nor in the other order.
    acts.archive_memory(cast.member.in_session("last"), desk.workspace, new.id)
    undo(cast.member, desk.workspace, RUN)
    assert undo(cast.member, desk.workspace, Work(session="last")).undone_count == 0 and desk.current() == {old.text}


def test_a_session_that_archived_a_key_and_used_it_again_is_undone_whole(desk, cast):
    old = desk.save("The limit is 100.", key="limit")
    acts.archive_memory(cast.member.in_session("run"), desk.workspace, old.id)
    desk.save("Unlimited.", key="limit", session="run")
    preview = preview_undo(cast.member, desk.workspace, RUN)
    assert undo(cast.member, desk.workspace, RUN) == preview and desk.current() == {old.text}


def test_a_member_cannot_undo_what_they_pinned_as_an_admin(desk, cast):
    memory = desk.save("Never log card numbers.", by=cast.inner_admin, session="run")
    acts.pin_memory(cast.inner_admin.in_session("run"), desk.workspace, memory.id)
    store_role(cast.inner_admin.user, desk.workspace, Role.MEMBER)
    assert [line.skipped for line in undo(cast.inner_admin, desk.workspace, RUN).skipped] == ["pinned", "built_on"]


def test_a_change_of_details_is_undone_and_forgetting_takes_it_out_of_the_log(desk, cast, api):
    before = {"title": "Zebrafjord", "tags": ["old"], "metadata": {"vault": "zebrafjord"}, "source": "wiki"}
    memory = desk.save("Agreed at 40k.", **before)
    url = f"{desk.api}memories/{memory.id}/"
    after = {"title": "Kestrel", "tags": [], "metadata": {}, "source": "mail", "importance": 0.1, "session": "run"}
    assert api(cast.member).patch(url, after).status_code == 200
    undo(cast.member, desk.workspace, RUN)
    restored = api(cast.member).get(url).json()
    assert {name: restored[name] for name in before} == before and restored["importance"] == memory.importance
    forget_memory(cast.member, desk.workspace, memory.id)
    assert not tables_holding("zebrafjord") | tables_holding("kestrel")


def test_the_audit_page_shows_titles_and_no_internal_names(desk, cast, client):
    desk.workspace = cast.top
    desk.save("Agreed at 40k.", title="Kestrel", extract=True)
    change_fade(cast.admin, cast.top, FadeChange(strength=0.5))
    record(
        cast.admin,
        "fade.changed",
        organization=cast.organization,
        details={"after": {"model": "half_life"}, "before": {"model": "fade"}},
    )
    client.force_login(cast.admin.user)
    shown = strip_tags(client.get("/w/acme/acme/audit/").text.partition("<main")[2])
    for words in ("Kestrel · Agreed at 40k.", "strength: 0.2 → 0.5", "Memories Fade → Half-life"):
        assert words in shown
    assert not re.search(r"[a-z]_[a-z]|[0-9a-f]{8}-[0-9a-f]{4}|person\d", shown)


def test_the_audit_and_undo_pages_name_a_service_account(desk, cast, client):
    new = tokens.NewAgentToken(name="Release bot", service_account=True)
    issued = tokens.create_agent_token(cast.inner_admin, desk.workspace, new)
    tokens.change_token(cast.inner_admin, issued.token.pk, tokens.TokenChange(limit_to_workspace=False))
    desk.save("Agreed at 40k.", by=authenticate(issued.secret), session="stand-up")
    client.force_login(cast.inner_admin.user)
    log = strip_tags(client.get(f"{desk.pages}audit/").text)
    assert "Release bot service account" in log and "limit to one workspace: off" in log and ".invalid" not in log
    assert "“stand-up”, by Release bot" in client.get(f"{desk.pages}audit/undo/?session=stand-up").text
