"""The vectors of recently searched workspaces, held in this process.

Each search checks the copy against its own snapshot, so a copy is never used while it is out of date.
"""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import simsimd
from django.conf import settings
from django.db import connection
from numpy.typing import NDArray

from memories.index.connection import PACKED_VECTORS, Connection, HalfFloats, run, unpack_vectors
from memories.index.embedding import Vector
from memories.index.snapshot import Mask, Snapshot

Rows = NDArray[np.intp]

# A search loads at most this many vectors, which costs about as much as the database's own scan.
LOADED_AT_ONCE = 2000
SPARE_ROOM = 1.1
SAMPLED = 23
# A copy in use is not dropped for another, or too many workspaces would only ever be loading.
IN_USE_SECONDS = 60
# After a failover that lost writes, entry numbers are given out again, and no snapshot would show it.
KEPT_SECONDS = 3600

_VECTORS = f"""
    SELECT {PACKED_VECTORS} FROM (
        SELECT number, vector FROM memories_embedding
        WHERE workspace_id = %s AND model_id = %s AND number >= %s AND number < %s ORDER BY number LIMIT %s
    ) AS next
"""
_NUMBERS = """
    SELECT coalesce(string_agg(int4send(number), ''), '') FROM memories_embedding
    WHERE workspace_id = %s AND model_id = %s AND number < %s
"""


@dataclass(frozen=True, slots=True)
class CachedVectors:
    """Rows are only appended, in the order of their entries' numbers, so a reader needs no lock."""

    numbers: NDArray[np.int32]
    values: HalfFloats
    signs: NDArray[np.uint64]
    """One bit for each dimension: whether it is above the centre. An entry is a column, which NumPy compares faster."""
    centre: Vector | None = None
    size: int = 0
    loaded_to: int = 0
    removed: int = 0
    """How many entries the index had lost when `live` was read."""
    live: Mask | None = None
    """By row. None while no row's entry is gone."""

    def passing(self, snapshot: Snapshot) -> Rows | None:
        """Returns the rows whose entries exist and pass the filters, or None for all."""
        if snapshot.allowed is None:
            return None if self.live is None else np.flatnonzero(self.live[: self.size])
        places = self.numbers[: self.size] - snapshot.numbers.start
        allowed = snapshot.allowed.take(places, mode="clip") & (places < len(snapshot.allowed))
        return np.flatnonzero(allowed if self.live is None else allowed & self.live[: self.size])

    def of(self, numbers: Sequence[int]) -> tuple[NDArray[np.int32], HalfFloats]:
        """Returns those of the entries that have a vector, and their vectors."""
        wanted, held = np.array(numbers, dtype=np.int32), self.numbers[: self.size]
        rows = held.searchsorted(wanted).clip(max=self.size - 1)
        rows = rows[held[rows] == wanted]
        return held[rows], self.values[rows]

    def estimates(self, vector: HalfFloats, rows: Rows | None) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """Returns the rows' entries and their cosines, which some processors work out to three decimals only."""
        numbers, values = self.numbers[: self.size], self.values[: self.size]
        if rows is None:
            return numbers, _products(vector, values)
        # Copying a row costs more than multiplying it.
        if len(rows) * 3 > self.size:
            return numbers[rows], _products(vector, values)[rows]
        return numbers[rows], _products(vector, values.take(rows, axis=0))

    def likeliest(self, vector: HalfFloats, rows: Rows | None, count: int) -> Rows:
        """Returns about `count` of the rows: those whose signs agree most with the vector's."""
        assert self.centre is not None
        distances, differing = np.zeros(self.size, np.uint16), np.empty(self.size, np.uint64)
        for word, words in zip(_packed(vector > self.centre), self.signs[:, : self.size], strict=True):
            distances += np.bitwise_count(np.bitwise_xor(words, word, out=differing))
        if rows is not None:
            distances = distances[rows]
        # A sample gives the cut, to save sorting them all.
        sample = distances[::SAMPLED]
        place = min(count // SAMPLED, len(sample) - 1)
        likely = np.flatnonzero(distances <= np.partition(sample, place)[place])
        return likely if rows is None else rows[likely]


def _packed(bits: Mask) -> NDArray[np.uint64]:
    """Packs the last axis into words of 64 bits."""
    filling = np.zeros((*bits.shape[:-1], -bits.shape[-1] % 64), dtype=bool)
    return np.packbits(np.concatenate([bits, filling], axis=-1), axis=-1).view(np.uint64)


def _products(vector: HalfFloats, rows: HalfFloats) -> NDArray[np.float64]:
    return np.asarray(simsimd.dot(vector, rows)).ravel() if len(rows) else np.empty(0)


@dataclass(slots=True)
class _Slot:
    vectors: CachedVectors
    bytes: int
    made_at: float
    used_at: float
    loading: threading.Lock = field(default_factory=threading.Lock)


_slots: dict[tuple[int, int], _Slot] = {}
_making_room = threading.Lock()


def cached_vectors(database: Connection, snapshot: Snapshot, dimensions: int) -> CachedVectors | None:
    """Returns the workspace's vectors if the copy is complete, after loading some more of them if it was not."""
    key, now = (snapshot.workspace_id, snapshot.model_id), time.monotonic()
    slot = _slots.get(key)
    if slot and now < slot.made_at + KEPT_SECONDS:
        slot.used_at = now
        if _is_complete(vectors := slot.vectors, snapshot):
            return vectors
    else:
        slot = None
    # A transaction sees its own entries, whose numbers others get if it is rolled back.
    if connection.in_atomic_block or not (slot := slot or _new_slot(key, snapshot, dimensions, now)):
        return None
    if not slot.loading.acquire(blocking=False):
        return None
    try:
        if not (loaded := _with_more(database, slot.vectors, snapshot)):
            _slots.pop(key, None)
            return None
        slot.vectors = loaded
        return loaded if _is_complete(loaded, snapshot) else None
    finally:
        slot.loading.release()


def _removed_from(snapshot: Snapshot) -> int:
    return snapshot.numbers.stop - snapshot.entry_count


def _is_complete(vectors: CachedVectors, snapshot: Snapshot) -> bool:
    return vectors.loaded_to >= snapshot.numbers.stop and vectors.removed == _removed_from(snapshot)


def _new_slot(key: tuple[int, int], snapshot: Snapshot, dimensions: int, now: float) -> _Slot | None:
    rows, sign_words = int(snapshot.entry_count * SPARE_ROOM) + 100, (dimensions + 63) // 64
    needed = rows * (2 * dimensions + 8 * sign_words + 5)
    room = settings.KORIUM_VECTOR_CACHE_MB * 1000**2 - needed
    with _making_room:
        _slots.pop(key, None)
        others = sorted(_slots.copy().items(), key=lambda item: -item[1].used_at)
        if sum(slot.bytes for _, slot in others if now < slot.used_at + IN_USE_SECONDS) > room:
            return None
        for other, slot in others:
            if (room := room - slot.bytes) < 0:
                _slots.pop(other, None)
        empty = CachedVectors(
            np.empty(rows, np.int32),
            np.empty((rows, dimensions), np.float16),
            np.empty((sign_words, rows), np.uint64),
            removed=_removed_from(snapshot),
        )
        slot = _slots[key] = _Slot(empty, needed, now, now)
        return slot


def _with_more(database: Connection, held: CachedVectors, snapshot: Snapshot) -> CachedVectors | None:
    """Appends the next vectors, and after the last notes which entries are gone. None if a new copy is needed."""
    if held.loaded_to < (end := snapshot.numbers.stop):
        wanted = [snapshot.workspace_id, snapshot.model_id, held.loaded_to, end, LOADED_AT_ONCE]
        numbers, values = unpack_vectors(*run(database, _VECTORS, wanted)[0])
        if held.size + len(numbers) > len(held.numbers):
            return None
        if len(numbers):
            held = _appended(held, numbers, values)
        held = replace(held, loaded_to=end if len(numbers) < LOADED_AT_ONCE else numbers.item(-1) + 1)
    if held.loaded_to >= end and held.removed != _removed_from(snapshot):
        [(existing,)] = run(database, _NUMBERS, [snapshot.workspace_id, snapshot.model_id, held.loaded_to])
        live = np.ones(len(held.numbers), dtype=bool)
        live[: held.size] = np.isin(held.numbers[: held.size], np.frombuffer(existing, ">i4").astype(np.int32))
        # A model that serves again may have gained vectors for old entries meanwhile.
        if np.count_nonzero(live[: held.size]) < len(existing) // 4:
            return None
        held = replace(held, live=live, removed=_removed_from(snapshot))
    return held


def _appended(held: CachedVectors, numbers: NDArray[np.int32], values: HalfFloats) -> CachedVectors:
    vectors, rows = values.astype(np.float32), slice(held.size, held.size + len(numbers))
    centre = vectors.mean(axis=0) if held.centre is None else held.centre
    held.numbers[rows], held.values[rows], held.signs[:, rows] = numbers, values, _packed(vectors > centre).T
    return replace(held, centre=centre, size=rows.stop)
