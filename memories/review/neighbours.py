"""Comparing a note with its nearest current neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from memories.core.changes import Change
from memories.index.embedding import Embedder
from memories.index.entries import Vectors, vector_of
from memories.index.facets import Filters
from memories.index.hit import Hit
from memories.index.languages import ENGLISH
from memories.index.lookup import Lookup
from memories.index.passages import opening_of
from memories.models import Memory
from memories.models.review import Kind, Reason, ReviewItem
from memories.review.findings import SIMILAR, Finding, Pair
from memories.review.notes import Note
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
    pair: Pair


def neighbours(workspace: Workspace, memory: Memory) -> list[Neighbour]:
    """Returns the nearest current notes, nearest first. Long ones are left out unless they are very alike."""
    return [near for near in _nearest(workspace, memory, {}) if near.is_whole]


def findings(workspace: Workspace, memory: Memory, vectors: Vectors) -> Iterator[tuple[Neighbour, Finding]]:
    for near in _nearest(workspace, memory, vectors):
        finding = near.pair.finding()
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


def _nearest(workspace: Workspace, memory: Memory, vectors: Vectors) -> list[Neighbour]:
    """Searches the note's scope by its first piece's meaning, its opening words and the old values that it names."""
    if memory.turn_count:
        return []
    note = Note(memory.text)
    opening, embedded = opening_of(memory)
    old_values = (change.phrase for change in note.read_in(note.language).changes)
    lookup = Lookup(
        [workspace.id],
        " ".join([*opening.split()[:QUERY_WORDS], *old_values]),
        filters=Filters(scopes=[memory.scope]),
        meaning=lambda model: vector_of(embedded, model, vectors),
    )
    found, model = lookup.halves(NEIGHBOURS).passages, lookup.embedder
    hits: dict[UUID, Hit] = {}
    for hit in sorted(found, key=lambda hit: (-hit.cosine, hit.digest)):
        if hit.turn is None and hit.memory_id != memory.id:
            hits.setdefault(hit.memory_id, hit)
    # A long note may be a megabyte, so it is read whole only if the piece that was found could be a repeat.
    alike = [key for key, hit in hits.items() if hit.truncated and _may_repeat(Note(opening), note, hit, model)]
    whole = dict(Memory.objects.filter(id__in=alike).values_list("id", "text")) if alike else {}
    nearest = []
    for key, hit in hits.items():
        text, is_whole = whole.get(key, hit.text), key in whole or not hit.truncated
        other = Note(text, is_english=note.language == ENGLISH and not hit.foreign)
        pair = Pair(note, other, hit.cosine, model)
        nearest.append(Neighbour(key, hit.saved_at, hit.cosine, text, is_whole, pair))
    return sorted(nearest, key=lambda near: -near.pair.likeness)


def _may_repeat(opening: Note, note: Note, hit: Hit, model: Embedder | None) -> bool:
    piece = Note(hit.text)
    return Pair(opening, piece, hit.cosine, model).likeness >= SIMILAR or bool(note.sentences & piece.sentences)
