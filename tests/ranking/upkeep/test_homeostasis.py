import pytest
from pytest import approx

from memories.models import Usage
from ranking.upkeep.homeostasis import scale_for
from ranking.upkeep.jobs import keep_up
from tests.support.notes import days_ago


@pytest.mark.parametrize(("mean", "scale"), [(0, 1), (0.5, 1), (0.55, 0.5 / 0.55), (0.6, 0.85), (1, 0.85)])
def test_mean_above_a_half_is_scaled_towards_it_by_at_most_15_percent(mean, scale):
    assert scale_for(mean) == approx(scale)


def test_all_are_scaled_and_then_importance_and_use_add(notes, set_model):
    set_model("forgetting")
    uses = [
        (0.69, {"strength": 0.5, "recall_count": 4, "last_seen": days_ago(8)}, 0),
        (0.7, {"strength": 0.5}, 0.05),
        (0.1, {"strength": 0.5, "last_seen": days_ago(7)}, 0.03),
        (0.1, {"strength": 0.4, "recall_count": 5}, 0.02),
    ]
    expected = {notes.save("Never recalled.", type="insight").id: 0.9 * 0.5 / 0.56}
    for number, (importance, usage, boost) in enumerate(uses):
        memory = notes.save(f"Note {number}.", importance=importance)
        Usage.objects.create(memory=memory, **usage)
        expected[memory.id] = usage["strength"] * 0.5 / 0.56 + boost
    run = keep_up(notes.workspace)
    assert (run.memories, run.mean_strength, run.boosted) == (5, approx(0.56), 3)
    assert dict(Usage.objects.values_list("memory", "strength")) == approx(expected)


def test_strength_never_passes_one(notes, set_model):
    set_model("forgetting")
    Usage.objects.create(memory=notes.save("Strong.", type="decision"), strength=0.99)
    Usage.objects.create(memory=notes.save("Faint.", type="drift"), strength=0)
    keep_up(notes.workspace)
    assert sorted(Usage.objects.values_list("strength", flat=True)) == [0, 1]


def test_other_models_leave_strengths_alone(notes):
    notes.save("Backups run at two.")
    assert keep_up(notes.workspace).mean_strength is None
    assert not Usage.objects.exists()
