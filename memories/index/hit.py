from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from memories.types import importance_of


class Hit(NamedTuple):
    """A passage that a search retrieved, with what ranking and a result need to know of its memory."""

    workspace_id: int
    number: int
    memory_id: UUID
    turn: int | None
    tiebreak: int
    memory_digest: str
    text: str
    truncated: bool
    speaker: str | None
    type: str
    given_importance: float | None
    tags: list[str]
    author: str | None
    source: str
    saved_at: datetime
    fresh_from: datetime
    given_durability: str = ""
    open: bool = False
    closed_at: datetime | None = None
    confirmed_at: datetime | None = None
    approved_at: datetime | None = None
    conflict_at: datetime | None = None
    pinned_trust: float | None = None
    has_links: bool = False
    title: str = ""
    memory_key: str = ""
    scope: str = ""
    heading: str | None = None
    turn_saved_at: datetime | None = None
    latest_in_series: UUID | None = None
    """The newest note that states a later value of the same thing."""
    in_review: bool = False
    """A review item names its memory, so it may have conflicts."""
    foreign: bool = False
    """Its text is plainly not English."""
    cosine: float = 0.0
    word_score: float = 0.0
    held: float = 0.0
    """The summed worth of the query's terms that it holds."""

    @property
    def key(self) -> tuple[UUID, int | None]:
        """Identifies a result: a note, whichever piece was found, or one turn."""
        return self.memory_id, self.turn

    @property
    def said_at(self) -> datetime:
        """When this note or turn was saved. A transcript's `saved_at` is its first turn's."""
        return self.turn_saved_at or self.saved_at

    @property
    def digest(self) -> tuple[int, str]:
        """Breaks ties. It comes from the text alone, never from a date or an id."""
        return self.tiebreak, self.memory_digest

    @property
    def importance(self) -> float:
        return importance_of(self.type, self.given_importance)
