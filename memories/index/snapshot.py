"""The part of each workspace's word index that one query needs, read in one statement."""

from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from django.db.models.functions import Coalesce
from numpy.typing import NDArray

from memories.index.connection import Connection, run
from memories.index.facets import PIECE_TERM, SAVED_PREFIX, Filters, Span, microseconds
from memories.index.postings import VALUED_POSTING, unpack_postings
from memories.index.postings_cache import cached_postings, keep_postings
from memories.index.version import FORMAT
from memories.models import Entry, Memory

Mask = NDArray[np.bool_]

# One statement, so that the totals and the postings come from one snapshot. The subqueries hide the arrays' sizes
# from the planner, which would otherwise plan it anew for every search.
_READ = """
    SELECT workspace_id, first_number, next_number, entry_count, total_length, model_id, graph_dimensions, format,
    foreign_count, CASE WHEN spare_filled_to > 0 THEN spare_model_id END, ARRAY(
        SELECT (
            SELECT coalesce(string_agg(postings, ''), '') FROM memories_postingblock
            WHERE workspace_id = state.workspace_id AND term = wanted.term COLLATE "C"
        ) FROM unnest((SELECT %s::text[])) WITH ORDINALITY AS wanted (term, place) ORDER BY place
    ), {saved}
    FROM memories_indexstate AS state WHERE workspace_id = ANY((SELECT %s::bigint[])::bigint[]) AND entry_count > 0
"""
_UNDATED = _READ.format(saved="''::bytea")
_DATED = _READ.format(
    saved="""(
        SELECT coalesce(string_agg(postings, ''), '') FROM memories_postingblock
        WHERE workspace_id = state.workspace_id AND term BETWEEN (SELECT %s::text) AND (SELECT %s::text)
    )"""
)
_ENTRIES_OF = (
    "SELECT number FROM memories_entry WHERE memory_id = ANY(%b::uuid[]) AND workspace_id + 0 = %s AND number < %s"
)


@dataclass(frozen=True, slots=True)
class Snapshot:
    """An entry's place in each array is its number less `numbers.start`."""

    workspace_id: int
    numbers: range
    entry_count: int
    total_length: int
    model_id: int
    graph_dimensions: int
    postings: Mapping[str, NDArray[np.void]]
    saved: NDArray[np.void]
    """The number and time of each entry that was saved in the years asked for."""
    pieces: NDArray[np.void]
    """The postings of PIECE_TERM, sorted by number."""
    allowed: Mask | None = None
    """The entries that pass the filters. None if all do."""
    foreign_count: int = 0
    """The entries that are plainly not English."""
    next_model_id: int | None = None
    """The model that the index is being filled for."""

    def places(self, postings: NDArray[np.void]) -> NDArray[np.intp]:
        return postings["number"].astype(np.intp) - self.numbers.start

    def mask(self, lists: Iterable[NDArray[np.void]]) -> Mask:
        marked = np.zeros(len(self.numbers), dtype=bool)
        for postings in lists:
            marked[self.places(postings)] = True
        return marked

    def holding(self, any_of: Iterable[str]) -> Mask:
        return self.mask(self.postings[term] for term in any_of)

    def holds_together(self, terms: Iterable[str]) -> bool:
        return bool(np.logical_and.reduce([self.holding([term]) for term in terms]).any())

    def saved_in(self, spans: Iterable[Span]) -> Mask:
        return self.mask(self.saved[span.holds(self.saved["value"])] for span in spans)

    def passing(self, wanted: Mask) -> Mask:
        return wanted if self.allowed is None else wanted & self.allowed

    def allows(self, number: int) -> bool:
        return self.allowed is None or (number in self.numbers and self.allowed.item(number - self.numbers.start))

    def each_once(self, numbers: Iterable[int], most: int | None = None) -> list[int]:
        """Returns the first `most` of the numbers, leaving out every piece of a note or turn but its first."""
        listed = list(numbers)
        if not len(self.pieces):
            return listed[:most]
        places = self.pieces["number"].searchsorted(np.array(listed, dtype=np.uint32))
        first: dict[int, int] = {}
        for number, (piece, whole) in zip(listed, self.pieces.take(places, mode="clip").tolist(), strict=True):
            first.setdefault(whole if piece == number else -number, number)
        return list(first.values())[:most]


def holders_of(term: str, snapshots: Iterable[Snapshot]) -> int:
    return sum(len(snapshot.postings[term]) for snapshot in snapshots)


def read_snapshots(
    database: Connection, workspace_ids: Sequence[int], terms: Iterable[str], filters: Filters, dated: Sequence[Span]
) -> list[Snapshot]:
    """Reads the postings of the terms, and the times of the entries that may lie in the spans. Skips empty indexes."""
    wanted = [*terms, PIECE_TERM, *(term for any_of in filters.terms for term in any_of)]
    years = [year for span in [*dated, filters.saved] if span for year in span.years]
    between = [f"{SAVED_PREFIX}{year:04}" for year in (min(years), max(years))] if years else []
    snapshots = []
    for row, packed in _read_indexes(database, workspace_ids, wanted, between):
        workspace_id, first, end, entry_count, total_length, model, dimensions, built_as, *rest = row
        foreign_count, next_model, saved = rest
        postings = {term: unpack_postings(term, packed[term]) for term in wanted}
        numbers, times = range(first, end), unpack_postings(SAVED_PREFIX, saved)
        required = [[postings[term] for term in any_of] for any_of in filters.terms]
        if built_as != FORMAT and (required or years):
            times = _passing_by_rows(workspace_id, numbers, filters)
            required = [[times]]
        pieces = postings[PIECE_TERM][np.argsort(postings[PIECE_TERM]["number"], kind="stable")]
        snapshot = Snapshot(
            workspace_id, numbers, entry_count, total_length, model, dimensions, postings, times, pieces
        )
        allowed = _allowed(snapshot, required, filters)
        if filters.without:
            left_out = np.array(run(database, _ENTRIES_OF, [list(filters.without), workspace_id, end]), dtype=np.intp)
            allowed = np.ones(len(numbers), dtype=bool) if allowed is None else allowed
            allowed[left_out.ravel() - first] = False
        snapshots.append(replace(snapshot, allowed=allowed, foreign_count=foreign_count, next_model_id=next_model))
    return snapshots


def _read_indexes(
    database: Connection, workspace_ids: Sequence[int], wanted: list[str], between: list[str]
) -> list[tuple[list[Any], Mapping[str, bytes]]]:
    """Returns each index's row and packed postings. Only the terms that this process lacks are asked for."""
    cached = {key: cached_postings(key) for key in workspace_ids}
    asked = [term for term in wanted if not all(term in each.packed for each in cached.values())]
    statement = _DATED if between else _UNDATED
    rows = run(database, statement, [asked, *between, list(workspace_ids)])
    if asked != wanted and any(row[1:4] != cached[row[0]].version for row in rows):
        rows = run(database, statement, [asked := wanted, *between, list(workspace_ids)])
    indexes: list[tuple[list[Any], Mapping[str, bytes]]] = []
    for *row, lists, saved in rows:
        packed = dict(zip(asked, lists, strict=True))
        keep_postings(row[0], (row[1], row[2], row[3]), packed)
        indexes.append(([*row, saved], ChainMap(packed, cached[row[0]].packed)))
    return indexes


def _allowed(snapshot: Snapshot, required: list[list[NDArray[np.void]]], filters: Filters) -> Mask | None:
    masks = [*map(snapshot.mask, required), *([snapshot.saved_in([filters.saved])] if filters.saved else [])]
    if not masks:
        return None
    allowed: Mask = np.logical_and.reduce(masks)
    return None if np.count_nonzero(allowed) == snapshot.entry_count else allowed


def _passing_by_rows(workspace_id: int, numbers: range, filters: Filters) -> NDArray[np.void]:
    """Reads the passing entries and their times from the rows, since an outdated index lacks those terms."""
    memories = Memory.objects.current_in(workspace_id)
    if filters.tags:
        memories = memories.tagged(filters.tags)
    by_column = {"type__in": filters.types, "scope__in": filters.scopes}
    memories = memories.filter(**{lookup: values for lookup, values in by_column.items() if values})
    entries = Entry.objects.filter(
        workspace_id=workspace_id, number__gte=numbers.start, number__lt=numbers.stop, memory__in=memories
    )
    rows = entries.values_list("number", Coalesce("saved_at", "memory__saved_at"))
    return np.array([(number, microseconds(saved_at)) for number, saved_at in rows], dtype=VALUED_POSTING)
