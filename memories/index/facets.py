"""Facts about an entry that are indexed as terms, so that a filter on them applies before anything is cut."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memories.index.terms import PSEUDO, VALUED

# Held by each piece of a note or turn that has several. Its value is the same for all pieces of one.
PIECE_TERM = f"{VALUED}piece"
# Followed by the year of the save. Its value is the time of the save, in microseconds.
SAVED_PREFIX = f"{VALUED}saved:"

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAY = timedelta(days=1) // timedelta(microseconds=1)


def type_term(label: str) -> str:
    return f"{PSEUDO}type:{label}"


def tag_term(tag: str) -> str:
    return f"{PSEUDO}tag:{tag.lstrip('#').lower()}"


def scope_term(scope: str) -> str:
    return f"{PSEUDO}scope:{scope}"


def saved_term(moment: datetime) -> str:
    return f"{SAVED_PREFIX}{moment.astimezone(UTC).year:04}"


def microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(microseconds=1)


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of time. `until` is exclusive, and either end may be open."""

    since: datetime | None = None
    until: datetime | None = None

    def holds(self, saved: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Takes times in microseconds."""
        inside = np.ones(len(saved), dtype=bool)
        if self.since:
            inside &= _from(self.since, saved)
        if self.until:
            inside &= ~_from(self.until, saved)
        return inside

    @property
    def years(self) -> tuple[int, int]:
        """The first and last year in UTC that it may touch, in whichever zone it is given."""
        first = self.since.year - (self.since.timetuple().tm_yday == 1) if self.since else 0
        last = self.until.year + (self.until.timetuple().tm_yday >= 365) if self.until else 9999
        return first, min(last, 9999)


def _from(bound: datetime, saved: NDArray[np.int64]) -> NDArray[np.bool_]:
    if bound.time() != time() or not bound.utcoffset():
        return saved >= microseconds(bound)
    # A date without a time is stored as midnight UTC, and is that date in every zone.
    return saved >= np.where(saved % _DAY == 0, microseconds(bound.replace(tzinfo=UTC)), microseconds(bound))


@dataclass(frozen=True, slots=True)
class Filters:
    """An entry passes if it has one of the values of each list that is not empty, and was saved in the span."""

    types: Sequence[str] = ()
    tags: Sequence[str] = ()
    scopes: Sequence[str] = ()
    """An empty string stands for the memories that have no scope."""
    saved: Span | None = None
    without: Collection[UUID] = ()
    """Memories to leave out."""

    @property
    def terms(self) -> list[list[str]]:
        kinds = ((type_term, self.types), (tag_term, self.tags), (scope_term, self.scopes))
        return [list(map(term, values)) for term, values in kinds if values]


NO_FILTERS = Filters()
