"""Tags for showing memories and results: {% load memories %}."""

from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import mark_safe

from memories.core.trust import trust_of
from memories.index.terms import matched_spans
from memories.models import Memory
from memories.types import HALF_LIFE_DAYS, MemoryType
from ranking.queries import MAX_QUERY_CHARACTERS
from ranking.score import IMPORTANCE_WEIGHT
from ranking.search.schemas import Result

register = template.Library()

BEST_SCORE = 1 + IMPORTANCE_WEIGHT
EXCERPT_CHARACTERS = 480
LEAD_IN = 80


@register.filter
def marked(text: str, query: str) -> str:
    """The text, escaped, with the query's words in <mark>."""
    html, done = [], 0
    for start, end in matched_spans(text, query[:MAX_QUERY_CHARACTERS]) if query else []:
        html.append(format_html("{}<mark>{}</mark>", text[done:start], text[start:end]))
        done = end
    return mark_safe("".join(html) + escape(text[done:]))


@register.filter
def excerpt(text: str, query: str) -> str:
    """Of a long text, the stretch that holds the most different words of the query."""
    if len(text) <= EXCERPT_CHARACTERS:
        return text
    spans = matched_spans(text, query)

    def words_from(start: int) -> int:
        return len(
            {text[first:last].lower() for first, last in spans if start <= first and last <= start + EXCERPT_CHARACTERS}
        )

    start = max([0, *(max(0, first - LEAD_IN) for first, _ in spans)], key=words_from)
    end = start + EXCERPT_CHARACTERS
    if start:
        start = text.find(" ", start, start + LEAD_IN) + 1 or start
    return f"{'… ' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"


@register.inclusion_tag("korium/web/search/_score.html")
def score(result: Result, model: str) -> dict[str, Any]:
    """A result's arithmetic: the Fade's bar, or another model's calculation."""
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
    """Each type with its half-life in days."""
    return [(label.value, HALF_LIFE_DAYS.get(label)) for label in MemoryType]


@register.filter
def is_stale(memory: Memory) -> bool:
    return trust_of(memory, timezone.now().date()).stale
