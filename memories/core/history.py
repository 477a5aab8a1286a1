"""Replacement. Each memory has one successor at most, and only a current one succeeds, so no history forks or loops."""

from django.utils import timezone

from memories.core.changes import Change
from memories.core.drafts import MAX_FILES, MAX_TAGS
from memories.models import Memory
from memories.types import Status
from orgs.access import may_change_pinned
from orgs.errors import Conflict, Forbidden

PINNED = "pinned: ask a person."


def require_replaceable(old: Memory) -> None:
    if old.status == Status.REPLACED and old.replaced_by_id:
        raise Conflict(
            f"Memory {old.id} was already replaced by {old.replaced_by_id}. Replace that one instead.",
            replaced_by=str(old.replaced_by_id),
        )
    if old.status not in (Status.CURRENT, Status.ARCHIVED):
        raise Conflict(f"Memory {old.id} is {old.status}, so there is nothing to replace.")


def out_of_reach(change: Change, old: Memory) -> bool:
    """Whether this is an agent, and the memory is pinned. Such a pair is for a person to review."""
    return old.pinned and not may_change_pinned(change.actor, change.workspace)


def replace(change: Change, old: Memory, new: Memory) -> None:
    require_replaceable(old)
    if old == new:
        raise Conflict("A memory cannot replace itself.")
    if new.status != Status.CURRENT:
        raise Conflict(f"Memory {new.id} is {new.status}. Only a current memory can replace another.")
    if out_of_reach(change, old):
        raise Forbidden(PINNED)
    change.update(old, status=Status.REPLACED.value, replaced_by_id=new.id)


def inherit(change: Change, old: Memory, new: Memory) -> None:
    """What a new version keeps of the one that it replaces: its links, tags, files and pin."""
    change.update(
        new,
        tags=list(dict.fromkeys(new.tags + old.tags))[:MAX_TAGS],
        files=list(dict.fromkeys(new.files + old.files))[:MAX_FILES],
        pinned_trust=new.pinned_trust if new.pinned else old.pinned_trust,
    )
    for link in old.links.select_related("target").defer("target__text", "target__metadata").order_by("id"):
        change.unlink(old, link.target)
        change.link(new, link.target)


def revise(change: Change, old: Memory, new: Memory) -> None:
    """Replace by an edit, which counts as confirming."""
    replace(change, old, new)
    inherit(change, old, new)
    change.update(new, confirmed_at=timezone.now())
