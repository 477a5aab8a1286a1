"""What a ranking model is, and what a formula is told of each candidate."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime

from memories.forgetting_curve import Curve
from memories.index.hit import Hit


@dataclass(frozen=True, slots=True)
class TrackRecord:
    """What has happened to a memory that a search does not read by itself."""

    curve: Curve
    recalls: int = 0
    last_seen: datetime | None = None
    wins_less_losses: int = 0
    protected: bool = False


@dataclass(frozen=True, slots=True)
class Facts:
    hit: Hit
    record: TrackRecord
    """Blank unless the formula `reads_track_record`."""
    relevance: float
    linked_relevance: float | None = None
    """The highest among the candidates linked to it. None when no two candidates are linked."""
    tag_share: float | None = None
    """None for a query without tags."""


@dataclass(frozen=True, slots=True)
class Explained:
    score: float
    parts: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class RankingModel:
    title: str
    summary: str


@dataclass(frozen=True, slots=True)
class Formula(RankingModel):
    """A model that scores each candidate by itself."""

    score: Callable[[Facts, date], Explained]
    arithmetic: Callable[[Mapping[str, str]], str]
    """Writes the calculation out, given the words for each part."""
    reads_track_record: bool = False
