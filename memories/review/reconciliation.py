"""Settling review items automatically, in a workspace whose admin has asked for it."""

from collections.abc import Sequence
from uuid import UUID

from memories.core.changes import Change, changing
from memories.core.history import succeed
from memories.core.protection import PINNED
from memories.core.saved import Saved
from memories.core.versions import count_conflict, merge_overlap
from memories.index.entries import Vectors
from memories.models import Memory
from memories.models.review import Kind, Outcome, Reason, ReviewItem, ReviewSetting
from memories.review.queue import open_items, raise_item
from memories.types import Status
from orgs.access import Actor, Right, require
from orgs.models import Workspace


def reconciles_automatically(workspace: Workspace) -> bool:
    return ReviewSetting.objects.filter(workspace=workspace, reconcile_automatically=True).exists()


def read_reconciling(actor: Actor, workspace: Workspace) -> bool:
    require(actor, workspace, Right.SEE_SETTINGS)
    return reconciles_automatically(workspace)


def set_reconciling(actor: Actor, workspace: Workspace, automatically: bool) -> None:
    require(actor, workspace, Right.MANAGE)
    with changing(actor, workspace, "review.setting_changed") as change:
        if reconciles_automatically(workspace) != automatically:
            ReviewSetting(workspace=workspace, reconcile_automatically=automatically).save()
            change.details["reconcile_automatically"] = automatically


def reconcile(actor: Actor, workspace: Workspace, raised: Sequence[ReviewItem], vectors: Vectors) -> Saved | None:
    """Merges a new note with the one that it overlaps. The merge is its own audit entry, so it can be undone alone."""
    # A merge would take the newcomer out of search, and the question of its conflict out of the queue.
    if any(item.kind == Kind.CONFLICT for item in raised):
        return None
    item = next((item for item in raised if item.kind == Kind.OVERLAP), None)
    if item is None or item.other_id is None or not reconciles_automatically(workspace):
        return None
    with changing(actor, workspace, "memory.merged_automatically", vectors) as change:
        new, old = change.get(item.memory_id), change.get(item.other_id)
        if _named_apart(new, old):
            return None
        if new.protected or old.protected:
            return _hold_back(change, new, old)
        change.settle(item, Outcome.CONFIRMED)
        merged = merge_overlap(change, new, old)
    return Saved(merged, created=True, remark="It overlapped {other}, so this one replaces both.", other_id=old.id)


def nominate(actor: Actor, workspace: Workspace, newcomer_id: UUID, other_id: UUID) -> ReviewItem | None:
    """Raises a conflict that the language model sees, unless the pair was raised before or is no longer current."""
    require(actor, workspace, Right.SAVE)
    with changing(actor, workspace, "review.raised") as change:
        current = Memory.objects.current_in(workspace)
        scopes = list(current.filter(id__in=[newcomer_id, other_id]).values_list("scope", flat=True))
        if len(scopes) < 2 or scopes[0] != scopes[1]:
            return None
        return raise_item(change, Kind.CONFLICT, Reason.NOMINATED, newcomer_id, other_id)


def settle_for_newer(actor: Actor, workspace: Workspace, item_id: UUID) -> Saved | None:
    """Settles a conflict that the language model has confirmed. Returns None where that is left to a person."""
    require(actor, workspace, Right.SAVE)
    with changing(actor, workspace, "memory.replaced_automatically") as change:
        conflicts = open_items(workspace).filter(kind=Kind.CONFLICT, memory__status=Status.CURRENT)
        item = conflicts.exclude(reason__in=[Reason.REVIEW_FIRST, Reason.EDIT]).filter(id=item_id).first()
        if item is None or item.other_id is None or not reconciles_automatically(workspace):
            return None
        new, old = change.get(item.memory_id), change.get(item.other_id)
        older, newer = sorted([old, new], key=lambda memory: memory.saved_at)
        if _named_apart(new, old):
            return None
        if older.protected:
            return _hold_back(change, new, old)
        change.settle(item, Outcome.CONFIRMED)
        succeed(change, older, newer)
        count_conflict(change, newer, older)
    return Saved(newer, created=True, remark="It conflicted with {other}, which it replaces.", other_id=older.id)


def _named_apart(new: Memory, old: Memory) -> bool:
    """Whether a key or two titles mark these as separate things, which only a person may join."""
    return bool(new.key or old.key) or len({new.title, old.title} - {""}) == 2


def _hold_back(change: Change, new: Memory, old: Memory) -> Saved | None:
    """Makes the newcomer pending, so that the protected memory stands until a person decides."""
    # A memory that has replaced another must stay current, or neither could be found.
    if not old.protected or new.pinned or new.approved_at or new.predecessors.exists():
        return None
    change.action = "memory.held_back"
    change.update(new, status=Status.PENDING.value)
    why = f"It would change {{other}}, which is {PINNED if old.pinned else 'protected.'}"
    remark = f"{why} This one is pending, so it is not searchable until a person confirms it."
    return Saved(new, created=True, remark=remark, other_id=old.id)
