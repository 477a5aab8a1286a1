"""Shortening a text without losing the words that a search matched."""

from collections.abc import Sequence

from memories.index.matching import matched_spans
from ranking.search.understood import Understood

ELLIPSIS = "…"
_SENTENCE_ENDS = ("\n", ". ", "? ", "! ", "。")


def searched_words(query: str, understood: Understood) -> str:
    """Returns the query together with the words that its slips were corrected to."""
    return " ".join([query, *understood.corrections.values()])


def excerpt(text: str, query: str, width: int) -> str:
    """Returns at most `width` characters: the stretch that holds the most different words of the query."""
    return excerpt_around(text, matched_spans(text, query) if query and len(text) > width else [], width)


def excerpt_around(text: str, spans: Sequence[tuple[int, int]], width: int) -> str:
    """As `excerpt`, for a caller that has found the matches already."""
    if len(text) <= width:
        return text
    start = _best_start(text, spans, width - 1)
    return ELLIPSIS + text[start : start + width - 1] if start else text[:width]


def _best_start(text: str, spans: Sequence[tuple[int, int]], width: int) -> int:
    lead = width // 3

    def score(start: int) -> int:
        # By length, since a longer word is usually the rarer one.
        inside = {text[first:last].lower() for first, last in spans if start <= first and last <= start + width}
        return sum(map(len, inside))

    # Near the end it starts earlier, so as to use the whole width.
    starts = {_start_before(text, min(first, len(text) - width + lead), lead) for first, _ in spans}
    return max([0, *sorted(starts)], key=score)


def _start_before(text: str, position: int, reach: int) -> int:
    """Returns the start of the sentence at `position` if it is within reach, or else that of an earlier word."""
    earliest = max(0, position - reach)
    ends = [at + len(end) for end in _SENTENCE_ENDS if (at := text.rfind(end, earliest, position)) >= 0]
    return max(ends, default=earliest and (text.find(" ", earliest, position) + 1 or earliest))
