"""The figures and properties of the Memories Fade score."""

import math
from datetime import UTC, date, datetime, timedelta, timezone
from itertools import combinations
from uuid import uuid4

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from memories.age import age_days
from memories.index.hit import Hit
from memories.types import MemoryType
from ranking.score import Candidate, Origin, fade, fade_part, freshness

TODAY = date(2030, 6, 15)
NOON = datetime(2030, 6, 15, 12, tzinfo=UTC)


def candidate(fused, label="correction", importance=0.6, age=0, origin=Origin.FIRST_PAGE, digest=0):
    when = NOON - timedelta(days=age)
    hit = Hit(1, 0, uuid4(), None, digest, "", "text", False, None, label, importance, [], None, "", when, when)
    return Candidate(hit, origin, fused)


def aged(found, age):
    return found._replace(hit=found.hit._replace(fresh_from=NOON - timedelta(days=age)))


def scores(candidates, strength=0.2, enabled=True):
    return fade(candidates, enabled=enabled, strength=strength, today=TODAY)


def page(candidates, size, strength=0.2, enabled=True):
    return [(s.candidate.hit.memory_id, s.final_score) for s in scores(candidates, strength, enabled)[:size]]


def ids(results):
    return [memory_id for memory_id, _ in results]


def score_of(wanted, candidates, **setting):
    return next(scored for scored in scores(candidates, **setting) if scored.candidate is wanted)


@pytest.mark.parametrize(
    ("label", "days"), [("drift", 90), ("correction", 90), ("insight", 180), ("lesson", 365), ("pattern", 365)]
)
def test_freshness_halves_in_one_half_life(label, days):
    assert [freshness(label, days * n) for n in range(3)] == [1, 0.5, 0.25]


@pytest.mark.parametrize("label", ["decision", "preference", "rejection", "reflection", "handoff", "seed"])
def test_standing_types_never_fade(label):
    assert freshness(label, 100_000) == 1


@pytest.mark.parametrize(
    ("label", "fresh", "lost"),
    [("drift", 0.06, 0.19), ("insight", 0.25, 0.15), ("lesson", 0.5, 0.1), ("decision", 1, 0)],
)
def test_what_each_type_loses_in_a_year(label, fresh, lost):
    [scored] = scores([candidate(1, label, age=365)])
    assert (round(scored.freshness, 2), round(-scored.fade_part, 2)) == (fresh, lost)


@pytest.mark.parametrize(
    ("match", "importance", "age", "expected"),
    [
        (1, 0.6, 0, (1.36, 1.36, 1.36)),
        (1, 0.6, 90, (1.36, 1.26, 0.96)),
        (1, 0.6, 180, (1.36, 1.21, 0.76)),
        (0.6, 0.6, 0, (0.96, 0.96, 0.96)),
        (0.43, 0.5, 730, (0.73, 0.53)),
    ],
)
def test_worked_figures(match, importance, age, expected):
    memory = candidate(match, importance=importance, age=age)
    competing = [memory, candidate(1), candidate(0)]
    settings = [{"enabled": False, "strength": 0.8}, {"strength": 0.2}, {"strength": 0.8}][: len(expected)]
    assert tuple(round(score_of(memory, competing, **setting).final_score, 2) for setting in settings) == expected


@pytest.mark.parametrize("setting", [{"enabled": False}, {"strength": 0.2}, {"strength": 0.8}])
def test_linked_decision_scores_the_same_at_any_age_and_moves_no_other_score(setting):
    linked = candidate(5, "decision", 0.9, age=4000, origin=Origin.LINKED)
    others = [candidate(0.9), candidate(0.4), candidate(0.1, origin=Origin.BELOW_PAGE)]
    assert score_of(linked, [linked, *others], **setting).final_score == pytest.approx(0.54)
    assert [s for s in scores([linked, *others], **setting) if s.candidate is not linked] == scores(others, **setting)


def evenly_spaced(described):
    """Both halves rank alike, so the first ten are the first page."""
    return [
        candidate(1 - rank / 100, *memory, origin=Origin.FIRST_PAGE if rank < 10 else Origin.BELOW_PAGE, digest=rank)
        for rank, memory in enumerate(described)
    ]


def test_week_old_correction_enters_under_old_drift():
    *drift, correction = competing = evenly_spaced([("drift", 0.4, 730)] * 25 + [("correction", 0.6, 7)])
    assert ids(page(competing, 10, enabled=False)) == [note.hit.memory_id for note in drift[:10]]
    assert ids(page(competing, 10)).index(correction.hit.memory_id) >= 7


def test_week_old_drift_needs_more_strength_to_pass_old_lessons():
    *_, drift = competing = evenly_spaced([("lesson", 0.7, 730)] * 10 + [("drift", 0.4, 7)])
    assert drift.hit.memory_id not in ids(page(competing, 10, 0.2))
    assert drift.hit.memory_id in ids(page(competing, 10, 0.4))


def test_equal_first_page_all_match_one_and_so_does_what_is_below():
    competing = [candidate(0.7), candidate(0.7), candidate(0.1, importance=0.9, origin=Origin.BELOW_PAGE)]
    assert [(s.match, s.base_score) for s in scores(competing)] == [(1, pytest.approx(1.36))] * 3


def test_ties_go_to_the_page_then_the_fused_score_then_the_digest():
    expected = [
        candidate(0.5, digest=9),
        candidate(0.8, origin=Origin.BELOW_PAGE, digest=8),
        candidate(0.4, origin=Origin.BELOW_PAGE, digest=1),
        candidate(0.4, origin=Origin.BELOW_PAGE, digest=2),
    ]
    assert [scored.candidate for scored in scores(expected[::-1])] == expected


@pytest.mark.parametrize(("strength", "fresh"), [(0.0, 0.5), (0.2, 1.0), (0.0, 1.0)])
def test_fade_part_is_never_negative_zero(strength, fresh):
    assert math.copysign(1, fade_part(strength, fresh)) == 1


def test_age_counts_utc_calendar_days_and_is_never_negative():
    assert age_days(datetime(2030, 6, 14, 23, 59, tzinfo=UTC), TODAY) == 1
    assert age_days(datetime(2030, 6, 14, 23, 0, tzinfo=timezone(timedelta(hours=-5))), TODAY) == 0
    assert age_days(datetime(2030, 6, 16, tzinfo=UTC), TODAY) == 0


ages = st.sampled_from([0, 0, 1, 7, 90, 365, 4000])
strengths = st.integers(0, 20).map(lambda step: step / 20)


@st.composite
def retrievals(draw):
    """A page size and its candidates. Anything lies below the page only if the first page is full."""
    size = draw(st.integers(1, 5))
    origins = (
        [Origin.FIRST_PAGE] * draw(st.integers(size, 2 * size))
        + [Origin.BELOW_PAGE] * draw(st.integers(0, 4 * size))
        + [Origin.LINKED] * draw(st.integers(0, 2))
    )
    tenths = st.integers(0, 10).map(lambda tenth: tenth / 10)
    return size, [
        candidate(draw(tenths), draw(st.sampled_from(MemoryType)), draw(tenths), draw(ages), origin, digest)
        for digest, origin in enumerate(origins)
    ]


@given(retrievals(), strengths, strengths)
def test_no_score_rises_with_the_strength(retrieval, one, other):
    _, competing = retrieval
    weaker, stronger = (dict(page(competing, None, strength)) for strength in sorted([one, other]))
    assert all(stronger[memory_id] <= score for memory_id, score in weaker.items())


@given(retrievals(), strengths)
def test_strength_zero_is_the_switch_off(retrieval, stored):
    size, competing = retrieval
    assert page(competing, size, 0) == page(competing, size, stored, enabled=False)


@given(retrievals(), strengths)
def test_page_on_which_nothing_has_faded_is_unchanged(retrieval, strength):
    size, competing = retrieval
    off = page(competing, size, enabled=False)
    competing = [aged(found, 0) if found.hit.memory_id in ids(off) else found for found in competing]
    assert page(competing, size, strength) == off


@given(retrievals(), strengths)
def test_memory_from_below_passes_only_one_that_has_lost_more(retrieval, strength):
    size, competing = retrieval
    on_the_page = ids(page(competing, size, enabled=False))
    for higher, lower in combinations(scores(competing, strength), 2):
        if higher.candidate.origin is Origin.BELOW_PAGE and lower.candidate.hit.memory_id in on_the_page:
            assert lower.fade_part < higher.fade_part


@given(st.integers(1, 10), st.integers(1, 4000), st.floats(0.001, 1), st.floats(0, 0.5), st.floats(0, 0.5))
def test_unfaded_memory_from_below_replaces_a_faded_last_result(size, age, strength, importance, more):
    better = [candidate(1 - rank / 20, "decision", 1, digest=rank) for rank in range(size - 1)]
    last = candidate(0.2, "lesson", importance, age)
    below = candidate(0.1, "lesson", importance + more, origin=Origin.BELOW_PAGE)
    competing = [*better, last, below]
    assert ids(page(competing, size, enabled=False))[-1] == last.hit.memory_id
    assert ids(page(competing, size, strength))[-1] == below.hit.memory_id


@given(retrievals(), st.data())
def test_dates_do_not_matter_with_the_switch_off(retrieval, data):
    size, competing = retrieval
    redated = data.draw(st.permutations([aged(found, data.draw(ages)) for found in competing]))
    assert page(redated, size, 1, enabled=False) == page(competing, size, 1, enabled=False)


@given(retrievals(), strengths)
def test_fading_removes_no_candidate_and_takes_at_most_the_strength(retrieval, strength):
    _, competing = retrieval
    assume(strength > 0)
    results = scores(competing, strength)
    assert len(results) == len(competing)
    assert all(-strength <= s.fade_part <= 0 and s.final_score == s.base_score + s.fade_part for s in results)
