"""The forgetting curve, and what a recall does to it."""

import math
from datetime import timedelta

import pytest
from django.utils import timezone

from memories.core.recalls import Recall, record_recalls
from memories.forgetting_curve import Curve, curve_of
from memories.models import Usage
from memories.types import MemoryType
from tests.support.notes import days_ago

STARTS = {
    "insight reflection": (0.90, 0.997),
    "decision rejection": (0.85, 0.995),
    "seed": (0.80, 0.993),
    "handoff": (0.75, 0.985),
    "lesson pattern correction": (0.70, 0.990),
    "preference": (0.60, 0.998),
    "drift": (0.40, 0.950),
}


def test_each_type_has_its_starting_strength_and_retention():
    expected = {label: Curve(*start) for labels, start in STARTS.items() for label in labels.split()}
    assert {label: curve_of(label) for label in MemoryType} == expected


@pytest.mark.parametrize(
    ("label", "cognitive_type", "strength"),
    [("insight", "episodic", 1.0), ("decision", "semantic", 0.85), ("lesson", "procedural", 0.6)],
)
def test_cognitive_type_moves_the_starting_strength(label, cognitive_type, strength):
    assert curve_of(label, cognitive_type).strength == pytest.approx(strength)


def test_effective_strength_loses_the_same_share_each_day():
    assert Curve(0.7, 0.99).effective_strength(100) == pytest.approx(0.256, abs=0.001)


@pytest.mark.parametrize(
    ("idle", "earlier", "gain"),
    [(0, 0, 0.05), (1, 0, 0.10), (3, 0, 0.15), (400, 0, 0.15), (3, 5, 0.10), (0, 10, 0.025)],
)
def test_recall_adds_more_after_a_pause_and_less_each_time(idle, earlier, gain):
    assert Curve(0.5, 0.99).recalled(idle, earlier).strength == pytest.approx(0.5 + gain)


def test_recall_stops_at_one_and_moves_retention_a_tenth_of_the_way():
    recalled = Curve(0.95, 0.95).recalled(30, 0)
    assert (recalled.strength, recalled.retention) == (1, pytest.approx(0.9549))


def test_only_the_first_recall_of_a_day_moves_the_curve(notes):
    memory = notes.save("Retry uploads three times.", 3, type="drift")
    first = days_ago(2)
    record_recalls([Recall(memory.id, first)] * 3)
    record_recalls([Recall(memory.id, first), Recall(memory.id, first + timedelta(days=2))])
    usage = Usage.objects.get()
    assert (usage.recall_count, usage.recall_days, usage.recent_recalls(timezone.now().date())) == (5, 2, 5)
    assert usage.strength == pytest.approx(0.4 + 0.10 + 0.05 * (1 + math.log2(3)) / 1.1)
    assert usage.retention == pytest.approx(0.999 - 0.049 * 0.9**2)
