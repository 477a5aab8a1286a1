"""Comparing a note with its nearest current neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from memories.core.changes import Change
from memories.index.entries import Vectors, vector_of
from memories.index.facets import Filters
from memories.index.hit import Hit
from memories.index.lookup import Lookup
from memories.index.passages import opening_of
from memories.models import Memory
from memories.models.review import Kind, Reason, ReviewItem
from memories.review.findings import SIMILAR, Finding, Note, compare
from memories.review.queue import raise_item
from memories.types import Status
from orgs.models import Workspace

NEIGHBOURS = 5
QUERY_WORDS = 12


@dataclass(frozen=True, slots=True)
class Neighbour:
    memory_id: UUID
    saved_at: datetime
    cosine: float
    text: str
    is_whole: bool
    """Otherwise `text` is the nearest piece of a long note."""


def neighbours(workspace: Workspace, memory: Memory) -> list[Neighbour]:
    """Returns the nearest current notes, nearest first. Long ones are left out unless they are very alike."""
    return [near for near in _nearest(workspace, memory, Note(memory.text), {}) if near.is_whole]


def findings(workspace: Workspace, memory: Memory, vectors: Vectors) -> Iterator[tuple[Neighbour, Finding]]:
    note = Note(memory.text)
    for near in _nearest(workspace, memory, note, vectors):
        finding = compare(note, Note(near.text), near.cosine)
        if finding and (near.is_whole or finding.reason == Reason.CHANGE):
            yield near, finding


def raise_findings(
    change: Change, memory: Memory, vectors: Vectors, *, just_saved: bool = True
) -> tuple[ReviewItem, ...]:
    """Raises an item for the nearest finding of each kind. Confirming one looks for the next."""
    # The index still holds what this change has just retired.
    retired = {other.id for other in change.to_index.values() if other.status != Status.CURRENT}
    raised: dict[Kind, ReviewItem] = {}
    for near, finding in findings(change.workspace, memory, vectors):
        if finding.kind in raised or near.memory_id in retired:
            continue
        overtaken = not just_saved and near.saved_at > memory.saved_at and finding.reason != Reason.CHANGE
        newcomer, existing = (near.memory_id, memory.id) if overtaken else (memory.id, near.memory_id)
        if item := raise_item(change, finding.kind, finding.reason, newcomer, existing, cosine=near.cosine):
            raised[finding.kind] = item
    return tuple(raised.values())


def _nearest(workspace: Workspace, memory: Memory, note: Note, vectors: Vectors) -> list[Neighbour]:
    """Searches the note's scope by its first piece's meaning, its opening words and the old values that it names."""
    if memory.turn_count:
        return []
    opening, embedded = opening_of(memory)
    query = " ".join([*opening.split()[:QUERY_WORDS], *(change.phrase for change in note.changes)])
    lookup = Lookup(
        [workspace.id],
        query,
        filters=Filters(scopes=[memory.scope]),
        meaning=lambda model: vector_of(embedded, model, vectors),
    )
    found = lookup.halves(NEIGHBOURS).passages
    hits: dict[UUID, Hit] = {}
    for hit in sorted(found, key=lambda hit: (-hit.cosine, hit.digest)):
        if hit.turn is None and hit.memory_id != memory.id:
            hits.setdefault(hit.memory_id, hit)
    # A long note may be a megabyte, so it is read whole only if the piece that was found could be a repeat.
    alike = [
        key
        for key, hit in hits.items()
        if hit.truncated and (hit.cosine >= SIMILAR or note.sentences & Note(hit.text).sentences)
    ]
    whole = dict(Memory.objects.filter(id__in=alike).values_list("id", "text")) if alike else {}
    return [
        Neighbour(key, hit.saved_at, hit.cosine, whole.get(key, hit.text), key in whole or not hit.truncated)
        for key, hit in hits.items()
    ]
