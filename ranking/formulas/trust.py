"""What people have vouched for comes first."""

from datetime import date

from memories.age import age_days
from memories.core.trust import trust_of
from ranking.fade.model_titles import MODEL_TITLES
from ranking.formulas.formula import Explained, Facts, Formula


def score(facts: Facts, today: date) -> Explained:
    trust = trust_of(facts.hit, today).value
    boost = 1 + 0.15 * 0.5 ** (age_days(facts.hit.fresh_from, today) / 30)
    parts = {"relevance": facts.relevance, "trust": trust, "recency_boost": boost}
    return Explained(facts.relevance * trust * boost, parts)


MODEL = Formula(
    MODEL_TITLES["trust"],
    "Pinned, approved and confirmed memories come first, and stale ones sink.",
    score,
    "{relevance} × {trust} × {recency_boost}".format_map,
)
