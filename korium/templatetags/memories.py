"""Tags for showing memories and results: {% load memories %}."""

from typing import Any

from django import template
from django.utils import timezone
from django.utils.text import Truncator

from korium.web.marking import excerpt, marked
from memories.core.prose import without_markup
from memories.core.staleness import trust_has_expired
from memories.models import Memory
from memories.types import HALF_LIFE_DAYS, MemoryType
from ranking.score import IMPORTANCE_WEIGHT
from ranking.search.schemas import Result

register = template.Library()
register.filter(marked)
register.filter(excerpt)

BEST_SCORE = 1 + IMPORTANCE_WEIGHT


@register.filter
def preview(card: Any) -> str:
    """Returns the opening of a memory from `as_cards`, without Markdown's markup or a repeat of its title."""
    return without_markup(card.preview, card.title)


@register.filter
def short_name(card: Any) -> str:
    """Returns the title of a memory from `as_cards`, or else its first words."""
    return Truncator(card.title or " ".join(card.preview.split())).chars(120)


@register.inclusion_tag("korium/web/search/_score.html")
def score(result: Result, model: str) -> dict[str, Any]:
    """Renders a result's arithmetic: the Fade's bar, or another model's calculation."""
    # Not always 0.6 times the importance: a result from below the page is capped.
    importance = result.base_score - result.match
    return {
        "result": result,
        "importance": importance,
        "lost": abs(result.fade_part),
        "model": model,
        "best": BEST_SCORE,
    }


@register.simple_tag
def memory_types() -> list[tuple[str, int | None]]:
    """Returns each type with its half-life in days."""
    return [(label.value, HALF_LIFE_DAYS.get(label)) for label in MemoryType]


@register.filter
def has_expired(memory: Memory) -> bool:
    return trust_has_expired(memory, timezone.now().date())
