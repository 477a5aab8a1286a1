"""Forgetting a memory or a whole scope: the words leave every table, and tombstones stay."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import BooleanField, Count
from django.db.models.expressions import RawSQL

from memories.core import tombstones
from memories.core.changes import Change, changing
from memories.core.history import unreplace
from memories.core.repeats import current_twin
from memories.core.steps import Updated, dump_steps, steps_of
from memories.forget.forgotten import Forgotten
from memories.forget.plan import EVERY_VERSION, Choice, Forgetting, plan_forgetting, relatives_of
from memories.forget.traces import TRACES, Trace
from memories.index.entries import lock_index
from memories.models import Entry, Memory
from memories.models.review import Origin
from memories.types import Status
from orgs.access import Actor, Right, require
from orgs.errors import Conflict, Invalid
from orgs.models import AuditEntry, Workspace

MEMORIES_AT_ONCE = 500
# A long document has many index entries, and removing them loads their terms and vectors.
ENTRIES_AT_ONCE = 2000

_UPDATES_A_DELETED_MEMORY = """EXISTS (
    SELECT FROM jsonb_array_elements(details -> 'steps') AS step
    WHERE step ->> 'step' = 'update' AND step -> 'after' <> '{}'
      AND NOT EXISTS (SELECT FROM memories_memory WHERE id = (step ->> 'memory')::uuid OFFSET 0))"""


def forget_memory(
    actor: Actor, workspace: Workspace, memory_id: UUID, fingerprint: str | None = None, choice: Choice = EVERY_VERSION
) -> Forgetting:
    """Erases a memory and the chosen copies. With a fingerprint, it refuses if the list shown is outdated."""
    require(actor, workspace, Right.CURATE)
    with changing(actor.in_session(choice.session), workspace, "memory.forgotten") as change:
        relatives = relatives_of(actor, workspace, memory_id)
        if fingerprint is not None and fingerprint != relatives.fingerprint:
            raise Conflict("The list of copies has changed. Nothing was forgotten. Check it again.")
        plan = plan_forgetting(actor, workspace, relatives, choice)
        _erase_traces(Forgotten(workspace, plan.memories, actor.user), TRACES)
        _mend_histories(change, plan)
        _delete(change, plan.memories)
        _blank_audit_steps(workspace)
    return plan


def forget_scope(actor: Actor, workspace: Workspace, scope: str) -> int:
    """Erases every memory of a scope, whatever its status, and returns how many there were.

    Each batch commits by itself, so other writers get their turn. After an interruption, calling it again finishes.
    """
    require(actor, workspace, Right.MANAGE)
    if not scope.strip():
        raise Invalid.of("scope", "Name the scope to forget. Nothing was forgotten.")
    with transaction.atomic():
        lock_index(workspace.id)
        for trace in TRACES:
            if trace.erase_scope:
                trace.erase_scope(workspace, scope)
    count = 0
    while True:
        with changing(actor, workspace, "memory.forgotten") as change:
            if not (batch := _next_batch(workspace, scope)):
                _blank_audit_steps(workspace)
                return count
            by_batch = [trace for trace in TRACES if not trace.erase_scope]
            _erase_traces(Forgotten(workspace, batch, actor.user), by_batch)
            _delete(change, batch)
        count += len(batch)


def _next_batch(workspace: Workspace, scope: str) -> list[Memory]:
    batch = list(Memory.objects.filter(workspace=workspace, scope=scope).defer("text")[:MEMORIES_AT_ONCE])
    entries = dict(Entry.objects.filter(memory__in=batch).values_list("memory").annotate(Count("memory")))
    totals = accumulate(entries.get(memory.id, 0) for memory in batch)
    return batch[: max(1, sum(total <= ENTRIES_AT_ONCE for total in totals))]


def _erase_traces(forgotten: Forgotten, traces: Iterable[Trace[Any]]) -> None:
    for trace in traces:
        trace.erase(trace.find(forgotten), forgotten)


def _delete(change: Change, memories: Sequence[Memory]) -> None:
    tombstones.add_tombstones(change.workspace, memories)
    change.remove([memory.id for memory in memories])
    # Not undoable.
    change.steps.clear()
    change.details["memories"] = [str(memory.id) for memory in memories]


def _mend_histories(change: Change, plan: Forgetting) -> None:
    """Points each memory that an erased one replaced at the next version that stays, or else releases it.

    If the erased end of the history was current, a kept version or a merged note returns to search. Any other memory
    is archived, from where it can be restored.
    """
    erased: dict[UUID | None, Memory] = {memory.id: memory for memory in plan.memories}
    merges = Origin.objects.filter(memory__in=plan.ids, relation=Origin.Relation.MERGE)
    returning = {memory.id for memory in plan.relatives.versions + plan.relatives.near_copies}
    returning.update(merges.values_list("source", flat=True))
    was_current = {memory.id for memory in plan.memories if memory.status == Status.CURRENT}
    # So that what is about to be deleted is no one's current twin.
    Memory.objects.filter(id__in=was_current).update(status=Status.ARCHIVED)
    for memory in Memory.objects.filter(replaced_by__in=plan.ids).exclude(id__in=plan.ids).order_by("-saved_at"):
        last = erased[memory.replaced_by_id]
        while last.replaced_by_id in erased:
            last = erased[last.replaced_by_id]
        if last.replaced_by_id:
            change.update(memory, replaced_by_id=last.replaced_by_id)
        elif memory.id in returning and last.id in was_current and not current_twin(memory):
            unreplace(change, memory, last)
        else:
            change.update(memory, status=Status.ARCHIVED.value, replaced_by_id=None)


def _blank_audit_steps(workspace: Workspace) -> None:
    """Empties the logged updates of deleted memories. They hold titles, keys, tags and metadata."""
    entries = AuditEntry.objects.filter(RawSQL(_UPDATES_A_DELETED_MEMORY, [], BooleanField()), workspace=workspace)
    for entry in entries.iterator(20):
        steps = steps_of(entry)
        updated = Memory.objects.filter(id__in=[step.memory for step in steps if isinstance(step, Updated)])
        existing = set(map(str, updated.values_list("id", flat=True)))
        entry.details["steps"] = dump_steps(
            Updated(memory=step.memory, before={}, after={})
            if isinstance(step, Updated) and step.memory not in existing
            else step
            for step in steps
        )
        entry.save(update_fields=["details"])
