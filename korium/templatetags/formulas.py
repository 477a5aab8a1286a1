"""Tags for the ranking models: {% load formulas %}."""

from collections.abc import Mapping

from django import template

from ranking.formulas import registry
from ranking.formulas.formula import RankingModel

register = template.Library()


@register.simple_tag
def ranking_models() -> dict[str, RankingModel]:
    return registry.MODELS


@register.filter
def model_title(model: str) -> str:
    return registry.MODELS[model].title


@register.simple_tag
def arithmetic(model: str, parts: Mapping[str, float], digits: int = 2) -> str:
    return registry.arithmetic(model, parts, digits)
