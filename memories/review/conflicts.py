"""The open and recorded conflicts of a page of memories, read in one query."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.db import connection

# A pair of any kind can be marked as a conflict. Raw SQL, because every search runs it.
_RIVALS = """
    SELECT DISTINCT own.id, rival.id, rival.saved_at > own.saved_at, rival.saved_at
    FROM memories_reviewitem item
    CROSS JOIN LATERAL (VALUES (item.memory_id, item.other_id), (item.other_id, item.memory_id)) AS pair (own, rival)
    JOIN memories_memory own ON own.id = pair.own
    JOIN memories_memory rival ON rival.id = pair.rival
    WHERE (item.memory_id = ANY(%(ids)s) OR item.other_id = ANY(%(ids)s)) AND pair.own = ANY(%(ids)s)
      AND (item.outcome = 'conflict' OR item.outcome = 'open' AND item.kind = 'conflict') AND rival.status = 'current'
    ORDER BY rival.saved_at DESC, rival.id"""


@dataclass(frozen=True, slots=True)
class Conflicts:
    ids: list[UUID]
    """The current memories that it conflicts with, newest first."""
    newer: UUID | None
    """The newest of them, if it was saved later than the memory itself."""


def conflicts_among(memory_ids: Collection[UUID]) -> dict[UUID, Conflicts]:
    """Returns the conflicts of those memories that have any. The caller has checked the right to read them."""
    rivals: dict[UUID, list[UUID]] = defaultdict(list)
    newer: dict[UUID, UUID] = {}
    with connection.cursor() as cursor:
        cursor.execute(_RIVALS, {"ids": list(memory_ids)})
        for memory_id, rival_id, is_newer, _ in cursor.fetchall():
            rivals[memory_id].append(rival_id)
            if is_newer:
                newer.setdefault(memory_id, rival_id)
    return {memory_id: Conflicts(ids, newer.get(memory_id)) for memory_id, ids in rivals.items()}
