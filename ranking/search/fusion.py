"""Combining the two halves into one `fused_score`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import repeat

from django.utils.functional import cached_property

from memories.index.hit import Hit
from memories.index.lookup import Halves, Lookup, each_once
from memories.index.reranker import reranker
from ranking.search import timeliness, turns
from ranking.search.balance import balance_of
from ranking.search.periods import Period
from ranking.search.reading import Reading
from ranking.search.weakness import weakness

# How far a hit that holds no word of the subject can count as matching it.
MEANING_ALONE = 0.5
# The reranker sees a passage without its context, so it gets only a small share.
RERANKER_SHARE = 0.15
RERANKED_PER_HALF = 30

_UNADJUSTED = (1.0, 0.0)


class Fusion:
    """Each half's score counts as a share of its best, and both are known for every candidate.

    What else is known of a hit is a weight and a bonus. They apply alike to its rank in each half and to its score.
    """

    def __init__(self, lookup: Lookup, reading: Reading, halves: Halves) -> None:
        self._lookup, self._period, self._minor_terms = lookup, reading.period, reading.minor_terms
        best_words = max((hit.word_score for hit in halves.by_words), default=0.0)
        best_cosine = max((hit.cosine for hit in halves.by_meaning), default=0.0)
        self._per_word_score, self._per_cosine = (1 / best if best > 0 else 0.0 for best in (best_words, best_cosine))
        self._reads, shares = balance_of(lookup, halves)
        self._factors = [(words * self._per_word_score, meaning * self._per_cosine) for words, meaning in shares]
        self._adjustments: dict[tuple[int, int], tuple[float, float]] = {}
        self._in_period: dict[tuple[int, int], bool] = {}
        hits = halves.passages
        if any(hit.turn for hit in hits):
            self._adjust(hits, weights=turns.substance(hits, reading.subject))
            self._adjust(hits, weights=turns.spread(hits, self.score))
        self._rerank(halves)
        if reading.period and hits:
            self._prefer_period(hits, reading.period)
        if reading.latest and hits:
            self._adjust(hits, bonuses=timeliness.latest_bonuses(hits, list(map(self.score, hits)), lookup, reading))

    @cached_property
    def weak(self) -> Callable[[Hit], bool]:
        """Tests a hit. It reads no database, so it can be left until a hit is shown."""
        return weakness(self._lookup, self._reads, self._minor_terms, self.in_period if self._period else None)

    def score(self, hit: Hit) -> float:
        weight, bonus = self._adjustments.get((hit.workspace_id, hit.number), _UNADJUSTED)
        return self.of_parts(hit.word_score, hit.cosine, hit.foreign) * weight + bonus

    def of_parts(self, word_score: float, cosine: float, foreign: bool = False) -> float:
        """Returns the score before any weight or bonus."""
        per_word_score, per_cosine = self._factors[foreign]
        return word_score * per_word_score + max(cosine, 0.0) * per_cosine

    def in_period(self, hit: Hit) -> bool:
        if (inside := self._in_period.get(_entry(hit))) is None and self._period:
            [inside] = timeliness.within(self._period, [hit])
        return bool(inside)

    def ranked(self, halves: Halves, count: int) -> Halves:
        """Ranks each half again with the weights and bonuses, before its first page is cut."""
        if not self._adjustments:
            return halves

        def by_words(hit: Hit) -> float:
            weight, bonus = self._adjustments[hit.workspace_id, hit.number]
            return hit.word_score * self._per_word_score * weight + bonus

        def by_meaning(hit: Hit) -> float:
            weight, bonus = self._adjustments[hit.workspace_id, hit.number]
            return hit.cosine * self._per_cosine * weight + bonus

        return replace(
            halves,
            by_words=each_once((hit for hit in halves.passages if hit.word_score), by_words)[:count],
            by_meaning=each_once((hit for hit in halves.passages if hit.cosine), by_meaning)[:count],
        )

    def _adjust(self, hits: Sequence[Hit], weights: Sequence[float] = (), bonuses: Sequence[float] = ()) -> None:
        for entry, weight, bonus in zip(
            map(_entry, hits), weights or repeat(1.0), bonuses or repeat(0.0), strict=False
        ):
            earlier_weight, earlier_bonus = self._adjustments.get(entry, _UNADJUSTED)
            self._adjustments[entry] = earlier_weight * weight, earlier_bonus + bonus

    def _prefer_period(self, hits: Sequence[Hit], period: Period) -> None:
        """A hit gains as far as it is of the period and matches the subject, by its words or else by meaning."""
        self._in_period = dict(zip(map(_entry, hits), timeliness.within(period, hits), strict=True))
        most_held = max(hit.held for hit in hits) or 1
        meanings = (min(1.0, max(hit.cosine, 0.0) * self._per_cosine) * self._reads[hit.foreign] for hit in hits)
        matches = [max(hit.held / most_held, MEANING_ALONE * near**2) for hit, near in zip(hits, meanings, strict=True)]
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
