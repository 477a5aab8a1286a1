"""Every memory that holds another's text, or something made from it."""

from collections.abc import Callable, Set
from uuid import UUID

from django.db.models import QuerySet

from memories.models import Memory
from memories.models.review import Kind, Origin, ReviewItem

Ids = Set[UUID]


def versions_of(memory: Memory) -> Ids:
    """Its history from both ends, but not the other notes that a proposed merge joined it with."""
    same = _reach({memory.id}, lambda ids: _same_words(memory.workspace_id, ids))
    later = _reach(same, _successors)
    merges = Origin.objects.filter(memory__in=later - same, relation=Origin.Relation.MERGE)
    fellow_members = _ids(merges, "source")
    return _reach(same, _predecessors) | _reach(later, lambda ids: _predecessors(ids) - fellow_members)


def copies_of(workspace_id: int, versions: Ids) -> Ids:
    """The facts, digests and merges made from them, with the later versions of those."""
    return _reach(versions, lambda ids: _derived(ids) | _successors(ids) | _same_words(workspace_id, ids)) - versions


def quoting(ids: Ids) -> Ids:
    """Other memories that are known to hold some of the same words: sources, and overlaps that were never merged."""
    overlaps = ReviewItem.objects.filter(kind=Kind.OVERLAP).exclude(other=None)
    sources = _ids(Origin.objects.filter(memory__in=ids), "source")
    return (
        sources | _ids(overlaps.filter(memory__in=ids), "other") | _ids(overlaps.filter(other__in=ids), "memory")
    ) - ids


def _reach(start: Ids, step: Callable[[Ids], Ids]) -> Ids:
    reached, edge = set(start), start
    while edge := step(edge) - reached:
        reached |= edge
    return reached


def _successors(ids: Ids) -> Ids:
    return _ids(Memory.objects.filter(id__in=ids).exclude(replaced_by=None), "replaced_by")


def _predecessors(ids: Ids) -> Ids:
    return _ids(Memory.objects.filter(replaced_by__in=ids), "id")


def _derived(ids: Ids) -> Ids:
    return _ids(Origin.objects.filter(source__in=ids), "memory")


def _same_words(workspace_id: int, ids: Ids) -> Ids:
    digests = list(Memory.objects.filter(id__in=ids).values_list("digest", "wording_digest"))
    among = Memory.objects.filter(workspace=workspace_id)
    notes = among.filter(wording_digest__in=[wording for _, wording in digests if wording])
    return _ids(notes, "id") | _ids(among.filter(digest__in=[digest for digest, _ in digests]), "id")


def _ids(rows: QuerySet, field: str) -> Ids:
    return set(rows.values_list(field, flat=True))
