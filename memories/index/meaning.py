"""The meaning half: the entries nearest to the query's vector."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from django.conf import settings
from numpy.typing import NDArray
from pgvector import HalfVector

from memories.index.connection import PACKED_VECTORS, Connection, integer_array, run, unpack_vectors
from memories.index.embedding import Vector
from memories.index.graph import graph_rows
from memories.index.snapshot import Mask, Snapshot
from memories.index.vector_cache import cached_vectors

# Beyond this many neighbours, walking the graph costs more than scanning.
DEEPEST_WALK = 5000
# `hnsw.ef_search`. A walk's time grows with it, and a larger graph needs more for the same recall.
BREADTH, WIDER_BREADTH, WIDER_ABOVE = 60, 100, 200_000
PGVECTOR_MAX_BREADTH = 1000
# Room for a few pieces of the same note, which count once.
SPARE_ENTRIES = 3
# In a large copy, cosines are worked out for this many entries a result, and for one in this many of all besides.
SHORTLIST, SHORTLISTED = 15, 200
ESTIMATE_ERROR = 0.002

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
_VECTORS_OF = f"""
    SELECT {PACKED_VECTORS} FROM memories_embedding
    WHERE workspace_id = %s AND model_id = %s AND number = ANY((SELECT %s::integer[])::integer[])
"""


class MeaningHalf:
    """One query's vector against one workspace's: this process's copy of them if it has one, or else the database's."""

    def __init__(self, database: Connection, snapshot: Snapshot, vector: Vector) -> None:
        self._database, self._snapshot, self._vector = database, snapshot, vector.astype(np.float16)
        self._cached = cached if (cached := cached_vectors(database, snapshot, len(vector))) and cached.size else None
        self._known: dict[int, float] = {}

    def nearest(self, count: int, among: Mask | None = None) -> list[int]:
        """Returns the nearest entry of each of the `count` nearest notes or turns that pass the filters."""
        snapshot = self._snapshot if among is None else replace(self._snapshot, allowed=among)
        passing = snapshot.entry_count if snapshot.allowed is None else int(np.count_nonzero(snapshot.allowed))
        is_large = snapshot.graph_dimensions > 0 and passing > settings.KORIUM_EXACT_SCAN_LIMIT
        if self._cached:
            rows = self._cached.passing(snapshot)
            if is_large and (rows is None or len(rows)):
                likeliest = self._cached.likeliest(self._vector, rows, SHORTLIST * count + passing // SHORTLISTED)
                if len(numbers := self._best_of(*self._cached.estimates(self._vector, likeliest), count)) == count:
                    return numbers
            return self._best_of(*self._cached.estimates(self._vector, rows), count)
        if is_large and (numbers := _from_graph(self._database, snapshot, HalfVector(self._vector), count, passing)):
            return numbers
        allowed = None if snapshot.allowed is None else np.flatnonzero(snapshot.allowed) + snapshot.numbers.start
        return self._scan(allowed, count)

    def cosines(self, numbers: Sequence[int]) -> dict[int, float]:
        """Returns the cosine of each of these entries that has a vector, and perhaps of others."""
        return self._known | self._exact([number for number in numbers if number not in self._known])

    def _exact(self, numbers: Sequence[int]) -> dict[int, float]:
        if self._cached:
            found, vectors = self._cached.of(numbers)
        else:
            wanted = [self._snapshot.workspace_id, self._snapshot.model_id, integer_array(numbers)]
            found, vectors = unpack_vectors(*run(self._database, _VECTORS_OF, wanted)[0])
        if not len(found):
            return {}
        # These sums are exact in 64 bits, so equal texts tie and every process gets the same score.
        exact = vectors.astype(np.float64) @ self._vector.astype(np.float64)
        return dict(zip(found.tolist(), exact.tolist(), strict=True))

    def _best_of(self, numbers: NDArray[np.int32], estimates: NDArray[np.float64], count: int) -> list[int]:
        """Picks by exact cosines from the entries whose estimates come near the cut."""
        reach = count + SPARE_ENTRIES
        while True:
            floor = np.partition(estimates, -reach)[-reach] if reach < len(numbers) else -np.inf
            if floor == -np.inf or len(self._snapshot.each_once(numbers[estimates >= floor].tolist())) >= count:
                break
            reach *= 4
        close = numbers[estimates >= floor - ESTIMATE_ERROR]
        cosines = self._known = self._exact(close.tolist())
        best = self._snapshot.each_once(sorted(cosines, key=cosines.__getitem__, reverse=True), count + 1)
        # Only the database knows how a tie at the cut is broken.
        is_tied = len(best) > count and cosines[best[-2]] == cosines[best[-1]]
        return self._scan(close, count) if is_tied else best[:count]

    def _scan(self, among: NDArray[np.integer] | None, count: int) -> list[int]:
        snapshot = self._snapshot
        parameters = {
            "workspace": snapshot.workspace_id,
            "model": snapshot.model_id,
            "vector": HalfVector(self._vector),
            # At worst, every piece of a long text is nearer than all the rest.
            "depth": count + len(snapshot.pieces),
        }
        if among is not None:
            parameters["numbers"] = integer_array(among.tolist())
        only = "" if among is None else "AND number = ANY(%(numbers)s::integer[])"
        [(numbers,)] = run(self._database, _SCAN.format(only=only), parameters)
        return snapshot.each_once(numbers, count)


def _from_graph(database: Connection, snapshot: Snapshot, vector: HalfVector, count: int, passing: int) -> list[int]:
    """Returns nothing if the walk would have to go too deep."""
    # The graph knows no filters, so it is asked for more, and the filters are applied to what it gives.
    reach = count + SPARE_ENTRIES
    if snapshot.allowed is not None:
        reach = _rounded_up(2 * reach * snapshot.entry_count / passing)
    while reach <= DEEPEST_WALK:
        numbers = snapshot.each_once(filter(snapshot.allows, _walk(database, snapshot, vector, reach)), count)
        if len(numbers) == count:
            return numbers
        reach *= 4
    return []


def _rounded_up(reach: float) -> int:
    """Rounds to a power of two, since each reach is a prepared statement of its own."""
    return 2 ** math.ceil(math.log2(reach))


def _walk(database: Connection, snapshot: Snapshot, vector: HalfVector, depth: int) -> list[int]:
    rows = graph_rows(snapshot.workspace_id, snapshot.model_id)
    statement = _WALK.format(rows=rows, dimensions=snapshot.graph_dimensions, depth=depth)
    breadth = max(BREADTH if snapshot.entry_count <= WIDER_ABOVE else WIDER_BREADTH, min(depth, PGVECTOR_MAX_BREADTH))
    return [number for (number,) in run(database, statement, {"vector": vector, "breadth": str(breadth)})]
