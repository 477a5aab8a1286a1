"""Finds the memories that hold another's text, or something made from it."""

from collections.abc import Callable, Iterable, Sequence, Set
from uuid import UUID

from django.db import connection
from django.db.models import Q, QuerySet

from memories.models import Memory
from memories.models.review import Kind, Origin, ReviewItem
from orgs.models import Workspace

Ids = Set[UUID]

_HISTORY = """
    WITH RECURSIVE reached AS (
        SELECT id, replaced_by_id FROM memories_memory WHERE id = ANY(%s::uuid[])
        UNION
        SELECT next.id, next.replaced_by_id FROM reached JOIN memories_memory AS next ON {}
        WHERE next.id <> ALL(%s::uuid[])
    ) SELECT id FROM reached"""


def versions_of(workspace: Workspace, ids: Ids) -> Ids:
    """Returns their histories from both ends, without the other notes that a proposed merge joined them with."""
    same = _closure(ids, lambda found: _repeats(workspace, found))
    later = _with_later(same)
    merges = Origin.objects.filter(memory__in=later - same, relation=Origin.Relation.MERGE)
    fellow_members = _ids(merges, "source")
    return _with_earlier(same) | _with_earlier(later, apart_from=fellow_members)


def derived_from(workspace: Workspace, ids: Ids, apart_from: Ids) -> Ids:
    """Returns the facts, digests and merges made from them, with the later versions of those."""

    def next_to(found: Ids) -> Ids:
        made = _ids(Origin.objects.filter(source__in=found), "memory")
        return (made | _with_later(found, apart_from) | _repeats(workspace, found)) - apart_from

    return _closure(ids, next_to) - ids


def paired_with(ids: Ids, kinds: Sequence[Kind]) -> Ids:
    """Returns the memories that a review item of these kinds, open or settled, pairs with one of them."""
    pairs = ReviewItem.objects.filter(kind__in=kinds).exclude(other=None)
    return (_ids(pairs.filter(memory__in=ids), "other") | _ids(pairs.filter(other__in=ids), "memory")) - ids


def sources_of(ids: Ids) -> Ids:
    return _ids(Origin.objects.filter(memory__in=ids), "source") - ids


def with_same_words(workspaces: Iterable[Workspace], ids: Ids) -> QuerySet[Memory]:
    """Returns the memories in those workspaces with the words and scope of one of them, whatever their title or key."""
    digests = list(Memory.objects.filter(id__in=ids).values_list("digest", "wording_digest"))
    same = Q(digest__in=[digest for digest, _ in digests])
    same |= Q(wording_digest__in=[wording for _, wording in digests if wording])
    return Memory.objects.filter(same, workspace__in=workspaces)


def _closure(start: Ids, next_to: Callable[[Ids], Ids]) -> Ids:
    reached, edge = set(start), start
    while edge := next_to(edge) - reached:
        reached |= edge
    return reached


def _with_later(ids: Ids, apart_from: Ids = frozenset()) -> Ids:
    return _follow(_HISTORY.format("next.id = reached.replaced_by_id"), ids, apart_from)


def _with_earlier(ids: Ids, apart_from: Ids = frozenset()) -> Ids:
    return _follow(_HISTORY.format("next.replaced_by_id = reached.id"), ids, apart_from)


def _follow(statement: str, ids: Ids, apart_from: Ids) -> Ids:
    with connection.cursor() as cursor:
        cursor.execute(statement, [list(ids), list(apart_from)])
        return {memory_id for (memory_id,) in cursor}


def _repeats(workspace: Workspace, ids: Ids) -> Ids:
    """Returns the memories that saving would take for one of them: the same words, title and key."""
    found = list(with_same_words([workspace], ids).defer("text", "metadata"))
    wanted = {_identity(memory) for memory in found if memory.id in ids}
    return {memory.id for memory in found if _identity(memory) in wanted}


def _identity(memory: Memory) -> tuple[object, ...]:
    words = (memory.digest, memory.author_id) if memory.turn_count else memory.wording_digest
    return words, memory.title, memory.key


def _ids(rows: QuerySet, field: str) -> Ids:
    return set(rows.values_list(field, flat=True))
