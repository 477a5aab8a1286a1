"""Forgetting a memory: it and every copy leave every table, and a tombstone stays.

Rows that point at a memory go with it. A model that holds text in some other way says so with the class method
`traces_of(workspace, memories) -> QuerySet`, and with `erase_traces(rows)` unless deleting those rows is right.
"""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db.models import Q, QuerySet

from memories.core import tombstones
from memories.core.changes import Change, changing
from memories.core.selectors import get_memory
from memories.core.steps import Updated, dump_steps, steps_of
from memories.forget import copies
from memories.models import Memory
from memories.models.review import Origin
from memories.sameness import short_digest
from memories.types import Status
from orgs.access import Actor, Right, limited_to_own_work, require
from orgs.errors import Conflict, Forbidden
from orgs.models import AuditEntry, Workspace


@dataclass(frozen=True, slots=True)
class Forgetting:
    memory: Memory
    versions: list[Memory]
    derived: list[Memory]
    traces: dict[str, int]
    """How many rows of each other kind are erased."""
    staying: list[Memory]
    """Memories that are not copies, but share words with it."""

    @property
    def memories(self) -> list[Memory]:
        return [self.memory, *self.versions, *self.derived]

    @property
    def fingerprint(self) -> str:
        return str(short_digest(*sorted(str(memory.id) for memory in self.memories)))


def plan_forgetting(actor: Actor, workspace: Workspace, memory_id: UUID) -> Forgetting:
    require(actor, workspace, Right.CURATE)
    memory = get_memory(actor, workspace, memory_id)
    version_ids = copies.versions_of(memory)
    derived_ids = copies.copies_of(workspace.id, version_ids)
    versions, derived = _rows(version_ids - {memory.id}), _rows(derived_ids)
    _require_own(actor, workspace, [memory, *versions], derived)
    traces = _traces(workspace, [memory, *versions, *derived])
    counts = {str(rows.model._meta.verbose_name_plural): count for rows in traces if (count := rows.count())}
    staying = _rows(copies.quoting(version_ids | derived_ids))
    return Forgetting(memory, versions, derived, counts, staying)


def forget_memory(actor: Actor, workspace: Workspace, memory_id: UUID, fingerprint: str | None = None) -> Forgetting:
    """With the fingerprint of the list that a person saw, it forgets nothing that was not on it."""
    require(actor, workspace, Right.CURATE)
    with changing(actor, workspace, "memory.forgotten") as change:
        plan = plan_forgetting(actor, workspace, memory_id)
        if fingerprint is not None and fingerprint != plan.fingerprint:
            raise Conflict("The list of copies has changed. Nothing was forgotten. Check it again.")
        ids = [memory.id for memory in plan.memories]
        tombstones.add_tombstones(workspace, plan.memories)
        for rows in _traces(workspace, plan.memories):
            getattr(rows.model, "erase_traces", QuerySet.delete)(rows)
        _release_predecessors(change, ids)
        change.remove(ids)
        _blank_audit_steps(workspace, ids)
        # The steps of a forget are not to be undone.
        change.steps.clear()
        change.details["memories"] = list(map(str, ids))
    return plan


def _rows(ids: copies.Ids) -> list[Memory]:
    return list(Memory.objects.filter(id__in=ids).select_related("author").order_by("saved_at", "id"))


def _require_own(actor: Actor, workspace: Workspace, versions: list[Memory], derived: list[Memory]) -> None:
    if (user := limited_to_own_work(actor, workspace)) is None:
        return
    if any(memory.author_id != user.id for memory in versions):
        raise Forbidden("Someone else wrote this memory, or another version of it. An admin can forget it.")
    if any(memory.pinned for memory in versions + derived):
        raise Forbidden("This memory, or a copy of it, is pinned. An admin can forget it.")
    proposed = set(Origin.objects.filter(memory__in=derived).values_list("memory", flat=True))
    if any(memory.id not in proposed and memory.author_id != user.id for memory in derived):
        raise Forbidden("Someone else has since written a version of a copy of this memory. An admin can forget it.")


def _traces(workspace: Workspace, memories: list[Memory]) -> list[QuerySet[Any]]:
    return [model.traces_of(workspace, memories) for model in apps.get_models() if hasattr(model, "traces_of")]


def _release_predecessors(change: Change, ids: list[UUID]) -> None:
    """What a forgotten copy had replaced is no copy. A merged note returns to search, and any other can be restored."""
    merged = Origin.objects.filter(memory__in=ids, relation=Origin.Relation.MERGE)
    members = set(merged.values_list("source", flat=True))
    for memory in Memory.objects.filter(replaced_by__in=ids).exclude(id__in=ids):
        status = Status.CURRENT if memory.id in members else Status.ARCHIVED
        change.update(memory, status=status.value, replaced_by_id=None)


def _blank_audit_steps(workspace: Workspace, ids: list[UUID]) -> None:
    """Steps hold no text, but they do hold a memory's tags, file names and digests."""
    gone = set(map(str, ids))
    updating = Q(*(Q(details__steps__contains=[{"memory": key}]) for key in gone), _connector=Q.OR)
    for entry in AuditEntry.objects.filter(updating, workspace=workspace).iterator(100):
        entry.details["steps"] = dump_steps(
            Updated(memory=step.memory, before={}, after={})
            if isinstance(step, Updated) and step.memory in gone
            else step
            for step in steps_of(entry)
        )
        entry.save(update_fields=["details"])
