import pytest

from memories.core.bulk_insert import embed_batch
from memories.core.drafts import Draft
from memories.core.unsaved import Unsaved
from memories.models.review import DuplicateScan
from memories.review import acts, duplicate_scan, reconciliation
from memories.review.tasks import DUPLICATE_SCAN
from memories.undo.undo import Work, undo
from orgs.errors import Forbidden
from orgs.models import AuditEntry
from tests.support.jobs import finish_jobs
from tests.support.notes import add_memories

SHORT, LONG = "Warm the cache before a launch.", "Warm the cache before a launch. Tell support first."


def test_a_duplicate_counts_as_saving_again(desk):
    first = desk.save("Run the migrations before the deploy.", age=100)
    again = desk.send("run the migrations before the deploy", tags=["ops"])
    assert (again.created, again.memory, again.memory.text) == (False, first, first.text)
    assert again.memory.tags == ["ops"] and again.memory.fresh_from > first.fresh_from and not desk.items()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Few customers use the export.", "A few customers use the export."),
        ("for row in rows:\n    write(row)\n    commit()", "for row in rows:\n    write(row)\ncommit()"),
    ],
)
def test_an_article_or_an_indent_makes_a_probable_duplicate_that_is_never_merged_unasked(desk, cast, first, second):
    reconciliation.set_reconciling(cast.inner_admin, desk.workspace, True)
    desk.save(first)
    assert [item.kind for item in desk.send(second).raised] == ["duplicate"]
    assert desk.current() == {first, second}


def test_a_possible_conflict_keeps_both_and_asks(desk, ports):
    old, new, item = ports
    assert desk.current() == {old.text, new.text}
    assert (item.kind, item.memory, item.other) == ("conflict", new, old) and desk.items() == [item]


def test_the_reply_points_at_the_other_memory(desk):
    old = desk.save("The user prefers dark mode in the editor.")
    assert str(old.id) in desk.send("The user likes dark mode in their editor.").notice


def test_an_old_value_is_found_among_closer_notes(desk):
    old = desk.save("Invoices are stored in Cassandra.")
    for team in ("mobile", "web", "search", "growth", "data", "design", "billing", "support", "sales", "legal"):
        desk.save(f"The {team} team moved their planning meeting.")
    raised = desk.send("The team moved from Cassandra to Scylla.").raised
    assert old in [item.other for item in raised]


def test_a_long_note_is_compared_whole(desk):
    opening = " ".join(f"Step {word} of the failover is routine." for word in "abcdefghijklmnopqrstuvwxyz" * 2)
    old = desk.save(f"{opening} Then wait 5 minutes.")
    [item] = desk.send(f"{opening} Then wait 50 minutes.").raised
    assert (item.other, item.reason) == (old, "number")
    assert "overlap" in [item.kind for item in desk.send("Then wait 5 minutes.").raised]


def test_a_note_is_not_compared_with_transcripts_other_workspaces_or_what_it_replaces(desk, cast):
    desk.save(turns=desk.turns("The limit is 5 requests."))
    old = desk.save("The limit is 6 requests.")
    desk.save("The limit is 7 requests.", replaces=old.id)
    desk.workspace = cast.top
    assert not desk.send("The limit is 8 requests.").raised
    desk.workspace = cast.inner
    assert not desk.items()


def test_an_overlap_is_only_proposed_by_default(desk):
    desk.save(SHORT)
    assert [item.kind for item in desk.send(LONG).raised] == ["overlap"] and desk.current() == {SHORT, LONG}


@pytest.mark.parametrize("texts", [(SHORT, LONG), (LONG, SHORT)])
def test_reconciling_merges_an_overlap_and_the_merge_can_be_undone_alone(desk, cast, texts):
    reconciliation.set_reconciling(cast.inner_admin, desk.workspace, True)
    old = desk.save(texts[0], tags=["launch"], type="lesson")
    merged = desk.save(texts[1], by=cast.agent, tags=["cache"])
    assert (merged.text, merged.type, set(merged.tags)) == (LONG, "lesson", {"launch", "cache"})
    assert merged.predecessors.count() == 2 and desk.again(old).replaced_by == merged
    assert desk.found("warm cache") == [LONG] and not desk.items()
    entry = AuditEntry.objects.get(action="memory.merged_automatically")
    undo(cast.inner_admin, desk.workspace, Work(entry=entry.id))
    assert set(desk.found("warm cache")) == {SHORT, LONG} and len(desk.items()) == 1


@pytest.mark.parametrize("protect", [acts.pin_memory, acts.approve_memory, None])
def test_a_protected_memory_stands_and_the_newcomer_waits(desk, cast, protect):
    reconciliation.set_reconciling(cast.inner_admin, desk.workspace, True)
    old = desk.save(SHORT, importance=None if protect else 0.9)
    if protect:
        protect(cast.inner_admin, desk.workspace, old.id)
    new = desk.save(LONG, by=cast.agent)
    assert new.status == "pending" and desk.found("warm cache") == [SHORT]
    assert [(item.memory, item.other) for item in desk.items()] == [(new, old)]


def test_a_similarity_alone_changes_nothing_even_when_reconciling(desk, cast):
    reconciliation.set_reconciling(cast.inner_admin, desk.workspace, True)
    texts = {"Indent with tabs, not spaces.", "Indent with spaces, not tabs.", "Indent using tabs and not spaces."}
    for text in texts:
        desk.save(text)
    assert desk.current() == texts


def test_a_confirmed_conflict_is_settled_for_the_newer_only_when_asked_for(desk, cast, ports):
    old, new, item = ports
    assert reconciliation.settle_for_newer(cast.agent, desk.workspace, item.id) is None
    with pytest.raises(Forbidden):
        reconciliation.set_reconciling(cast.member, desk.workspace, True)
    reconciliation.set_reconciling(cast.inner_admin, desk.workspace, True)
    assert reconciliation.settle_for_newer(cast.agent, desk.workspace, item.id).memory == new
    assert desk.again(old).replaced_by == new


def test_an_import_flags_nothing_until_it_is_scanned_and_a_scan_keeps_its_place(desk, cast, monkeypatch):
    monkeypatch.setattr(duplicate_scan, "NOTES_AT_ONCE", 2)
    monkeypatch.setattr(duplicate_scan, "MOST_RAISED", 1)
    texts = ["Pin the compiler.", "pin compiler", "Lunch is at noon.", "Keep 3 replicas.", "Keep 4 replicas."]
    drafts = [Draft(text=text, saved_at=f"2020-01-0{day}") for day, text in enumerate(texts, 1)]
    add_memories(cast.member, desk.workspace, embed_batch([Unsaved.of(cast.member, desk.workspace, d) for d in drafts]))
    assert not desk.items()

    def scan():
        duplicate_scan.start_scan(cast.member, desk.workspace)
        finish_jobs(DUPLICATE_SCAN)
        return DuplicateScan.objects.get()

    assert (scan().finished, len(desk.items())) == (False, 1)
    assert not scan().finished and scan().finished
    assert scan().checked == 5
    assert [(item.memory.text, item.other.text) for item in desk.items()] == [
        (texts[4], texts[3]),
        (texts[1], texts[0]),
    ]
