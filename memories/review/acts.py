"""Actions on one memory that leave its text alone."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from uuid import UUID

from django.utils import timezone

from memories.core.changes import Change, changing
from memories.core.history import archive, make_current
from memories.models import Memory
from memories.models.review import Kind, Outcome, ReviewItem
from memories.types import MemoryType, Status
from orgs.access import Actor, Right, refuse_review_first, require
from orgs.errors import Conflict
from orgs.models import Workspace


def confirm_memory(actor: Actor, workspace: Workspace, memory_id: UUID) -> Memory:
    with _acting(actor, workspace, memory_id, Right.SAVE, "confirmed") as (change, memory):
        refuse_review_first(actor)
        change.update(memory, confirmed_at=timezone.now())
        _settle_stale(change, memory)
    return memory


def approve_memory(actor: Actor, workspace: Workspace, memory_id: UUID) -> Memory:
    with _acting(actor, workspace, memory_id, Right.CURATE, "approved") as (change, memory):
        change.update(memory, approved_at=timezone.now(), conflict_at=None)
        _settle_stale(change, memory)
    return memory


def pin_memory(actor: Actor, workspace: Workspace, memory_id: UUID, trust: float = 1.0) -> Memory:
    with _acting(actor, workspace, memory_id, Right.MANAGE, "pinned") as (change, memory):
        change.update(memory, pinned_trust=trust)
        _settle_stale(change, memory)
    return memory


def unpin_memory(actor: Actor, workspace: Workspace, memory_id: UUID) -> Memory:
    with _acting(actor, workspace, memory_id, Right.MANAGE, "unpinned", list(Status)) as (change, memory):
        change.update(memory, pinned_trust=None)
    return memory


def relabel_memory(actor: Actor, workspace: Workspace, memory_id: UUID, label: MemoryType) -> Memory:
    with _acting(actor, workspace, memory_id, Right.CURATE, "relabelled") as (change, memory):
        change.update(memory, type=label.value, labelled_at=max(memory.labelled_at, timezone.now()))
    return memory


def close_memory(actor: Actor, workspace: Workspace, memory_id: UUID) -> Memory:
    with _acting(actor, workspace, memory_id, Right.CURATE, "closed") as (change, memory):
        if not memory.open:
            raise Conflict("This memory is not an open problem or intent, so there is nothing to close.")
        change.update(memory, open=False, closed_at=timezone.now())
    return memory


def archive_memory(actor: Actor, workspace: Workspace, memory_id: UUID) -> Memory:
    statuses = [Status.CURRENT, Status.ARCHIVED]
    with _acting(actor, workspace, memory_id, Right.CURATE, "archived", statuses) as (change, memory):
        archive(change, memory)
    return memory


def archive_memories(
    actor: Actor, workspace: Workspace, memory_ids: Iterable[UUID], keep: Callable[[Memory], bool] = lambda _: False
) -> list[Memory]:
    """Archives and returns the memories that `keep` rejects. `keep` runs under the lock, so it sees a recent pin."""
    require(actor, workspace, Right.CURATE)
    with changing(actor, workspace, "memory.archived") as change:
        current = Memory.objects.current_in(workspace).filter(id__in=list(memory_ids))
        archived = [memory for memory in current.order_by("id") if not keep(memory)]
        for memory in archived:
            archive(change, memory)
    return archived


def restore_memory(actor: Actor, workspace: Workspace, memory_id: UUID) -> Memory:
    statuses = [Status.ARCHIVED, Status.CURRENT]
    with _acting(actor, workspace, memory_id, Right.CURATE, "restored", statuses) as (change, memory):
        make_current(change, memory)
    return memory


@contextmanager
def _acting(
    actor: Actor,
    workspace: Workspace,
    memory_id: UUID,
    right: Right,
    done: str,
    statuses: Collection[str] = (Status.CURRENT,),
) -> Iterator[tuple[Change, Memory]]:
    require(actor, workspace, right)
    with changing(actor, workspace, f"memory.{done}") as change:
        memory = change.get(memory_id)
        if memory.status not in statuses:
            successor = {"replaced_by": str(memory.replaced_by_id)} if memory.replaced_by_id else {}
            raise Conflict(f"This memory is {memory.status}, so it cannot be {done}.", **successor)
        yield change, memory


def _settle_stale(change: Change, memory: Memory) -> None:
    for item in ReviewItem.objects.filter(memory=memory, kind=Kind.STALE, outcome=Outcome.OPEN):
        change.settle(item, Outcome.CONFIRMED)
