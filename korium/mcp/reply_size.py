"""Shortening a JSON reply until it is under the size limit."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any

from ranking.brief.excerpts import excerpt
from ranking.brief.quoted_data import quoted

MAX_REPLY_CHARACTERS = 19_500
TEXT_WIDTHS = (2000, 1000, 500, 250)
TAGS_WHEN_SHORT = 10
TEXTS_CUT = "A text marked truncated is a part: korium_reconstruct reads it whole."

Reply = dict[str, Any]


def fits(reply: Reply) -> bool:
    return len(quoted(reply)) <= MAX_REPLY_CHARACTERS


def most_that_fit(build: Callable[[int], Reply], count: int) -> int:
    """Returns the largest amount, up to `count`, whose reply fits."""
    # Tried first: the whole has no `left_out` note, so it can be shorter than a part.
    if fits(build(count)):
        return count
    return bisect_left(range(1, count), True, key=lambda amount: not fits(build(amount)))


def fitted(items: Sequence[Reply], build: Callable[[list[Reply]], Reply], query: str = "") -> Reply:
    """Returns `build(items)`, with texts shortened around the query's words and then the last items dropped, to fit."""

    def reply(shown: Sequence[Reply]) -> Reply:
        built = build(list(shown))
        return built | {"cut": TEXTS_CUT} if any(item["truncated"] for item in shown) else built

    for width in TEXT_WIDTHS:
        shortened = [_shortened(item, width, query) for item in items]
        if fits(whole := reply(shortened)):
            return whole
    return reply(shortened[: most_that_fit(lambda count: reply(shortened[:count]), len(items))])


def few_tags(item: Reply) -> Reply:
    if (extra := len(item["tags"]) - TAGS_WHEN_SHORT) <= 0:
        return item
    return item | {"tags": item["tags"][:TAGS_WHEN_SHORT], "tags_left_out": extra}


def _shortened(item: Reply, width: int, query: str) -> Reply:
    if len(item["text"]) > width:
        item = item | {"text": excerpt(item["text"], query, width), "truncated": True}
    return few_tags(item) if width == TEXT_WIDTHS[-1] else item
