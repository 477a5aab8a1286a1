"""A fact that changes back."""

import pytest

from memories.edit.edit import append_to_memory, reinstate_memory
from memories.review.verdicts import Verdict, settle_item
from orgs.errors import Conflict

LOW, HIGH = "The limit is 100 requests a minute.", "The limit is 500 requests a minute."


@pytest.fixture
def history(desk):
    low = desk.save(LOW, type="decision", age=20)
    return low, desk.save(HIGH, replaces=low.id, age=10)


def test_saving_a_replaced_text_asks_once_whether_it_is_back(desk, cast, history):
    low, high = history
    saved = desk.send(LOW, by=cast.agent)
    desk.save(LOW, by=cast.agent)
    assert (saved.created, saved.memory, saved.memory.status) == (False, low, "replaced")
    assert "not searchable" in saved.notice and str(high.id) in saved.notice and str(high.id) not in saved.message
    [item] = desk.items()
    assert (item.kind, item.memory, item.other) == ("conflict", low, high) and desk.current() == {HIGH}
    back = settle_item(cast.member, desk.workspace, item.id, Verdict.CONFIRM).memory
    assert (desk.found("limit"), desk.again(high).replaced_by, back.type) == ([LOW], back, "decision")


def test_rejecting_it_leaves_the_history_as_it_was(desk, cast, history):
    low, high = history
    settle_item(cast.member, desk.workspace, desk.send(LOW).raised[0].id, Verdict.REJECT)
    assert not desk.send(LOW).raised
    assert (desk.current(), desk.again(low).replaced_by) == ({HIGH}, high)


def test_a_person_makes_it_current_again_from_any_depth_and_twice_is_once(desk, cast, history):
    low, high = history
    desk.save("There is no limit.", replaces=high.id)
    desk.save(LOW)
    first, second = (reinstate_memory(cast.member, desk.workspace, low.id).memory for _ in range(2))
    assert first == second and desk.current() == {LOW} and not desk.items()
    with pytest.raises(Conflict, match="Only a replaced one"):
        reinstate_memory(cast.member, desk.workspace, first.id)


def test_a_text_that_its_successor_still_says_raises_nothing(desk, cast):
    appended, reworded = desk.save("The linter is flaky."), desk.save("Refunds must be approved by a team lead.")
    append_to_memory(cast.member, desk.workspace, appended.id, "Fixed.")
    [item] = desk.send("Refunds have to be approved by a team lead.").raised
    settle_item(cast.member, desk.workspace, item.id, Verdict.CONFIRM)
    assert [desk.save(memory.text).status for memory in (appended, reworded)] == ["replaced"] * 2
    assert not desk.items()
