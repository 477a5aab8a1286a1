import pytest

from memories.edit.workspace_copy import Destination, copy_memory
from memories.models import Memory
from orgs.errors import Conflict, Forbidden, Invalid, NotFound
from tests.support.notes import Notes, turns

KEPT = ("text", "type", "importance", "tags", "source", "metadata", "saved_at", "saved_again_at", "fresh_from")


def copy(notes, memory, to="acme", actor=None):
    return copy_memory(actor or notes.actor, notes.workspace, memory.id, Destination(workspace=to))


def test_a_copy_keeps_its_dates_and_scores_the_same(notes, cast):
    notes.save("Ship on Tuesday", age=400, type="lesson", importance=0.3, tags=["ops"], source="a", metadata={"b": 1})
    original = notes.save("Ship on Tuesday", age=100)
    made = copy(notes, original).memory
    assert made.workspace == cast.top
    assert [getattr(made, name) for name in KEPT] == [getattr(original, name) for name in KEPT]
    here, there = (place.search("ship").results[0] for place in (notes, Notes(cast.member, cast.top)))
    assert there.final_score == here.final_score


def test_each_turn_of_a_copy_keeps_its_own_dates(notes):
    notes.save(turns=turns("Shall we ship?", "On Tuesday."), age=400, type="lesson")
    original = notes.save(turns=turns("Shall we ship?"), age=100, type="drift")
    dates = [turn.fresh_from for turn in copy(notes, original).memory.turns.all()]
    assert dates == [turn.fresh_from for turn in original.turns.all()]
    assert dates[0] > dates[1]


def test_links_stay_behind(notes):
    original = notes.save("Ship on Tuesday", links=[notes.save("Backups run nightly").id])
    assert not copy(notes, original).memory.links.exists()


def test_copying_twice_makes_one_copy(notes, cast):
    original = notes.save("Ship on Tuesday", age=100)
    assert [copy(notes, original).created for _ in range(2)] == [True, False]
    assert cast.top.memories.get().fresh_from == original.fresh_from


@pytest.mark.parametrize(
    ("who", "to", "refusal"),
    [
        ("viewer", "acme", Forbidden),
        ("inner_admin", "acme", Forbidden),
        ("agent", "acme", Forbidden),
        ("outsider", "globex", NotFound),
        ("member", "globex", NotFound),
        ("member", "platform", Invalid),
    ],
)
def test_copying_takes_a_person_who_may_save_in_another_workspace(notes, cast, who, to, refusal):
    with pytest.raises(refusal):
        copy(notes, notes.save("Ship on Tuesday"), to, getattr(cast, who))
    assert Memory.objects.count() == 1


def test_a_replaced_memory_is_not_revived_by_copying(notes):
    old = notes.save("Ship on Tuesday")
    notes.save("Ship on Thursday", replaces=old.id)
    with pytest.raises(Conflict):
        copy(notes, old)


def test_a_copy_replaces_only_an_older_memory_of_its_key_and_says_so(notes, cast):
    theirs = Notes(cast.member, cast.top).save("Ship on Monday", key="day", age=50)
    with pytest.raises(Conflict, match="newer memory with the same key"):
        copy(notes, notes.save("Ship on Tuesday", key="day", age=100))
    assert cast.top.memories.current().get() == cast.top.memories.get() == theirs
    saved = copy(notes, notes.save("Ship on Friday", key="day", age=10))
    assert saved.notice == f"It replaces memory {theirs.id}, which had the same key."
    assert cast.top.memories.current().get() == saved.memory
