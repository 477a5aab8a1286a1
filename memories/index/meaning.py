"""The meaning half: the entries nearest to the query's vector."""

import math

import numpy as np
from django.conf import settings
from pgvector import HalfVector

from memories.index.connection import Connection, run
from memories.index.graph import graph_rows
from memories.index.words import ScoredIndex

# Beyond this many neighbours, walking the graph costs more than scanning.
DEEPEST_WALK = 5000
# How many candidates a walk keeps in view. Its time goes with this, and a larger graph needs more for the same recall.
BREADTH, WIDER_BREADTH, WIDER_ABOVE = 60, 100, 200_000
PGVECTOR_MAX_BREADTH = 1000

_SCAN = """
    SELECT number FROM memories_entry WHERE workspace_id = %(workspace)s AND embedding IS NOT NULL {only}
    ORDER BY embedding <#> %(vector)b::halfvec, tiebreak LIMIT %(depth)s
"""
_WALK = """
    SELECT number FROM memories_entry
    WHERE {rows} AND (SELECT set_config('hnsw.ef_search', %(breadth)s, true)) IS NOT NULL
    ORDER BY embedding::halfvec({dimensions}) <#> %(vector)b::halfvec LIMIT {depth:d}
"""


def nearest(database: Connection, index: ScoredIndex, vector: HalfVector, depth: int) -> list[int]:
    """The numbers of the `depth` nearest entries that pass the filters. Fewer only if there are no more."""
    passing = index.entry_count if index.allowed is None else int(np.count_nonzero(index.allowed))
    if index.graph_dimensions and passing > settings.KORIUM_EXACT_SCAN_LIMIT:
        # The graph knows no filters, so it is asked for more, and the filters are applied to what it gives.
        reach = depth if index.allowed is None else _rounded_up(2 * depth * index.entry_count / passing)
        while reach <= DEEPEST_WALK:
            numbers = list(filter(index.allows, _walk(database, index, vector, reach)))
            if len(numbers) >= depth:
                return numbers[:depth]
            reach *= 4
    return _scan(database, index, vector, depth)


def _rounded_up(reach: float) -> int:
    """To a power of two, since each reach is a prepared statement of its own."""
    return 2 ** math.ceil(math.log2(reach))


def _walk(database: Connection, index: ScoredIndex, vector: HalfVector, depth: int) -> list[int]:
    rows = graph_rows(index.workspace_id, index.graph_dimensions)
    statement = _WALK.format(rows=rows, dimensions=index.graph_dimensions, depth=depth)
    breadth = max(BREADTH if index.entry_count <= WIDER_ABOVE else WIDER_BREADTH, min(depth, PGVECTOR_MAX_BREADTH))
    return [number for (number,) in run(database, statement, {"vector": vector, "breadth": str(breadth)})]


def _scan(database: Connection, index: ScoredIndex, vector: HalfVector, depth: int) -> list[int]:
    parameters = {"workspace": index.workspace_id, "vector": vector, "depth": depth}
    only = ""
    if index.allowed is not None:
        only = "AND number = ANY(%(numbers)b::integer[])"
        parameters["numbers"] = (np.flatnonzero(index.allowed) + index.first_number).tolist()
    return [number for (number,) in run(database, _SCAN.format(only=only), parameters)]
