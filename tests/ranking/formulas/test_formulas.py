"""The figures and properties of the four formulas."""

import math
from datetime import UTC, date, datetime, timedelta
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from memories.forgetting_curve import Curve
from memories.index.hit import Hit
from memories.types import MemoryType
from ranking.formulas.formula import TrackRecord
from ranking.formulas.registry import FORMULAS, arithmetic
from ranking.formulas.scoring import rank
from ranking.score import Candidate, Origin

TODAY = date(2030, 6, 15)

every_formula = pytest.mark.parametrize("model", FORMULAS)


def ago(days):
    return datetime(2030, 6, 15, 12, tzinfo=UTC) - timedelta(days=days)


def found(age=0, label="lesson", fused=0.8, origin=Origin.FIRST_PAGE, weak=False, **facts):
    hit = Hit(1, 0, uuid4(), None, 0, "", "text", False, None, label, None, [], None, "", ago(age), ago(age))
    return Candidate(hit._replace(**facts), origin, fused, None if origin is Origin.LINKED else 1, None, weak)


def ranked(model, candidates, enabled=True, **context):
    return rank(FORMULAS[model], candidates, enabled=enabled, today=TODAY, **context)


def alone(model, candidate, curve=None, **record):
    records = {candidate.hit.memory_id: TrackRecord(curve or Curve(0.7, 0.99), **record)}
    return ranked(model, [candidate], records=records)[0]


def part(name, scored):
    return dict(scored.parts)[name]


candidates = st.lists(
    st.builds(
        found,
        age=st.integers(0, 300_000),
        label=st.sampled_from(MemoryType),
        fused=st.floats(0, 1),
        origin=st.sampled_from(Origin),
        weak=st.booleans(),
        given_importance=st.none() | st.floats(0, 1),
        confirmed_at=st.none() | st.integers(0, 900).map(ago),
        approved_at=st.none() | st.integers(0, 900).map(ago),
        conflict_at=st.none() | st.integers(0, 900).map(ago),
    ),
    max_size=6,
)


@every_formula
@given(candidates)
def test_everything_competes_and_weak_results_come_last(model, competing):
    results = ranked(model, competing)
    assert {id(scored.candidate) for scored in results} == set(map(id, competing))
    keys = [(scored.candidate.weak, -scored.final_score) for scored in results]
    assert keys == sorted(keys)


@every_formula
@given(candidates)
def test_fade_part_is_the_score_less_that_with_the_switch_off(model, competing):
    off = {scored.candidate.hit.memory_id: scored for scored in ranked(model, competing, enabled=False)}
    for scored in ranked(model, competing):
        ageless = off[scored.candidate.hit.memory_id]
        assert (ageless.fade_part, ageless.final_score) == (0, scored.base_score)
        assert scored.fade_part == approx(scored.final_score - ageless.final_score)
        assert scored.fade_part <= 0


@every_formula
def test_with_the_switch_off_an_old_memory_scores_as_a_new_one(model):
    assert ranked(model, [found(900)], enabled=False)[0].parts == ranked(model, [found(0)])[0].parts


@every_formula
def test_relevance_is_a_share_of_the_best_and_nothing_for_a_memory_that_is_only_linked(model):
    below, only_linked = found(fused=0.2, origin=Origin.BELOW_PAGE), found(fused=0.9, origin=Origin.LINKED)
    also_linked = found(fused=0.4, origin=Origin.LINKED)._replace(meaning_rank=25)
    results = ranked(model, [only_linked, below, also_linked, found(fused=0.8)])
    assert [part("relevance", scored) for scored in results] == [1, 0.5, 0.25, 0]


@every_formula
def test_written_arithmetic_comes_to_the_score(model):
    old, other = found(40, fused=0.6, tags=["ci"]), found(fused=0.9)
    scored = ranked(model, [old, other], links=[(old.hit.memory_id, other.hit.memory_id)], tags=["ci", "db"])[1]
    written = arithmetic(model, dict(scored.parts), 9).replace("×", "*").replace("÷", "/")
    for name, _ in scored.parts:
        assert name.replace("_", " ") in written
        written = written.replace(name.replace("_", " "), "")
    assert eval(written) == approx(scored.final_score)


@pytest.mark.parametrize("label", MemoryType)
def test_half_life_halves_every_type_in_90_days(label):
    assert [alone("half_life", found(age, label)).final_score for age in (0, 90, 180)] == [1, 0.5, 0.25]


def test_half_life_counts_from_the_last_confirmation_unless_it_was_saved_again_since():
    assert alone("half_life", found(900, confirmed_at=ago(90))).final_score == 0.5
    assert alone("half_life", found(90, confirmed_at=ago(900))).final_score == 0.5


@pytest.mark.parametrize(
    ("candidate", "score"),
    [
        (found(0), 0.5 * 1.15),
        (found(30, "decision"), 0.5 * 1.075),
        (found(90), (0.5 - 0.49 * 90 / 183) * (1 + 0.15 / 8)),
        (found(60, pinned_trust=1.0), 1.0375),
        (found(60, approved_at=ago(0)), 1.0375),
    ],
)
def test_trust_multiplies_relevance_by_trust_and_a_boost_that_halves_monthly(candidate, score):
    assert alone("trust", candidate).final_score == approx(score)


def test_recency_keeps_these_shares_after_a_week_two_weeks_and_a_month():
    assert [round(part("recency", alone("recency", found(age))), 2) for age in (7, 14, 30)] == [0.92, 0.85, 0.75]


@pytest.mark.parametrize(
    ("facts", "protected", "floor"),
    [
        ({}, False, 0.6),
        ({}, True, 0.9),
        ({"label": "drift"}, False, 0.15),
        ({"given_durability": "volatile"}, False, 0.15),
        ({"label": "drift"}, True, 0.9),
    ],
)
def test_recency_levels_off_at_its_floor(facts, protected, floor):
    assert part("recency", alone("recency", found(3000, **facts), protected=protected)) == approx(floor)


def test_recalls_earn_recency_back_but_never_more():
    weight, frequency = 0.8 + 0.08 * 3.8, 1 + 0.05 * math.log(21)
    assert alone("recency", found(3000), recalls=20).final_score == approx(0.6 * frequency * weight)
    assert alone("recency", found(0), recalls=20).final_score == approx(weight)


@pytest.mark.parametrize(
    ("importance", "net", "e"),
    [(0.5, 0, 3), (0.5, 2, 3 + math.log(3)), (0.5, -2, 3 - math.log(3)), (1, 4, 5), (0, -4, 1)],
)
def test_recency_weight_follows_importance_and_settled_conflicts(importance, net, e):
    scored = alone("recency", found(given_importance=importance), wins_less_losses=net)
    assert part("weight", scored) == approx(0.8 + 0.08 * e)


def test_forgetting_is_a_mean_over_the_parts_that_apply():
    scored = alone("forgetting", found(73))
    assert dict(scored.parts) == approx(
        {"relevance": 1, "effective_strength": 0.7 * 0.99**73, "recency": 0.8, "importance": 0.7}
    )
    assert scored.final_score == approx((0.38 + 0.18 * 0.7 * 0.99**73 + 0.08 * 0.8 + 0.08 * 0.7) / 0.72)


def test_forgetting_counts_from_the_last_recall_and_recency_ends_at_a_year():
    scored = alone("forgetting", found(365), Curve(0.9, 0.95), last_seen=ago(2))
    assert (part("effective_strength", scored), part("recency", scored)) == (approx(0.9 * 0.95**2), 0)


def test_forgetting_counts_links_between_candidates_and_the_tags_of_the_query():
    best, half, other = found(fused=0.8), found(fused=0.4, tags=["ci"]), found(fused=0.2)
    linked = found(origin=Origin.LINKED, tags=["ci", "db", "web"])
    links = [(source.hit.memory_id, linked.hit.memory_id) for source in (best, half)] + [(other.hit.memory_id, uuid4())]
    results = ranked("forgetting", [best, half, other, linked], links=links, tags=["ci", "db"])
    scored = {result.candidate.hit.memory_id: result for result in results}
    assert [
        (part("activation", scored[each.hit.memory_id]), part("tag_share", scored[each.hit.memory_id]))
        for each in (half, other, linked)
    ] == [(0, 0.5), (0, 0), (0.5, 1)]
    assert scored[linked.hit.memory_id].final_score == approx(0.18 * 0.7 + 0.08 + 0.14 * 0.5 + 0.14 + 0.08 * 0.7)
