"""Combining the two halves into one `fused_score`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from memories.index.hit import Hit
from memories.index.lookup import Halves, Lookup
from memories.index.reranker import reranker

WORD_SHARE = 0.5
WEAK_BELOW_COSINE = 0.25
# The reranker sees one passage and the halves see its context too, so it advises and does not decide.
RERANKER_SHARE = 0.15
RERANKED_PER_HALF = 30


@dataclass(frozen=True, slots=True)
class Fusion:
    """Each half counts as a share of its best result, and both are known for every candidate."""

    lookup: Lookup
    best_words: float
    best_cosine: float
    relevance: Mapping[str, float]
    """What the reranker made of each passage that it read, from 0 to 1. Empty without one."""

    @classmethod
    def of(cls, lookup: Lookup, halves: Halves) -> "Fusion":
        return cls(
            lookup,
            max(map(lookup.word_score, halves.by_words), default=0.0),
            max((hit.cosine for hit in halves.by_meaning), default=0.0),
            _relevance(lookup, halves),
        )

    def score(self, hit: Hit) -> float:
        return self._advised(WORD_SHARE * self._words(hit) + (1 - WORD_SHARE) * self._meaning(hit), hit)

    def weak(self, hit: Hit) -> bool:
        return hit.cosine < WEAK_BELOW_COSINE and not self.lookup.word_score(hit)

    def reranked(self, halves: Halves) -> Halves:
        """Only a half's first page has a match of its own, so the reranker must have its say before that is cut."""
        if not self.relevance:
            return halves

        def reordered(half: list[Hit], score: Callable[[Hit], float]) -> list[Hit]:
            return sorted(half, key=lambda hit: -self._advised(score(hit), hit))

        return replace(
            halves,
            by_words=reordered(halves.by_words, self._words),
            by_meaning=reordered(halves.by_meaning, self._meaning),
        )

    def _words(self, hit: Hit) -> float:
        return self.lookup.word_score(hit) / self.best_words if self.best_words else 0.0

    def _meaning(self, hit: Hit) -> float:
        return max(hit.cosine, 0.0) / self.best_cosine if self.best_cosine > 0 else 0.0

    def _advised(self, score: float, hit: Hit) -> float:
        if not self.relevance:
            return score
        return (1 - RERANKER_SHARE) * score + RERANKER_SHARE * self.relevance.get(_line(hit), 0.0)


def _relevance(lookup: Lookup, halves: Halves) -> dict[str, float]:
    if not (model := reranker()):
        return {}
    hits = halves.by_words[:RERANKED_PER_HALF] + halves.by_meaning[:RERANKED_PER_HALF]
    scores = model.scores(lookup.query, list(map(_line, hits)))
    lowest, highest = min(scores.values(), default=0), max(scores.values(), default=0)
    return {line: (score - lowest) / (highest - lowest) for line, score in scores.items()} if highest > lowest else {}


def _line(hit: Hit) -> str:
    return f"{hit.speaker}: {hit.text}" if hit.speaker else hit.text
