"""Relating two stored memories: a link, a replacement or a conflict."""

from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from memories.core.changes import Change, changing
from memories.core.history import require_replaceable, require_same_scope, succeed
from memories.core.protection import PINNED
from memories.models import Memory
from memories.models.review import Kind, Outcome, Reason, ReviewItem
from memories.review.queue import about, items_of_pair, raise_item
from memories.types import Status
from orgs.access import Actor, Right, refuse_review_first, require, waits_for_review
from orgs.errors import Conflict, Forbidden, Invalid
from orgs.models import Workspace


def link_memories(actor: Actor, workspace: Workspace, memory_id: UUID, other_id: UUID) -> None:
    require(actor, workspace, Right.SAVE)
    refuse_review_first(actor)
    with changing(actor, workspace, "memory.linked") as change:
        change.link(*_two(change, memory_id, other_id))


def unlink_memories(actor: Actor, workspace: Workspace, memory_id: UUID, other_id: UUID) -> None:
    require(actor, workspace, Right.SAVE)
    refuse_review_first(actor)
    with changing(actor, workspace, "memory.unlinked") as change:
        pair = _two(change, memory_id, other_id)
        for memory in pair:
            change.require_alterable(memory)
        change.unlink(*pair)


def mark_replaced(actor: Actor, workspace: Workspace, old_id: UUID, new_id: UUID) -> str | None:
    """Replaces one memory with another that exists. Returns a notice if that waits for review instead."""
    require(actor, workspace, Right.SAVE)
    with changing(actor, workspace, "memory.replaced") as change:
        old, new = _two(change, old_id, new_id)
        pinned = not change.may_replace(old)
        if not pinned and not waits_for_review(actor):
            succeed(change, old, new)
            return None
        require_replaceable(old)
        require_same_scope(old, new)
        _require_current(new)
        change.action = "review.raised"
        raise_item(change, Kind.CONFLICT, Reason.PINNED if pinned else Reason.REVIEW_FIRST, new.id, old.id, again=True)
    if pinned and actor.agent:
        # Raised after the transaction, so that the review item is kept.
        raise Forbidden(f"{PINNED} The pair went to review.")
    if pinned:
        return "The memory is pinned, so the replacement waits in Review until an admin agrees."
    return "This token is marked “review first”, so the replacement waits for a person to confirm it."


def mark_conflict(actor: Actor, workspace: Workspace, memory_id: UUID, other_id: UUID) -> Memory:
    """Records a conflict and leaves both current. Returns the older one, whose trust it lowers."""
    require(actor, workspace, Right.SAVE)
    refuse_review_first(actor)
    with changing(actor, workspace, "memory.contradicted") as change:
        older, newer = _older_first(*_two(change, memory_id, other_id))
        require_same_scope(older, newer)
        _require_current(older, newer)
        items = items_of_pair(newer, older).filter(outcome__in=[Outcome.OPEN, Outcome.CONFLICT])
        item = items.first() or raise_item(change, Kind.CONFLICT, Reason.REPORTED, newer.id, older.id, again=True)
        item = item or items_of_pair(newer, older).latest("created_at")
        # An agent's word counts against the older memory, and leaves the question open for a person.
        judge_conflict(change, item, settle=actor.is_person)
    return older


def judge_conflict(change: Change, item: ReviewItem, *, settle: bool = True) -> None:
    assert item.other_id
    older, _ = _older_first(change.get(item.other_id), change.get(item.memory_id))
    change.update(older, conflict_at=older.conflict_at or timezone.now())
    if settle and item.outcome != Outcome.CONFLICT:
        change.settle(item, Outcome.CONFLICT)


def withdraw_conflict(actor: Actor, workspace: Workspace, memory_id: UUID) -> Memory:
    """Takes back every conflict that the memory is in, on either side."""
    require(actor, workspace, Right.CURATE)
    with changing(actor, workspace, "memory.conflict_withdrawn") as change:
        memory = change.get(memory_id)
        items = list(conflicts_of(memory))
        if not items and not memory.conflict_at:
            raise Conflict("No conflict is recorded for this memory.")
        for item in items:
            change.settle(item, Outcome.KEPT)
            lift_conflict(change, item)
        change.update(memory, conflict_at=None)
    return memory


def lift_conflict(change: Change, settled: ReviewItem) -> None:
    """Clears the conflict from the older memory of a pair, unless another newer claim still stands against it."""
    assert settled.other_id
    older, _ = _older_first(change.get(settled.other_id), change.get(settled.memory_id))
    others = conflicts_of(older).select_related("memory", "other") if older.conflict_at else []
    if not any(item.other and _older_first(item.other, item.memory)[0] == older for item in others):
        change.update(older, conflict_at=None)


def conflicts_of(memory: Memory) -> QuerySet[ReviewItem]:
    items = ReviewItem.objects.filter(about(memory))
    return items.filter(outcome=Outcome.CONFLICT) | items.filter(outcome=Outcome.OPEN, reason=Reason.REPORTED)


def _older_first(*pair: Memory) -> list[Memory]:
    return sorted(pair, key=lambda memory: memory.saved_at)


def _two(change: Change, memory_id: UUID, other_id: UUID) -> tuple[Memory, Memory]:
    memory, other = change.get(memory_id), change.get(other_id)
    if memory == other:
        raise Invalid.of("other_id", "Name two different memories.")
    return memory, other


def _require_current(*memories: Memory) -> None:
    for memory in memories:
        if memory.status != Status.CURRENT:
            raise Conflict(
                f"One of the two memories is {memory.status}, and this needs a current one.", memory_id=str(memory.id)
            )
