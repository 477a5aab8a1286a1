"""How near a memory came to competing, in words, for one that a search left out."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from uuid import UUID

from memories.index.hit import Hit
from ranking.queries import MAX_PAGE
from ranking.score import PAGES_KEPT
from ranking.search.candidates import Retrieval
from ranking.search.standing import Standing, standing_of

# As far down as the largest page looks.
DEPTH = PAGES_KEPT * MAX_PAGE


@dataclass(frozen=True, slots=True)
class Reach:
    standing: Standing

    @property
    def matches(self) -> bool:
        standing = self.standing
        return standing.shares_words or not (standing.weak or standing.meaning_rank is None)

    def __str__(self) -> str:
        standing = self.standing
        by_words, by_meaning = (
            f"number {rank}" if rank else f"outside the best {DEPTH}"
            for rank in (standing.word_rank, standing.meaning_rank)
        )
        if standing.shares_words:
            place = f"is {by_words} by words and {by_meaning} by meaning"
        else:
            meaning = "far from it in" if standing.weak else f"{by_meaning} by"
            place = f"shares no word with the question and is {meaning} meaning"
        return f"was saved outside the period asked about, {place}" if standing.outside_period else place


def reach_of(
    retrieval: Retrieval, memory_ids: Collection[UUID], *, wanted: Callable[[Hit], bool] = lambda hit: True
) -> Reach | None:
    """Returns the reach of the nearest of these memories. None if none is current and passes the filters."""
    standing = standing_of(retrieval, memory_ids, DEPTH, wanted)
    return Reach(standing) if standing else None
