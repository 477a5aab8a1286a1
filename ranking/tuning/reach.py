"""How near a memory came to competing, for one that a search left out."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

from memories.index.hit import Hit
from memories.index.lookup import Lookup
from ranking.queries import MAX_PAGE
from ranking.score import PAGES_KEPT
from ranking.search.candidates import Retrieval
from ranking.search.fusion import Fusion

# As far down as the largest page looks.
DEPTH = PAGES_KEPT * MAX_PAGE


@dataclass(frozen=True, slots=True)
class Reach:
    hit: Hit
    """Its best passage."""
    word_rank: int | None
    meaning_rank: int | None
    shares_words: bool
    weak: bool

    @property
    def matches(self) -> bool:
        return self.shares_words or not (self.weak or self.meaning_rank is None)

    def __str__(self) -> str:
        by_words, by_meaning = (
            f"number {rank}" if rank else f"outside the best {DEPTH}" for rank in (self.word_rank, self.meaning_rank)
        )
        if self.shares_words:
            return f"is {by_words} by words and {by_meaning} by meaning"
        return (
            f"shares no word with the question and is {'far from it in' if self.weak else f'{by_meaning} by'} meaning"
        )


def reach_of(
    retrieval: Retrieval,
    memory_ids: Collection[UUID],
    *,
    types: Sequence[str] = (),
    wanted: Callable[[Hit], bool] = lambda hit: True,
) -> Reach | None:
    """Of the nearest of these memories. None if none is current and passes the filters."""
    searched = [workspace.id for workspace in retrieval.workspaces]
    lookup = Lookup(searched, retrieval.query, types=types, tags=retrieval.tags)
    passages = list(filter(wanted, lookup.passages_of(memory_ids)))
    if not passages:
        return None
    halves = lookup.halves(DEPTH)
    fusion = Fusion.of(lookup, halves)
    hit = max(passages, key=fusion.score)
    word_rank, meaning_rank = (
        next((rank for rank, other in enumerate(half, 1) if other.key == hit.key), None)
        for half in (halves.by_words, halves.by_meaning)
    )
    return Reach(hit, word_rank, meaning_rank, lookup.word_score(hit) > 0, fusion.weak(hit))
