from itertools import pairwise

import pytest
from django.utils import timezone

from memories.age import age_days
from memories.models import Memory
from memories.types import MemoryType
from orgs.errors import Invalid
from tests.support.notes import turns

STEPS = turns(*(f"Step {number} of moving the invoices." for number in range(20)))


def age(moment):
    return age_days(moment, timezone.now().date())


def turn_ages(memory):
    return [age(turn.fresh_from) for turn in Memory.objects.get(id=memory.id).turns.all()]


def test_same_text_is_equal_after_nfc_and_white_space_but_case_counts(notes):
    first = notes.save("Pass -v to the café.")
    assert notes.save(" Pass  -v to the\ncafe\u0301. ") == first
    assert notes.save("Pass -V to the café.") != first


@pytest.mark.parametrize(("higher", "lower"), list(pairwise(MemoryType)))
def test_higher_label_stays_whichever_came_first(notes, higher, lower):
    for text, first, second in [("Warm the cache.", higher, lower), ("Drain the queue.", lower, higher)]:
        notes.save(text, 400, type=first)
        memory = notes.save(text, type=second)
        assert (memory.type, age(memory.saved_at), age(memory.fresh_from)) == (higher, 400, 0)


def test_save_without_a_type_carries_the_stored_label(notes):
    notes.save("Warm the cache.", type="drift")
    assert notes.save("Warm the cache.").type == "drift"


def test_importance_follows_the_type_until_one_is_given(notes):
    notes.save("Warm the cache.", type="drift")
    assert notes.save("Warm the cache.", type="lesson").importance == 0.7
    assert notes.save("Warm the cache.", importance=0).importance == 0
    assert notes.save("Warm the cache.", type="decision").importance == 0


def test_tags_and_links_are_added_and_filters_follow(notes):
    other = notes.save("Something else.")
    notes.save("Warm the cache.", type="drift", tags=["ops"])
    memory = notes.save("Warm the cache.", type="lesson", tags=["launch"], links=[other.id])
    assert (memory.tags, other.links.get().target) == (["ops", "launch"], memory)
    assert notes.found("cache", tags=["launch"], types=["lesson"]) == [memory.id]
    assert notes.found("cache", types=["drift"]) == []


def test_too_many_tags_in_all_changes_nothing(notes):
    memory = notes.save("Warm the cache.", 400, tags=list(map(str, range(50))))
    with pytest.raises(Invalid, match="50 tags"):
        notes.save("Warm the cache.", type="decision", tags=["one more"])
    memory.refresh_from_db()
    assert (memory.type, age(memory.fresh_from)) == ("insight", 400)


def test_no_date_moves_backward(notes):
    notes.save("Warm the cache.", 10)
    memory = notes.save("Warm the cache.", 500, type="decision")
    assert (age(memory.saved_at), age(memory.labelled_at), age(memory.saved_again_at)) == (10, 10, 10)


@pytest.mark.parametrize(("label", "expected"), [("lesson", [0] * 20), ("drift", [0] * 12 + [400] * 8)])
def test_opening_turns_freshen_all_only_if_their_label_stays(notes, label, expected):
    stored = notes.save(age=400, turns=STEPS, type="lesson")
    again = notes.save(turns=STEPS[:12], type=label)
    assert (again, again.type, turn_ages(stored)) == (stored, "lesson", expected)
    results = sorted(notes.search("invoices", limit=20).results, key=lambda result: result.turn)
    assert [(result.age_days, age(result.saved_at)) for result in results] == [(days, 400) for days in expected]


def test_transcript_grows_and_ranks_as_if_saved_whole(cast, notes):
    stored = notes.save(age=30, turns=STEPS[:12])
    assert notes.save(turns=STEPS) == stored
    assert turn_ages(stored) == [0] * 20
    grown = [(result.turn, result.fused_score) for result in notes.search("step 12").results]
    notes.workspace = cast.new_workspace()
    notes.save(turns=STEPS)
    assert grown == [(result.turn, result.fused_score) for result in notes.search("step 12").results]


def test_longest_overlap_wins_then_the_latest_saved(notes):
    earlier = notes.save(age=20, turns=turns("a", "b", "c"))
    later = notes.save(age=10, turns=turns("a", "b", "x"))
    assert earlier != later
    assert notes.save(age=30, turns=turns("a", "b")) == later
    assert notes.save(turns=turns("a", "b", "c", "d")) == earlier


def test_another_speaker_makes_another_transcript(notes):
    assert notes.save(turns=[{"speaker": "Ines", "text": "Yes."}]) != notes.save(
        turns=[{"speaker": "Olaf", "text": "Yes."}]
    )


def test_new_turns_after_a_retired_transcript_are_not_lost(notes):
    old = notes.save(turns=turns("a", "b"))
    notes.save("A summary.", replaces=old.id)
    assert notes.save(turns=turns("a")) == old
    assert notes.save(turns=turns("a", "b", "c")).status == "current"


def test_turn_is_found_by_its_neighbours_words_and_names_its_speaker(notes):
    chat = ["Morning.", "Morning to you.", "Which port does the scanner use?", "It is 9100.", "Thanks.", "Any time."]
    notes.save(turns=turns(*chat))
    results = notes.search("scanner port", limit=2).results
    assert {(result.turn, result.speaker, result.text) for result in results} == {
        (3, "Ines", chat[2]),
        (4, "Olaf", chat[3]),
    }
