"""Combining the two halves into one `fused_score`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from memories.index.hit import Hit
from memories.index.lookup import Halves, Lookup, each_once
from memories.index.reranker import reranker
from ranking.search import timeliness, turns
from ranking.search.periods import Period
from ranking.search.reading import Reading
from ranking.search.weakness import weakness

WORD_SHARE = 0.5
# How far a hit that holds no word of the subject can count as matching it.
MEANING_ALONE = 0.5
# The reranker sees a passage without its context, so it gets only a small share.
RERANKER_SHARE = 0.15
RERANKED_PER_HALF = 30


class Fusion:
    """Each half's score counts as a share of its best, and both are known for every candidate.

    What else is known of a hit is a weight and a bonus. They apply alike to its rank in each half and to its score.
    """

    def __init__(self, lookup: Lookup, reading: Reading, halves: Halves) -> None:
        self._lookup, self._reading = lookup, reading
        self._best_words = max(map(lookup.word_score, halves.by_words), default=0.0)
        self._best_cosine = max((hit.cosine for hit in halves.by_meaning), default=0.0)
        self._weights: dict[tuple[int, int], float] = {}
        self._bonuses: dict[tuple[int, int], float] = {}
        self._in_period: dict[tuple[int, int], bool] = {}
        self.weak = weakness(lookup, reading.minor_terms, self.in_period if reading.period else None)
        hits = halves.passages
        if any(hit.turn for hit in hits):
            self._adjust(hits, weights=turns.substance(hits, reading.subject))
            self._adjust(hits, weights=turns.spread(hits, self.score))
        self._rerank(halves)
        if reading.period and hits:
            self._prefer_period(hits, reading.period)
        if reading.latest and hits:
            shares = timeliness.recency(hits, self.score, lookup, reading)
            self._adjust(hits, bonuses=[timeliness.LATEST_BONUS * share for share in shares])

    def score(self, hit: Hit) -> float:
        return self._adjusted(self.of_parts(self._lookup.word_score(hit), hit.cosine), hit)

    def of_parts(self, word_score: float, cosine: float) -> float:
        """Returns the score before any weight or bonus."""
        return WORD_SHARE * self._words(word_score) + (1 - WORD_SHARE) * self._meaning(cosine)

    def in_period(self, hit: Hit) -> bool:
        if (inside := self._in_period.get(_entry(hit))) is None and self._reading.period:
            [inside] = timeliness.within(self._reading.period, [hit])
        return bool(inside)

    def ranked(self, halves: Halves, count: int) -> Halves:
        """Ranks each half again with the weights and bonuses, before its first page is cut."""
        if not self._weights:
            return halves
        by_words = (hit for hit in halves.passages if self._lookup.word_score(hit))
        by_meaning = {hit.key for hit in halves.by_meaning}
        near = (hit for hit in halves.passages if hit.cosine or hit.key in by_meaning)
        return replace(
            halves,
            by_words=self._by(by_words, lambda hit: self._words(self._lookup.word_score(hit)))[:count],
            by_meaning=self._by(near, lambda hit: self._meaning(hit.cosine))[:count],
        )

    def _by(self, hits: Iterable[Hit], score: Callable[[Hit], float]) -> list[Hit]:
        return each_once(hits, lambda hit: self._adjusted(score(hit), hit))

    def _words(self, word_score: float) -> float:
        return word_score / self._best_words if self._best_words else 0.0

    def _meaning(self, cosine: float) -> float:
        return max(cosine, 0.0) / self._best_cosine if self._best_cosine > 0 else 0.0

    def _adjusted(self, score: float, hit: Hit) -> float:
        if not self._weights:
            return score
        return score * self._weights.get(_entry(hit), 1.0) + self._bonuses.get(_entry(hit), 0.0)

    def _adjust(self, hits: Sequence[Hit], weights: Sequence[float] = (), bonuses: Sequence[float] = ()) -> None:
        for place, entry in enumerate(map(_entry, hits)):
            self._weights[entry] = self._weights.get(entry, 1.0) * (weights[place] if weights else 1.0)
            self._bonuses[entry] = self._bonuses.get(entry, 0.0) + (bonuses[place] if bonuses else 0.0)

    def _prefer_period(self, hits: Sequence[Hit], period: Period) -> None:
        """A hit gains as far as it is of the period and matches the subject, by its words or else by meaning."""
        self._in_period = dict(zip(map(_entry, hits), timeliness.within(period, hits), strict=True))
        most_held = max(map(self._lookup.held, hits))
        matches = [
            max(self._lookup.held(hit) / (most_held or 1), MEANING_ALONE * min(1.0, self._meaning(hit.cosine)) ** 2)
            for hit in hits
        ]
        self._adjust(hits, bonuses=timeliness.period_bonuses(period, hits, matches))

    def _rerank(self, halves: Halves) -> None:
        if not (model := reranker()):
            return
        read = halves.by_words[:RERANKED_PER_HALF] + halves.by_meaning[:RERANKED_PER_HALF]
        scores = model.scores(self._lookup.query, list(map(_line, read)))
        lowest, highest = min(scores.values(), default=0), max(scores.values(), default=0)
        if highest > lowest:
            hits = halves.passages
            shares = [(scores.get(_line(hit), lowest) - lowest) / (highest - lowest) for hit in hits]
            self._adjust(hits, [1 - RERANKER_SHARE] * len(hits), [RERANKER_SHARE * share for share in shares])


def _entry(hit: Hit) -> tuple[int, int]:
    return hit.workspace_id, hit.number


def _line(hit: Hit) -> str:
    return f"{hit.speaker or hit.title}: {hit.text}".removeprefix(": ")
