"""Where a given memory stands in each half of a search, even if it did not compete."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from uuid import UUID

from memories.index.hit import Hit
from ranking.search.candidates import Retrieval, look_up
from ranking.search.fusion import Fusion


@dataclass(frozen=True, slots=True)
class Standing:
    hit: Hit
    """Its best passage."""
    word_rank: int | None
    meaning_rank: int | None
    shares_words: bool
    weak: bool
    outside_period: bool
    """The query names a period, and the passage was not saved in it."""


def standing_of(
    retrieval: Retrieval, memory_ids: Collection[UUID], depth: int, wanted: Callable[[Hit], bool] = lambda hit: True
) -> Standing | None:
    """Ranks the best of these memories among each half's first `depth`. None if none passes the search's filters."""
    lookup = look_up(retrieval.workspaces, retrieval.reading)
    halves = lookup.halves(depth)
    fusion = Fusion(lookup, retrieval.reading, halves)
    passages = list(filter(wanted, lookup.best_passages(memory_ids, fusion.of_parts, each_turn=True)))
    if not passages:
        return None
    hit, halves = max(passages, key=fusion.score), fusion.ranked(halves, depth)
    word_rank, meaning_rank = (
        next((rank for rank, other in enumerate(half, 1) if other.key == hit.key), None)
        for half in (halves.by_words, halves.by_meaning)
    )
    outside_period = retrieval.reading.period is not None and not fusion.in_period(hit)
    return Standing(hit, word_rank, meaning_rank, hit.word_score > 0, fusion.weak(hit), outside_period)
