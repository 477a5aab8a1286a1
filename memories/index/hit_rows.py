"""Reading entries as hits."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from memories.index.connection import Connection, integer_array, run
from memories.index.hit import Hit
from memories.types import DEFAULT_IMPORTANCE

Row = tuple[Any, ...]

# OFFSET 0 and LIMIT 1 keep each join a lookup by key, whatever the statistics say after a bulk load.
# An entry of format 0 has no text of its own.
_HITS = """
    SELECT e.workspace_id, e.number, e.memory_id, e.turn, e.tiebreak, m.digest,
        coalesce(e.text, substr(coalesce(t.text, m.text), e.start + 1, e.stop - e.start)),
        e.truncated OR e.text IS NULL AND (e.start > 0 OR substr(coalesce(t.text, m.text), e.stop + 1, 1) <> ''),
        t.speaker, m.type, m.given_importance, m.tags,
        (SELECT email FROM orgs_user WHERE id = m.author_id), m.source, m.saved_at,
        greatest(m.saved_at, m.current_since, m.labelled_at, coalesce(t.saved_again_at, m.saved_again_at)),
        m.given_durability, m.open, m.closed_at, m.confirmed_at, m.approved_at, m.conflict_at, m.pinned_trust,
        (SELECT true FROM memories_link WHERE source_id = m.id LIMIT 1) IS NOT NULL,
        m.title, m.key, m.scope, e.heading, t.saved_at,
        CASE WHEN e.series IS NOT NULL THEN (
            SELECT memory_id FROM memories_entry
            WHERE series = e.series AND workspace_id = e.workspace_id AND saved_at > e.saved_at
            ORDER BY saved_at DESC LIMIT 1
        ) END,
        coalesce(
            (SELECT true FROM memories_reviewitem WHERE memory_id = m.id LIMIT 1),
            (SELECT true FROM memories_reviewitem WHERE other_id = m.id LIMIT 1), false
        ), e.foreign
    FROM unnest((SELECT %(numbers)s::integer[])) AS wanted (number)
    CROSS JOIN LATERAL (
        SELECT * FROM memories_entry WHERE workspace_id = %(workspace)s AND number = wanted.number OFFSET 0
    ) AS e
    CROSS JOIN LATERAL (SELECT * FROM memories_memory WHERE id = e.memory_id OFFSET 0) AS m
    LEFT JOIN LATERAL (
        SELECT * FROM memories_turn WHERE e.turn IS NOT NULL AND memory_id = m.id AND number = e.turn OFFSET 0
    ) AS t ON true
"""
_ENTRIES_OF = """
    SELECT e.workspace_id, e.number, e.memory_id, e.turn FROM unnest(%b::uuid[]) AS wanted (id)
    CROSS JOIN LATERAL (SELECT * FROM memories_entry WHERE memory_id = wanted.id ORDER BY turn, start) AS e
"""
_MOST_IMPORTANT = """
    SELECT number FROM (
        SELECT DISTINCT ON (e.memory_id) e.number, e.saved_at, e.tiebreak,
            coalesce(m.given_importance, (%(defaults)s::float8[])[array_position(%(types)s::text[], m.type)]) AS weight
        FROM memories_entry AS e JOIN memories_memory AS m ON m.id = e.memory_id
        WHERE e.workspace_id = %(workspace)s AND e.number = ANY(%(numbers)s::integer[])
        ORDER BY e.memory_id, e.turn, e.start
    ) AS firsts ORDER BY weight DESC, saved_at DESC NULLS LAST, tiebreak LIMIT %(count)s
"""
_NEWEST_FIRST = """
    SELECT ARRAY(
        SELECT wanted.number FROM unnest((SELECT %s::integer[])) WITH ORDINALITY AS wanted (number, place)
        ORDER BY (SELECT saved_at FROM memories_entry WHERE workspace_id = %s AND number = wanted.number)
            DESC NULLS LAST, place
    )
"""
_LINKS = "SELECT source_id, target_id FROM memories_link WHERE source_id = ANY(%b::uuid[])"


def read_rows(database: Connection, workspace_id: int, numbers: Collection[int]) -> list[Row]:
    """Reads each entry's hit, but for its scores."""
    parameters = {"numbers": integer_array(sorted(numbers)), "workspace": workspace_id}
    return run(database, _HITS, parameters) if numbers else []


def newest_first(database: Connection, workspace_id: int, numbers: Collection[int]) -> list[int]:
    """Sorts entries by when they were saved. Those of the same moment keep their order."""
    [(ordered,)] = run(database, _NEWEST_FIRST, [integer_array(numbers), workspace_id])
    return ordered


def entries_of(database: Connection, memory_ids: Collection[UUID]) -> list[tuple[int, int, UUID, int | None]]:
    """Returns the workspace, number, memory and turn of each of the memories' entries."""
    return run(database, _ENTRIES_OF, [list(memory_ids)]) if memory_ids else []


def most_important(database: Connection, workspace_id: int, numbers: Collection[int], count: int) -> list[int]:
    """Returns the first of these entries for each of the `count` most important memories, then the newest."""
    parameters = {
        "types": list(map(str, DEFAULT_IMPORTANCE)),
        "defaults": list(DEFAULT_IMPORTANCE.values()),
        "workspace": workspace_id,
        "numbers": integer_array(numbers),
        "count": count,
    }
    return [number for (number,) in run(database, _MOST_IMPORTANT, parameters)]


def read_links(database: Connection, hits: Collection[Hit]) -> list[tuple[UUID, UUID]]:
    """Returns each link from these hits' memories, as (from, to)."""
    sources = list({hit.memory_id for hit in hits if hit.has_links})
    return run(database, _LINKS, [sources]) if sources else []
