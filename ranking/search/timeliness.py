"""What a match gains from being of the period that the query names, or from being the newest."""

from collections.abc import Callable, Sequence
from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

from memories.index.facets import Span, microseconds
from memories.index.hit import Hit
from ranking.search.periods import Period

# The best match scores about 1, so a full match of the period passes any other, and a partial one may not.
PERIOD_BONUS = 1.0
OTHER_READINGS_SHARE = 0.6
# The share of what was saved just outside the period. It halves every so many days.
NEARBY_SHARE, NEARBY_HALF_LIFE_DAYS = 0.4, 14
# A chat mostly tells of what has already happened, so the turns that follow a period get more.
TOLD_LATER_SHARE = 0.85

LATEST_BONUS = 1.0
# To be about the same thing as the best match, another must reach these shares of its score and of the words it holds.
SAME_THING_SCORE, SAME_THING_WORDS = 0.6, 0.8

_DAY = 86_400_000_000


def searched_spans(period: Period) -> list[Span]:
    """Returns the spans whose best matches are retrieved: the preferred ones, and the days after the first."""
    end = period.preferred[0].until
    return [*period.preferred, *([Span(end, end + timedelta(days=NEARBY_HALF_LIFE_DAYS))] if end else [])]


def within(period: Period, hits: Sequence[Hit]) -> list[bool]:
    saved = _times(hits)
    return np.logical_or.reduce([span.holds(saved) for span in period.preferred]).tolist()


def nearness(period: Period, hits: Sequence[Hit]) -> list[float]:
    """Returns 1 for each hit that was saved in the period, and less for the others, down to 0."""
    saved, (first, *others) = _times(hits), period.preferred
    early = microseconds(first.since) - saved if first.since else np.zeros_like(saved)
    late = saved - microseconds(first.until) if first.until else np.full_like(saved, -1)
    nearby = np.where((late >= 0) & np.array([bool(hit.turn) for hit in hits]), TOLD_LATER_SHARE, NEARBY_SHARE)
    days_outside = np.maximum(np.maximum(early, late), 0) / _DAY
    shares = np.where(first.holds(saved), 1.0, nearby * 0.5 ** (days_outside / NEARBY_HALF_LIFE_DAYS))
    for span in others:
        shares = np.maximum(shares, OTHER_READINGS_SHARE * span.holds(saved))
    return shares.tolist()


def _times(hits: Sequence[Hit]) -> NDArray[np.int64]:
    return np.array([microseconds(hit.said_at) for hit in hits], dtype=np.int64)


def recency(hits: Sequence[Hit], score: Callable[[Hit], float], held: Callable[[Hit], float]) -> list[float]:
    """Returns 1 for the newest hit that is about the same thing as the best, 1/2 for the next, and so on; else 0."""
    scores = list(map(score, hits))
    best_score, best = max(zip(scores, hits, strict=True), key=lambda pair: (pair[0], pair[1].digest))
    same_thing = [
        each >= SAME_THING_SCORE * best_score and held(hit) >= SAME_THING_WORDS * held(best)
        for hit, each in zip(hits, scores, strict=True)
    ]
    times = sorted({hit.said_at for hit, same in zip(hits, same_thing, strict=True) if same}, reverse=True)
    shares = {time: 1 / place for place, time in enumerate(times, 1)}
    return [shares[hit.said_at] if same else 0.0 for hit, same in zip(hits, same_thing, strict=True)]
