"""Age costs a bounded share, which use can earn back."""

import math
from datetime import date

from memories.age import age_days
from memories.types import Durability, durability_of
from ranking.fade.model_titles import MODEL_TITLES
from ranking.formulas.formula import Explained, Facts, Formula


def score(facts: Facts, today: date) -> Explained:
    hit, record = facts.hit, facts.record
    floor = _floor(facts)
    recency = floor + (1 - floor) * math.exp(-age_days(hit.fresh_from, today) / 30)
    frequency = 1 + 0.05 * math.log1p(record.recalls)
    moved = math.copysign(math.log1p(abs(record.wins_less_losses)), record.wins_less_losses)
    weight = 0.8 + 0.08 * min(5, max(1, 1 + 4 * hit.importance + moved))
    parts = {"relevance": facts.relevance, "recency": recency, "frequency": frequency, "weight": weight}
    return Explained(facts.relevance * min(1, recency * frequency) * weight, parts)


def _floor(facts: Facts) -> float:
    if facts.record.protected:
        return 0.9
    return 0.15 if durability_of(facts.hit.type, facts.hit.given_durability) == Durability.VOLATILE else 0.6


MODEL = Formula(
    MODEL_TITLES["recency"],
    "The last few weeks come first. Older memories level off at a floor, and use lifts them.",
    score,
    "{relevance} × min(1, {recency} × {frequency}) × {weight}".format_map,
    reads_track_record=True,
)
