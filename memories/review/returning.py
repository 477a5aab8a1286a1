"""Noticing that a fact has changed back: someone saves the text of a memory that was replaced."""

from memories.core.changes import Change
from memories.core.history import latest_version
from memories.core.sentences import holds
from memories.models import Memory
from memories.models.review import Kind, Origin, Outcome, Reason, ReviewItem
from memories.review.queue import items_of_pair, raise_item
from memories.types import Status


def raise_returned(change: Change, earlier: Memory) -> tuple[ReviewItem, ...]:
    """Asks, once, whether a replaced note should replace its current successor again."""
    if earlier.status != Status.REPLACED or earlier.turn_count:
        return ()
    latest = latest_version(earlier)
    if latest.status != Status.CURRENT or _still_says(latest, earlier):
        return ()
    item = raise_item(change, Kind.CONFLICT, Reason.RETURNED, earlier.id, latest.id, again=True)
    return (item,) if item else ()


def _still_says(latest: Memory, earlier: Memory) -> bool:
    """Whether the successor took the earlier note in, as a merge or a confirmed duplicate does."""
    return (
        items_of_pair(latest, earlier)
        .filter(kind__in=[Kind.DUPLICATE, Kind.OVERLAP], outcome=Outcome.CONFIRMED)
        .exists()
        or latest.origins.filter(source=earlier, relation=Origin.Relation.MERGE).exists()
        or holds(latest.text, earlier.text)
    )
