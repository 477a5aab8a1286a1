"""What a match gains from being of the period that the query names, or from being the newest."""

from collections.abc import Callable, Sequence

import numpy as np

from memories.index.facets import Span, microseconds
from memories.index.hit import Hit
from ranking.search.periods import Period

# The best match scores about 1, so a full match of the period passes any other, and a partial one may not.
PERIOD_BONUS = 1.0
OTHER_READINGS_SHARE = 0.6
# What happened in a period is often told a little later. The share halves every so many days.
NEARBY_SHARE, NEARBY_HALF_LIFE_DAYS = 0.5, 14

LATEST_BONUS = 1.0
# To be about the same thing as the best match, another must reach these shares of its score and of the words it holds.
SAME_THING_SCORE, SAME_THING_WORDS = 0.6, 0.8

_DAY = 86_400_000_000


def nearness(period: Period, hits: Sequence[Hit]) -> list[float]:
    """Returns 1 for each hit that was saved in the period, and less for the others, down to 0."""
    saved = np.array([microseconds(hit.said_at) for hit in hits], dtype=np.int64)
    first, *others = period.preferred
    shares = np.where(
        first.holds(saved), 1.0, NEARBY_SHARE * 0.5 ** (_days_outside(first, saved) / NEARBY_HALF_LIFE_DAYS)
    )
    for span in others:
        shares = np.maximum(shares, OTHER_READINGS_SHARE * span.holds(saved))
    return shares.tolist()


def _days_outside(span: Span, saved: np.ndarray) -> np.ndarray:
    early = microseconds(span.since) - saved if span.since else 0
    late = saved - microseconds(span.until) if span.until else 0
    return np.maximum(np.maximum(early, late), 0) / _DAY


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
