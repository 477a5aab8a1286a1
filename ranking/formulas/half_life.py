"""Every type halves in 90 days."""

from datetime import date

from memories.age import age_days
from ranking.fade.model_titles import MODEL_TITLES
from ranking.formulas.formula import Explained, Facts, Formula

HALF_LIFE_DAYS = 90


def score(facts: Facts, today: date) -> Explained:
    hit = facts.hit
    # The later of the two, or a memory would lose by having been confirmed before it was saved again.
    since = max(hit.fresh_from, hit.confirmed_at or hit.fresh_from)
    decay = 0.5 ** (age_days(since, today) / HALF_LIFE_DAYS)
    return Explained(facts.relevance * decay, {"relevance": facts.relevance, "decay": decay})


MODEL = Formula(
    MODEL_TITLES["half_life"],
    "Every memory’s score halves each 90 days, whatever its type, until someone confirms it.",
    score,
    "{relevance} × {decay}".format_map,
)
