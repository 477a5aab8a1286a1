"""The one way to write memories: under the workspace's lock, with the indexes and the audit log in the transaction."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import groupby
from typing import Any
from uuid import UUID

from django.db import IntegrityError, connection, transaction
from django.utils.functional import cached_property

from memories.core.protection import Protected, guards
from memories.core.steps import (
    Created,
    Derived,
    Freshened,
    Grew,
    Linked,
    Raised,
    Settled,
    Step,
    Unlinked,
    Updated,
    dump_steps,
)
from memories.core.unsaved import Unsaved
from memories.index.entries import Vectors, lock_index, remove_entries, sync_entries
from memories.models import Entry, IndexState, Link, Memory, Turn
from memories.models.review import Kind, Origin, Outcome, ReviewItem
from memories.types import Status
from orgs import audit
from orgs.access import Actor, Right, can, may_change_pinned
from orgs.errors import Conflict, NotFound
from orgs.jobs import wake
from orgs.models import Workspace

NO_SUCH_MEMORY = "There is no memory with that id in this workspace."
_INDEXED_FIELDS = {"status", "title", "metadata", "type", "tags", "turn_count"}


class Change:
    """A write in progress. Each step records the values that it replaced, for undo, but never a memory's text."""

    def __init__(self, actor: Actor, workspace: Workspace, action: str, index: IndexState) -> None:
        self.actor = actor
        self.workspace = workspace
        self.action = action
        self.details: dict[str, Any] = {}
        self.steps: list[Step] = []
        self.to_index: dict[UUID, Memory] = {}
        self.index = index
        self.touches_keys = False
        self._rows: dict[UUID, Memory] = {}
        self._created: set[UUID] = set()

    def may_alter(self, memory: Memory) -> bool:
        """Whether the actor may change the memory's content and details: a pin needs an admin, protection a person."""
        if not memory.protected or memory.id in self._created:
            return True
        return self._may_change_pinned if memory.pinned else self._may_change_protected

    def may_replace(self, memory: Memory) -> bool:
        return not guards(memory, "status") or self.may_alter(memory)

    def require_alterable(self, memory: Memory) -> None:
        if not self.may_alter(memory):
            raise Protected(self.actor, memory)

    @cached_property
    def _may_change_pinned(self) -> bool:
        return may_change_pinned(self.actor, self.workspace)

    @cached_property
    def _may_change_protected(self) -> bool:
        return can(self.actor, self.workspace, Right.CURATE)

    def get(self, memory_id: UUID | str) -> Memory:
        """Returns the row as it stands under the lock, as the same object each time."""
        memory_id = UUID(str(memory_id))
        if memory_id not in self._rows:
            memory = Memory.objects.filter(workspace=self.workspace, id=memory_id).first()
            if memory is None:
                raise NotFound(NO_SUCH_MEMORY)
            self._rows[memory_id] = memory
        return self._rows[memory_id]

    def create(self, unsaved: Unsaved) -> Memory:
        memory = unsaved.memory
        memory.save(force_insert=True)
        Turn.objects.bulk_create(unsaved.turns)
        self._rows[memory.id] = self.to_index[memory.id] = memory
        self._created.add(memory.id)
        self.touches_keys |= bool(memory.key)
        self.steps.append(Created(memories=[str(memory.id)]))
        return memory

    def update(self, memory: Memory, **fields: Any) -> None:
        after = {name: value for name, value in fields.items() if getattr(memory, name) != value}
        if not after:
            return
        if any(guards(memory, name) for name in after):
            self.require_alterable(memory)
        before = {name: getattr(memory, name) for name in after}
        for name, value in after.items():
            setattr(memory, name, value)
        memory.save(update_fields=list(after))
        if after.keys() & {"key", "status"} and memory.key:
            self.touches_keys = True
        if _INDEXED_FIELDS & after.keys():
            self.to_index[memory.id] = memory
        self.steps.append(Updated(memory=str(memory.id), before=_json(before), after=_json(after)))

    def grow(self, transcript: Memory, turns: Sequence[Turn]) -> None:
        self.require_alterable(transcript)
        for turn in turns:
            turn.memory = transcript
        Turn.objects.bulk_create(turns)
        self.steps.append(Grew(memory=str(transcript.id), first_turn=turns[0].number))
        self.update(transcript, turn_count=turns[-1].number, digest=turns[-1].opening_digest)

    def freshen_turns(self, transcript: Memory, count: int, moment: datetime) -> None:
        """Marks the opening turns as saved again."""
        older = Turn.objects.filter(memory=transcript, number__lte=count, saved_again_at__lt=moment)
        before = []
        for date, run in groupby(older.values_list("number", "saved_again_at"), key=lambda row: row[1]):
            numbers = [number for number, _ in run]
            before.append((numbers[0], numbers[-1], date.isoformat()))
        if older.update(saved_again_at=moment):
            self.steps.append(Freshened(memory=str(transcript.id), before=before, after=moment.isoformat()))

    def link(self, memory: Memory, other: Memory) -> None:
        if memory != other and not Link.objects.filter(source=memory, target=other).exists():
            Link.objects.bulk_create([Link(source=memory, target=other), Link(source=other, target=memory)])
            self.steps.append(Linked(memories=[str(memory.id), str(other.id)]))

    def unlink(self, memory: Memory, other: Memory) -> None:
        if Link.objects.filter(source__in=[memory, other], target__in=[memory, other]).delete()[0]:
            self.steps.append(Unlinked(memories=[str(memory.id), str(other.id)]))

    def derive(self, memory: Memory, source: Memory, relation: str, turn: int | None = None) -> None:
        """Records the source of a memory that this change created. Undoing the creation deletes the record."""
        Origin.objects.create(memory=memory, source=source, relation=relation, turn=turn)
        if memory.status == Status.CURRENT:
            self.build_on(memory, source.id)

    def build_on(self, memory: Memory, source_id: UUID) -> None:
        """Records that a current memory depends on its source, so that an undo does not delete the source."""
        self.steps.append(Derived(memories=[str(memory.id), str(source_id)]))

    def raise_item(self, item: ReviewItem) -> None:
        item.save(force_insert=True)
        self.steps.append(Raised(item=str(item.id), memories=_pair(item)))

    def settle(self, item: ReviewItem, outcome: Outcome) -> None:
        self.steps.append(Settled(item=str(item.id), memories=_pair(item), before=item.outcome, after=outcome.value))
        item.outcome = outcome
        item.save(update_fields=["outcome"])

    def remove(self, memory_ids: Sequence[UUID]) -> None:
        """Deletes memories, with their index entries and all that points at them. Not undoable."""
        entries = Entry.objects.filter(memory__in=memory_ids)
        remove_entries(self.index, list(entries.values_list("number", flat=True)))
        Memory.objects.filter(replaced_by__in=memory_ids).update(replaced_by=None)
        # A pending newcomer would otherwise lose its item along with the memory that it was to replace.
        waiting = ReviewItem.objects.filter(other__in=memory_ids, outcome=Outcome.OPEN, memory__status=Status.PENDING)
        waiting.update(other=None, kind=Kind.PENDING)
        # Locked in the order that the recall counter takes them.
        list(Memory.objects.filter(id__in=memory_ids).order_by("id").select_for_update().values_list("id"))
        Memory.objects.filter(id__in=memory_ids).only("id").delete()
        for memory_id in memory_ids:
            self.to_index.pop(memory_id, None)
            self._rows.pop(memory_id, None)


@contextmanager
def changing(actor: Actor, workspace: Workspace, action: str, vectors: Vectors | None = None) -> Iterator[Change]:
    """Locks the workspace for one write, and on leaving updates the indexes and the audit log.

    The caller has checked the actor's rights. It embeds new text first, so that the lock is held briefly.
    """
    with transaction.atomic():
        state = lock_index(workspace.id)
        change = Change(actor, workspace, action, state)
        yield change
        if change.touches_keys:
            _check_keys()
        if change.to_index:
            sync_entries(state, list(change.to_index.values()), vectors or {})
        if not all(memory.indexed for memory in change.to_index.values()):
            wake(workspace.organization_id)
        if change.steps or change.details:
            details = {**change.details, "steps": dump_steps(change.steps)}
            audit.record(
                actor, change.action, organization=workspace.organization, workspace=workspace, details=details
            )


def _check_keys() -> None:
    """Checks the deferred constraint now, so that a clash is refused by name and does not fail the commit."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SET CONSTRAINTS memory_one_current_per_key IMMEDIATE")
            cursor.execute("SET CONSTRAINTS memory_one_current_per_key DEFERRED")
    except IntegrityError:
        raise Conflict("Another current memory in this scope has the same key. Nothing was changed.") from None


def _pair(item: ReviewItem) -> list[str]:
    return [str(memory_id) for memory_id in (item.memory_id, item.other_id) if memory_id]


def _json(fields: dict[str, Any]) -> dict[str, Any]:
    # Django's JSON encoder would cut times to the millisecond, and undo must be exact.
    return {
        name: value.isoformat() if isinstance(value, datetime) else str(value) if isinstance(value, UUID) else value
        for name, value in fields.items()
    }
