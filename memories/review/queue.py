"""The review queue: raising items, and reading those that still wait."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from uuid import UUID

from django.db.models import Count, F, Max, Q, QuerySet, Window
from django.db.models.functions import Coalesce, Left, RowNumber
from pydantic import Field

from memories.core.changes import Change
from memories.core.history import latest_version
from memories.core.repeats import current_twin
from memories.models import Memory
from memories.models.review import Kind, Outcome, Reason, ReviewItem
from memories.types import Status
from orgs.access import Actor, Right, require
from orgs.http.paging import Page, PageQuery, paginate
from orgs.models import Workspace

MOST_COUNTED = 100
GROUPS_A_PAGE = 15
ITEMS_A_GROUP = 6
# A page reads this much of each text. Only a shorter one can be edited there.
OPENING_CHARACTERS = 20_000

_REPLACEMENTS = (Reason.EDIT, Reason.REVIEW_FIRST, Reason.PINNED, Reason.PROTECTED)
_RECALLS = Coalesce("memory__usage__recall_count", 0) + Coalesce("other__usage__recall_count", 0)
_MOST_RETRIEVED_FIRST = ("-recalls", "-created_at", "-id")


class QueueQuery(PageQuery):
    kind: Kind | None = Field(None, description="Only items of this kind.")


@dataclass(frozen=True, slots=True)
class Group:
    items: Sequence[ReviewItem]
    more: int
    """How many more of its items come up as these are settled."""


def open_items(workspace: Workspace | int) -> QuerySet[ReviewItem]:
    """Returns the items that wait. One is hidden while a memory that it is about is out of search."""
    both_current = Q(memory__status=Status.CURRENT) & (Q(other=None) | Q(other__status=Status.CURRENT))
    returned = Q(reason=Reason.RETURNED, memory__status=Status.REPLACED, other__status=Status.CURRENT)
    waiting = Q(memory__status=Status.PENDING) | both_current | returned
    return ReviewItem.objects.filter(waiting, workspace=workspace, outcome=Outcome.OPEN)


def existing_of(item: ReviewItem) -> Memory | None:
    """Returns the current memory that the item's newcomer is weighed against, if there is one."""
    if item.other and item.other.status == Status.CURRENT:
        return item.other
    if item.memory.status != Status.PENDING:
        return None
    # The key, or the memory that this one was to replace, may have gained a new version while it waited.
    if item.memory.key and (holder := current_twin(item.memory)):
        return holder
    if item.other and item.other.replaced_by_id and item.reason in _REPLACEMENTS:
        latest = latest_version(item.other)
        return latest if latest.status == Status.CURRENT else None
    return None


def about(*memories: Memory) -> Q:
    return Q(memory__in=memories) | Q(other__in=memories)


def items_of_pair(memory: Memory, other: Memory) -> QuerySet[ReviewItem]:
    return ReviewItem.objects.filter(Q(memory=memory, other=other) | Q(memory=other, other=memory))


def raise_item(
    change: Change,
    kind: Kind,
    reason: Reason,
    memory_id: UUID,
    other_id: UUID | None = None,
    *,
    cosine: float | None = None,
    group: UUID | None = None,
    link_ids: Sequence[UUID] = (),
    again: bool = False,
) -> ReviewItem | None:
    """Adds an item to the queue, or returns None if the pair was raised before.

    With `again`, only the very same question counts as raised before, and the new item supersedes the pair's open one.
    """
    pair = {memory_id, other_id}
    related = list(ReviewItem.objects.filter(Q(memory__in=pair) | Q(other__in=pair))) if other_id else []
    if earlier := [item for item in related if {item.memory_id, item.other_id} == pair]:
        if not again or any((item.memory_id, item.reason) == (memory_id, reason) for item in earlier):
            return None
        for item in earlier:
            if item.outcome == Outcome.OPEN:
                change.settle(item, Outcome.KEPT)
    groups = (item.group for item in related if item.other_id and item.outcome == Outcome.OPEN)
    item = ReviewItem(
        workspace=change.workspace,
        kind=kind,
        reason=reason,
        memory_id=memory_id,
        other_id=other_id,
        cosine=cosine,
        group=group or next(groups, other_id or memory_id),
        link_ids=list(link_ids),
    )
    change.raise_item(item)
    return item


def open_count(workspace: Workspace) -> int:
    """Counts the waiting items up to `MOST_COUNTED`, which keeps it cheap enough for every page."""
    return open_items(workspace)[:MOST_COUNTED].count()


def list_items(actor: Actor, workspace: Workspace, query: QueueQuery) -> Page[ReviewItem]:
    items = _readable(actor, workspace, query.kind).annotate(recalls=_RECALLS)
    return paginate(items, _MOST_RETRIEVED_FIRST, query.cursor, query.limit)


def count_by_kind(actor: Actor, workspace: Workspace) -> dict[str, int]:
    return dict(_readable(actor, workspace).values_list("kind").annotate(Count("id")))


def list_groups(actor: Actor, workspace: Workspace, kind: Kind | None, page: int) -> tuple[list[Group], bool]:
    """Returns a page of groups of related items, the most retrieved first, and whether another page follows.

    Each item has `memory_opening` and `other_opening` in place of its memories' texts, which may be a megabyte.
    """
    items = _readable(actor, workspace, kind)
    ranked = items.values("group").annotate(size=Count("id"), recalls=Max(_RECALLS), latest=Max("created_at"))
    start = (page - 1) * GROUPS_A_PAGE
    found = list(ranked.order_by("-recalls", "-latest", "group")[start : start + GROUPS_A_PAGE + 1])
    sizes = {row["group"]: row["size"] for row in found[:GROUPS_A_PAGE]}
    shown = (
        items.filter(group__in=sizes)
        .annotate(recalls=_RECALLS)
        .annotate(place=Window(RowNumber(), partition_by=F("group"), order_by=_MOST_RETRIEVED_FIRST))
        .filter(place__lte=ITEMS_A_GROUP)
        .select_related("memory__author", "other__author")
        .defer("memory__text", "other__text")
        .annotate(
            memory_opening=Left("memory__text", OPENING_CHARACTERS),
            other_opening=Left("other__text", OPENING_CHARACTERS),
        )
        .order_by("group", "place")
    )
    members = {group: list(rows) for group, rows in groupby(shown, key=lambda item: item.group)}
    groups = [Group(members[key], size - len(members[key])) for key, size in sizes.items() if key in members]
    return groups, len(found) > GROUPS_A_PAGE


def _readable(actor: Actor, workspace: Workspace, kind: Kind | None = None) -> QuerySet[ReviewItem]:
    require(actor, workspace, Right.READ)
    return open_items(workspace).filter(kind=kind) if kind else open_items(workspace)
