"""The forgetting curve, as one voice among six."""

from collections.abc import Mapping
from datetime import date

from memories.age import age_days
from memories.forgetting_curve import idle_days
from ranking.fade.model_titles import MODEL_TITLES
from ranking.formulas.formula import Explained, Facts, Formula

WEIGHTS = {
    "relevance": 0.38,
    "effective_strength": 0.18,
    "recency": 0.08,
    "activation": 0.14,
    "tag_share": 0.14,
    "importance": 0.08,
}


def score(facts: Facts, today: date) -> Explained:
    hit, record = facts.hit, facts.record
    known = {
        "relevance": facts.relevance,
        "effective_strength": record.curve.effective_strength(idle_days(hit.fresh_from, record.last_seen, today)),
        "recency": max(0.0, 1 - age_days(hit.fresh_from, today) / 365),
        "activation": None if facts.linked_relevance is None else facts.linked_relevance / 2,
        "tag_share": facts.tag_share,
        "importance": hit.importance,
    }
    parts = {name: value for name, value in known.items() if value is not None}
    total = sum(WEIGHTS[name] * value for name, value in parts.items())
    return Explained(total / sum(WEIGHTS[name] for name in parts), parts)


def arithmetic(parts: Mapping[str, str]) -> str:
    terms = " + ".join(f"{weight} × {parts[name]}" for name, weight in WEIGHTS.items() if name in parts)
    return f"({terms}) ÷ {sum(WEIGHTS[name] for name in parts):.2f}"


MODEL = Formula(
    MODEL_TITLES["forgetting"],
    "Memories weaken while nobody recalls them and grow stronger with each recall. Links and tags count too.",
    score,
    arithmetic,
    reads_track_record=True,
)
