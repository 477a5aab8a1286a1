"""Under `forgetting`, scales strengths back toward a mean of 0.5, and boosts important and recalled memories."""

from datetime import date

from django.db.models import Count, Sum

from memories.age import age_days
from memories.core.recalls import changing_usage
from memories.forgetting_curve import curve_of
from memories.models import Usage
from ranking.fade.setting import stored_setting
from ranking.models.upkeep import UpkeepRun
from ranking.upkeep.progress import next_batch, run_step
from ranking.upkeep.selectors import current

TARGET_MEAN = 0.5
MIN_SCALE = 0.85


def scale_for(mean_strength: float) -> float:
    return max(MIN_SCALE, TARGET_MEAN / mean_strength) if mean_strength > TARGET_MEAN else 1.0


def boost_for(usage: Usage, day: date) -> float:
    recalled_lately = usage.last_seen is not None and age_days(usage.last_seen, day) <= 7
    return 0.05 * (usage.memory.importance >= 0.7) + 0.03 * recalled_lately + 0.02 * (usage.recall_count >= 5)


def measure(run: UpkeepRun) -> None:
    """Stores the mean strength and the scale. A step of its own, so that a resumed run uses the same mean."""
    kinds = current(run.workspace).values_list("type", "cognitive_type")
    count, total = 0, 0.0
    for label, cognitive_type, memories, moved, their_strength in kinds.annotate(
        Count("id"), Count("usage__strength"), Sum("usage__strength", default=0.0)
    ).order_by("type", "cognitive_type"):
        count += memories
        total += their_strength + (memories - moved) * curve_of(label, cognitive_type).strength
    with run_step(run):
        run.memories = count
        if count and stored_setting(run.workspace.organization_id).model == "forgetting":
            run.mean_strength = total / count
            run.scale = scale_for(run.mean_strength)
        run.advance()


def balance(run: UpkeepRun) -> None:
    with run_step(run):
        if run.mean_strength is None:
            run.advance()
            return
        with changing_usage(next_batch(run)) as usages:
            for usage in usages.values():
                strength = curve_of(usage.memory.type, usage.memory.cognitive_type, usage).strength
                boost = boost_for(usage, run.day)
                usage.strength = min(1.0, strength * run.scale + boost)
                run.boosted += boost > 0
