"""The meaning half: the entries nearest to the query's vector."""

import math

import numpy as np
from django.conf import settings
from pgvector import HalfVector

from memories.index.connection import Connection, integer_array, run
from memories.index.graph import graph_rows
from memories.index.snapshot import Snapshot

# Beyond this many neighbours, walking the graph costs more than scanning.
DEEPEST_WALK = 5000
# `hnsw.ef_search`. A walk's time grows with it, and a larger graph needs more for the same recall.
BREADTH, WIDER_BREADTH, WIDER_ABOVE = 60, 100, 200_000
PGVECTOR_MAX_BREADTH = 1000
# Room for a few pieces of the same note, which count once.
SPARE_ENTRIES = 3

# Entries are read only for the nearest, to break their ties.
_SCAN = """
    SELECT ARRAY(
        SELECT number FROM (
            SELECT number, vector <#> %(vector)b::halfvec AS distance FROM memories_embedding
            WHERE workspace_id = %(workspace)s AND model_id = %(model)s {only}
            ORDER BY distance FETCH FIRST %(depth)s ROWS WITH TIES
        ) AS near CROSS JOIN LATERAL (
            SELECT tiebreak, start FROM memories_entry
            WHERE workspace_id = %(workspace)s AND number = near.number OFFSET 0
        ) AS e ORDER BY distance, tiebreak, start LIMIT %(depth)s
    )
"""
_WALK = """
    SELECT number FROM memories_embedding
    WHERE {rows} AND (SELECT set_config('hnsw.ef_search', %(breadth)s, true)) IS NOT NULL
    ORDER BY vector::halfvec({dimensions}) <#> %(vector)b::halfvec LIMIT {depth:d}
"""


def nearest(database: Connection, snapshot: Snapshot, vector: HalfVector, count: int) -> list[int]:
    """Returns the nearest entry of each of the `count` nearest notes or turns that pass the filters."""
    passing = snapshot.entry_count if snapshot.allowed is None else int(np.count_nonzero(snapshot.allowed))
    if snapshot.graph_dimensions and passing > settings.KORIUM_EXACT_SCAN_LIMIT:
        # The graph knows no filters, so it is asked for more, and the filters are applied to what it gives.
        reach = count + SPARE_ENTRIES
        if snapshot.allowed is not None:
            reach = _rounded_up(2 * reach * snapshot.entry_count / passing)
        while reach <= DEEPEST_WALK:
            numbers = snapshot.each_once(filter(snapshot.allows, _walk(database, snapshot, vector, reach)), count)
            if len(numbers) == count:
                return numbers
            reach *= 4
    # At worst, every piece of a long text is nearer than all the rest.
    depth = count + len(snapshot.pieces)
    return snapshot.each_once(_scan(database, snapshot, vector, depth), count)


def _rounded_up(reach: float) -> int:
    """Rounds to a power of two, since each reach is a prepared statement of its own."""
    return 2 ** math.ceil(math.log2(reach))


def _walk(database: Connection, snapshot: Snapshot, vector: HalfVector, depth: int) -> list[int]:
    rows = graph_rows(snapshot.workspace_id, snapshot.model_id)
    statement = _WALK.format(rows=rows, dimensions=snapshot.graph_dimensions, depth=depth)
    breadth = max(BREADTH if snapshot.entry_count <= WIDER_ABOVE else WIDER_BREADTH, min(depth, PGVECTOR_MAX_BREADTH))
    return [number for (number,) in run(database, statement, {"vector": vector, "breadth": str(breadth)})]


def _scan(database: Connection, snapshot: Snapshot, vector: HalfVector, depth: int) -> list[int]:
    parameters = {"workspace": snapshot.workspace_id, "model": snapshot.model_id, "vector": vector, "depth": depth}
    only = ""
    if snapshot.allowed is not None:
        only = "AND number = ANY(%(numbers)s::integer[])"
        parameters["numbers"] = integer_array((np.flatnonzero(snapshot.allowed) + snapshot.numbers.start).tolist())
    [(numbers,)] = run(database, _SCAN.format(only=only), parameters)
    return numbers
