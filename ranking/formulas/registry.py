"""Every ranking model, by the name that the setting stores."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, Field

from ranking.fade.model_titles import MODEL_TITLES
from ranking.formulas import forgetting, half_life, recency, trust
from ranking.formulas.formula import Formula, RankingModel

FORMULAS: dict[str, Formula] = {
    "half_life": half_life.MODEL,
    "trust": trust.MODEL,
    "recency": recency.MODEL,
    "forgetting": forgetting.MODEL,
}
MODELS: dict[str, RankingModel] = {
    "fade": RankingModel(
        MODEL_TITLES["fade"], "Age takes at most the strength off a score, at a pace set by type. Decisions never fade."
    ),
    **FORMULAS,
}


def _known(name: str) -> str:
    if name not in MODELS:
        raise ValueError(f"There is no such ranking model. Choose one of {', '.join(MODELS)}.")
    return name


ModelName = Annotated[str, Field(json_schema_extra={"enum": [*MODELS]}), AfterValidator(_known)]


def arithmetic(model: str, parts: Mapping[str, float], digits: int = 2) -> str:
    """A result's calculation under one of the formulas, such as "relevance 1.00 × decay 0.50"."""
    words = {name: f"{name.replace('_', ' ')} {value:.{digits}f}" for name, value in parts.items()}
    return FORMULAS[model].arithmetic(words)
