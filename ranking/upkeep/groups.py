"""Finds groups of related notes, in linear time and constant memory.

Comparing every pair would be quadratic. Instead a sample of seeds, different each day, is compared with every note.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import QuerySet, TextField, Value
from django.db.models.functions import MD5, Concat
from numpy.typing import NDArray

from memories.index.connection import packed_vector, unpack_vector
from memories.index.entries import entry_vector
from memories.models import Link, Memory

SEEDS = 1000
READ_AT_ONCE = 1000


@dataclass(frozen=True, slots=True)
class Grouping:
    min_cosine: float
    min_size: int
    max_size: int
    follows_links: bool = False


def groups_among(
    notes: QuerySet[Memory], grouping: Grouping, day: date, wanted: Callable[[Memory], bool] = lambda _: True
) -> list[list[UUID]]:
    """Returns, for each seed, the nearest notes of its scope. The tightest groups come first, and they may overlap."""
    shuffled = notes.order_by(MD5(Concat("digest", Value(day.isoformat()), output_field=TextField())))
    seed_ids = [note.id for note in islice(filter(wanted, shuffled.iterator(READ_AT_ONCE)), SEEDS)]
    openings = notes.filter(entries__start=0).annotate(vector=packed_vector(entry_vector("entries__")))
    embedded = openings.filter(vector__isnull=False)
    seeds = list(embedded.filter(id__in=seed_ids).order_by("digest"))
    if len(seeds) < grouping.min_size:
        return []
    seed_vectors = _vectors(seeds)
    seed_scopes = np.array([hash(seed.scope) for seed in seeds])
    linked_seeds = _linked_seeds(seeds) if grouping.follows_links else {}
    nearest: list[list[tuple[float, UUID]]] = [[] for _ in seeds]
    for batch in _batches(filter(wanted, embedded.order_by("-saved_at", "-id").iterator(READ_AT_ONCE))):
        cosines = seed_vectors @ _vectors(batch).T
        for column, note in enumerate(batch):
            for row in linked_seeds.get(note.id, ()):
                cosines[row, column] = 1
        cosines[seed_scopes[:, None] != np.array([hash(note.scope) for note in batch])] = -1
        for row, near in zip(cosines, nearest, strict=True):
            close = np.flatnonzero(row >= grouping.min_cosine)
            closest = close[np.argsort(-row[close], kind="stable")[: grouping.max_size]]
            near += [(float(row[column]), batch[column].id) for column in closest]
            near[:] = sorted(near, key=lambda pair: -pair[0])[: grouping.max_size]
    tightest = sorted(nearest, key=lambda near: -sum(cosine for cosine, _ in near))
    return [[memory_id for _, memory_id in near] for near in tightest if len(near) >= grouping.min_size]


def disjoint(groups: Iterable[list[UUID]]) -> Iterator[list[UUID]]:
    """Yields the largest groups first, skipping any that shares a note with an earlier one."""
    taken: set[UUID] = set()
    for group in sorted(groups, key=len, reverse=True):
        if taken.isdisjoint(group):
            taken.update(group)
            yield group


def _vectors(notes: Sequence[Any]) -> NDArray[np.float32]:
    return np.stack([unpack_vector(note.vector) for note in notes])


def _linked_seeds(seeds: Sequence[Memory]) -> dict[UUID, list[int]]:
    rows = {seed.id: row for row, seed in enumerate(seeds)}
    linked = defaultdict(list)
    for source, target in Link.objects.filter(source__in=rows).values_list("source", "target"):
        linked[target].append(rows[source])
    return linked


def _batches(notes: Iterator[Memory]) -> Iterator[list[Memory]]:
    while batch := list(islice(notes, READ_AT_ONCE)):
        yield batch
