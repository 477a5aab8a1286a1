"""The fields that only a backup can set: what has happened to a memory since it was first saved."""

from datetime import date
from typing import Annotated

from pydantic import AfterValidator, Field

from memories.core.drafts import PastMoment
from memories.models.review import Kind, Origin, Outcome, Reason
from orgs.inputs import NUMBER, STORABLE, Fraction, Input

Count = Annotated[int, Field(ge=0, lt=2**31), NUMBER]
Day = Annotated[str, AfterValidator(lambda day: date.fromisoformat(day).isoformat())]


class PastUsage(Input):
    recall_count: Count = 0
    last_seen: PastMoment | None = None
    recall_days: Count = 0
    strength: Fraction | None = None
    retention: Fraction | None = None
    recent: Annotated[dict[Day, Count], Field(max_length=100)] = Field(default_factory=dict)


class PastTurn(Input):
    saved_at: PastMoment | None = None
    saved_again_at: PastMoment | None = None


class PastFields(Input):
    """The fields that are columns of the same names in `Memory`."""

    by_agent: bool = False
    current_since: PastMoment | None = None
    labelled_at: PastMoment | None = None
    saved_again_at: PastMoment | None = None
    closed_at: PastMoment | None = None
    confirmed_at: PastMoment | None = None
    approved_at: PastMoment | None = None
    conflict_at: PastMoment | None = None
    pinned_trust: Fraction | None = None
    conflicts_won: Count = 0
    conflicts_lost: Count = 0


class Past(PastFields):
    # An email address. Empty means no author, and None means the person who imports it.
    author: Annotated[str, Field(max_length=254), STORABLE] | None = None
    usage: PastUsage | None = None
    turns: tuple[PastTurn, ...] = ()


class PastOrigin(Input):
    """How a memory was made from another."""

    relation: Origin.Relation
    turn: Count | None = None


class PastReview(Input):
    """A review item that pairs a memory with another, open or settled."""

    kind: Kind
    reason: Reason
    outcome: Outcome
    cosine: float | None = None
    created_at: PastMoment
