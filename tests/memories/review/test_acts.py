from datetime import timedelta

import pytest
from django.utils import timezone

from memories.core.trust import trust_of
from memories.edit import edit
from memories.models import Usage
from memories.review import acts, relations, stale
from memories.review.verdicts import Verdict, settle_item
from memories.types import MemoryType
from orgs.errors import Conflict, Invalid


def trust(memory, days_on=0):
    memory.refresh_from_db()
    return trust_of(memory, timezone.now().date() + timedelta(days=days_on)).value


def test_an_edit_is_a_new_version_with_the_links_tags_and_pin(desk, cast):
    friend = desk.save("Lunch is at noon.")
    old = desk.save("We host in Frankfort.", type="decision", tags=["hosting"], links=[friend.id], age=9)
    acts.pin_memory(cast.inner_admin, desk.workspace, old.id, 0.8)
    new = edit.edit_memory(cast.inner_admin, desk.workspace, old.id, "We host in Frankfurt.").memory
    assert (new.type, new.tags, new.pinned_trust, desk.linked(new)) == ("decision", ["hosting"], 0.8, {friend.id})
    assert (desk.again(old).text, desk.again(old).replaced_by) == ("We host in Frankfort.", new)
    with pytest.raises(Conflict, match=str(new.id)):
        edit.edit_memory(cast.member, desk.workspace, old.id, "We host in Dublin.")
    with pytest.raises(Invalid, match="same as before"):
        edit.edit_memory(cast.member, desk.workspace, new.id, new.text)


def test_an_update_goes_under_the_original_with_its_date(desk, cast):
    old = desk.save("The linter is flaky.")
    new = edit.append_to_memory(cast.agent, desk.workspace, old.id, "Fixed.").memory
    assert new.text == f"The linter is flaky.\n\nUpdate, {timezone.now():%Y-%m-%d}: Fixed."
    assert desk.current() == {new.text} and trust(new) == 0.6


def test_any_label_can_be_set_and_makes_it_fresh_while_trust_acts_do_not(desk, cast):
    memory = desk.save("We host in Frankfurt.", type="decision", age=400)
    for act in (acts.confirm_memory, acts.approve_memory, acts.pin_memory, acts.unpin_memory):
        assert act(cast.inner_admin, desk.workspace, memory.id).fresh_from == memory.saved_at
    relabelled = acts.relabel_memory(cast.member, desk.workspace, memory.id, MemoryType.DRIFT)
    assert (relabelled.type, relabelled.fresh_from.date()) == ("drift", timezone.now().date())


def test_archiving_takes_it_out_of_search_and_its_item_out_of_the_queue_until_it_is_restored(desk, cast, ports):
    old, new, item = ports
    acts.archive_memory(cast.member, desk.workspace, old.id)
    assert desk.found("staging") == [new.text] and not desk.items()
    acts.restore_memory(cast.member, desk.workspace, old.id)
    assert len(desk.found("staging")) == 2 and desk.items() == [item]


@pytest.mark.parametrize(
    ("fields", "act", "by_day"),
    [
        ({"type": "decision"}, None, {0: 0.5, 900: 0.5}),
        ({"type": "lesson"}, None, {61: 0.5 - 0.49 / 3, 183: 0.01, 900: 0.01}),
        ({"type": "drift"}, None, {15: 0.255, 30: 0.01}),
        ({"type": "drift", "durability": "stable"}, None, {900: 0.5}),
        ({"type": "drift", "open": True}, None, {900: 0.5}),
        ({"type": "seed"}, acts.confirm_memory, {0: 0.6, 900: 0.6}),
        ({"type": "drift"}, acts.confirm_memory, {15: 0.305, 30: 0.01}),
        ({"type": "handoff"}, acts.approve_memory, {900: 1}),
        ({"type": "insight"}, acts.approve_memory, {73: 0.84, 365: 0.2, 900: 0.2}),
        ({"type": "drift"}, acts.approve_memory, {73: 0.84}),
        ({"type": "drift"}, acts.pin_memory, {900: 1}),
    ],
)
def test_trust_follows_the_latest_act_and_the_durability(desk, cast, fields, act, by_day):
    memory = desk.save("A note.", age=50 if act else 0, **fields)
    if act:
        act(cast.inner_admin, desk.workspace, memory.id)
    assert {day: trust(memory, day) for day in by_day} == pytest.approx(by_day)


def test_an_open_memory_starts_to_fall_when_it_is_closed(desk, cast):
    memory = desk.save("The linter is flaky.", type="drift", open=True, age=200)
    acts.close_memory(cast.member, desk.workspace, memory.id)
    assert (trust(memory), trust(memory, 15)) == pytest.approx((0.5, 0.255))


@pytest.mark.parametrize(
    ("ending", "after"),
    [(relations.withdraw_conflict, 0.5), (acts.approve_memory, 1), (acts.pin_memory, 1), (acts.confirm_memory, 0.01)],
)
def test_a_judged_conflict_starts_a_stable_memory_on_the_episodic_slope(desk, cast, ending, after):
    old, new = desk.save("We host in Frankfurt.", type="decision", age=400), desk.save("Only Dublin.", type="decision")
    relations.mark_conflict(cast.member, desk.workspace, old.id, new.id)
    assert (trust(old), trust(old, 183), trust(new, 183)) == pytest.approx((0.5, 0.01, 0.5))
    ending(cast.inner_admin, desk.workspace, old.id)
    assert trust(old, 183) == pytest.approx(after)


def test_a_conflict_halves_a_trust_that_is_falling_already(desk, cast):
    old, new = desk.save("We host in Frankfurt.", age=61), desk.save("Only Dublin.")
    before = trust(old)
    relations.mark_conflict(cast.member, desk.workspace, old.id, new.id)
    assert (trust(old), trust(new)) == pytest.approx((before / 2, 0.5))
    relations.withdraw_conflict(cast.member, desk.workspace, old.id)
    assert trust(old) == before


def test_confirming_or_appending_never_lowers_an_approved_notes_trust(desk, cast):
    memory = acts.approve_memory(cast.member, desk.workspace, desk.save("We host in Frankfurt.").id)
    acts.confirm_memory(cast.agent, desk.workspace, memory.id)
    assert (trust(memory), trust(memory, 365)) == pytest.approx((1, 0.2))
    longer = edit.append_to_memory(cast.member, desk.workspace, memory.id, "And in Dublin.").memory
    assert trust(longer) == 1


def test_an_approval_does_not_pass_to_words_that_an_agent_appends(desk, cast):
    memory = acts.approve_memory(cast.member, desk.workspace, desk.save("We host in Frankfurt.").id)
    assert trust(edit.append_to_memory(cast.agent, desk.workspace, memory.id, "No longer.").memory) == 0.6


def recalled(memory, times, days_ago=0):
    when = timezone.now() - timedelta(days=days_ago)
    used = Usage.objects.filter(memory=memory).first() or Usage(memory=memory)
    for _ in range(times):
        used.count_recall_on(when.date())
    used.recall_count, used.last_seen = used.recall_count + times, when
    used.save()


def test_the_queue_holds_the_20_stale_memories_retrieved_most_in_the_last_30_days(desk, cast):
    memories = [desk.save(turns=desk.turns(f"Flake {number}."), type="drift", age=60) for number in range(23)]
    recalled(memories[0], 500, days_ago=40)
    for times, memory in enumerate(memories, 1):
        recalled(memory, times)
    recalled(desk.save("We host in Frankfurt.", type="decision", age=900), 99)
    assert desk.workspace in stale.workspaces_to_check()
    for _ in range(2):
        stale.queue_stale(desk.workspace)
        assert {item.memory for item in desk.items()} == set(memories[3:])

    items = {item.memory: item for item in desk.items()}
    settle_item(cast.member, desk.workspace, items[memories[22]].id, Verdict.CONFIRM)
    settle_item(cast.member, desk.workspace, items[memories[21]].id, Verdict.ARCHIVE)
    stale.queue_stale(desk.workspace)
    assert {item.memory for item in desk.items()} == set(memories[1:21]) and trust(memories[22]) == 0.6


def test_a_changed_file_raises_one_item_and_leaves_trust_alone(desk, cast):
    memory = desk.save("The parser is recursive.", type="decision", files=["src/parser.py"])
    desk.save("The lexer is a table.", files=["src/lexer.py"])
    for _ in range(2):
        stale.report_changed_files(cast.agent, desk.workspace, stale.ChangedFiles(gone=["src/parser.py"]))
    stale.queue_stale(desk.workspace)
    assert [(item.memory, item.reason) for item in desk.items()] == [(memory, "file_gone")] and trust(memory) == 0.5
    acts.confirm_memory(cast.agent, desk.workspace, memory.id)
    assert not desk.items()
