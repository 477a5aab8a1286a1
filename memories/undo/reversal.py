"""Reads and reverses the steps that `memories.core.changes` records in the audit log."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from memories.core.changes import Change
from memories.core.protection import guards
from memories.core.steps import (
    Created,
    Derived,
    Freshened,
    Grew,
    Held,
    LiftedTombstones,
    Linked,
    Raised,
    Settled,
    Step,
    Unlinked,
    Updated,
    steps_of,
)
from memories.models import Memory, Turn
from memories.models.extraction import Entity
from memories.models.review import Origin, ReviewItem, Tombstone
from memories.types import Status
from orgs.models import AuditEntry

# Entries whose steps are unrelated, so that skipping one does not block the others.
_BATCHES = {"memory.imported", "memory.archived", "review.raised"}


@dataclass(frozen=True, slots=True)
class Part:
    """Steps of one entry that are undone together or not at all."""

    number: int
    steps: list[Step]

    @property
    def memory_ids(self) -> list[str]:
        return list(dict.fromkeys(key for step in self.steps for key in _named(step)))

    @property
    def changed(self) -> set[str]:
        """The memories that must still exist, and stand as these steps left them."""
        passive = (Linked, Unlinked, Derived, Raised, Held)
        return {key for step in self.steps if not isinstance(step, passive) for key in _named(step)}

    @property
    def created(self) -> set[str]:
        return {key for step in self.steps if isinstance(step, Created) for key in step.memories}

    @property
    def held(self) -> set[str]:
        """The memories that an import found already stored. Undoing the write that created them must keep them."""
        return {key for step in self.steps if isinstance(step, Held) for key in step.memories}

    @property
    def only_holds(self) -> bool:
        return all(isinstance(step, Held) for step in self.steps)

    def alters(self, pinned: Memory) -> bool:
        """Whether undoing it would delete the pinned memory, or change what its pin protects."""
        updates = (step for step in self.steps if isinstance(step, Updated) and step.memory == str(pinned.id))
        return str(pinned.id) in self.created or any(guards(pinned, name) for step in updates for name in step.before)

    @property
    def relations(self) -> set[str]:
        """The links and review items that it changed."""
        links = {" ".join(sorted(step.memories)) for step in self.steps if isinstance(step, Linked | Unlinked)}
        return links | {step.item for step in self.steps if isinstance(step, Raised | Settled)}

    @property
    def builds_on(self) -> set[str]:
        """The memories and relations whose earlier changes cannot be undone while these steps stand."""
        used = {key for step in self.steps if not isinstance(step, Created | Raised | Held) for key in _named(step)}
        return used | self.relations


def parts_of(entry: AuditEntry) -> list[Part]:
    """Returns the entry's parts that are not yet undone, newest first."""
    steps = steps_of(entry)
    groups = _independent_groups(steps) if entry.action in _BATCHES or not steps else [steps]
    done = set(entry.details.get("undone_parts", []))
    return [Part(number, group) for number, group in enumerate(groups) if number not in done][::-1]


def memories_in(entry: AuditEntry) -> list[str]:
    """Returns the ids of the memories that the entry changed, or else of those that it names."""
    steps = steps_of(entry)
    changing: list[Step] = [step for step in steps if not isinstance(step, Raised | Derived)]
    return entry.details.get("memories") or Part(0, changing or steps).memory_ids


def take_back(change: Change, parts: list[Part]) -> None:
    """Reverses the parts' steps, and deletes the memories that they created with any pending proposal from those."""
    steps = [step for part in parts for step in reversed(part.steps)]
    created = {key for part in parts for key in part.created}
    for step in steps:
        # No need to restore a memory that is about to be deleted.
        if isinstance(step, LiftedTombstones | Raised | Settled) or created.isdisjoint(step.memories):
            _reverse(change, step)
    proposals = Origin.objects.filter(source__in=list(map(UUID, created)), memory__status=Status.PENDING).values_list(
        "memory", flat=True
    )
    deleted = [*map(UUID, created), *proposals]
    # Or forgetting could never find these names again.
    Entity.objects.mentioned_only_by(deleted).filter(merged_into=None, aliases=None).delete()
    change.remove(deleted)


def _reverse(change: Change, step: Step) -> None:
    match step:
        case Updated():
            before = {name: Memory._meta.get_field(name).to_python(value) for name, value in step.before.items()}  # type: ignore[union-attr]
            change.update(change.get(step.memory), **before)
        case Grew():
            Turn.objects.filter(memory=UUID(step.memory), number__gte=step.first_turn).delete()
        case Freshened():
            for first, last, moment in step.before:
                turns = Turn.objects.filter(memory=UUID(step.memory), number__range=(first, last))
                turns.update(saved_again_at=datetime.fromisoformat(moment))
        case Linked() | Unlinked():
            if len(pair := Memory.objects.filter(id__in=step.memories).only("id")) == 2:
                (change.unlink if isinstance(step, Linked) else change.link)(*pair)
        case Raised():
            ReviewItem.objects.filter(id=step.item).delete()
        case Settled():
            ReviewItem.objects.filter(id=step.item).update(outcome=step.before)
        case LiftedTombstones():
            stones = [Tombstone(key_id=key_id, digest=digest) for key_id, digest in step.tombstones]
            Tombstone.objects.bulk_create(stones, ignore_conflicts=True)


def _named(step: Step) -> list[str]:
    successor = step.after.get("replaced_by_id") if isinstance(step, Updated) else None
    return [*step.memories, *filter(None, [successor])]


def _independent_groups(steps: list[Step]) -> list[list[Step]]:
    groups: list[list[Step]] = []
    for step in steps:
        if isinstance(step, Created):
            groups += [[Created(memories=[key])] for key in step.memories]
        elif groups and isinstance(groups[-1][-1], Grew | Settled):
            # Growing a transcript ends with an update, and an item is settled just before its replacement is raised.
            groups[-1].append(step)
        else:
            groups.append([step])
    return groups
