"""Reading and reversing the steps that `memories.core.changes` notes in the audit log."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from memories.core.changes import Change
from memories.core.steps import (
    Created,
    Derived,
    Freshened,
    Grew,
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
from memories.models.review import Origin, ReviewItem, Tombstone
from memories.types import Status
from orgs.models import AuditEntry

# Batches of unrelated steps, where one that must stay holds back no other.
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
        passive = (Linked, Unlinked, Derived, Raised)
        return {key for step in self.steps if not isinstance(step, passive) for key in _named(step)}

    @property
    def relations(self) -> set[str]:
        """The links and review items that it changed."""
        links = {" ".join(sorted(step.memories)) for step in self.steps if isinstance(step, Linked | Unlinked)}
        return links | {step.item for step in self.steps if isinstance(step, Raised | Settled)}

    @property
    def builds_on(self) -> set[str]:
        """What earlier work must be left in place for. Merely raising a question builds on nothing."""
        used = {key for step in self.steps if not isinstance(step, Created | Raised) for key in _named(step)}
        return used | self.relations


def parts_of(entry: AuditEntry) -> list[Part]:
    """Those not yet undone, newest first."""
    steps = steps_of(entry)
    groups = _apart(steps) if entry.action in _BATCHES or not steps else [steps]
    done = set(entry.details.get("undone_parts", []))
    return [Part(number, group) for number, group in enumerate(groups) if number not in done][::-1]


def memories_in(entry: AuditEntry) -> list[str]:
    """Those that it changed, or else those that it asked about."""
    steps = steps_of(entry)
    changing: list[Step] = [step for step in steps if not isinstance(step, Raised | Derived)]
    return entry.details.get("memories") or Part(0, changing or steps).memory_ids


def take_back(change: Change, parts: list[Part]) -> None:
    steps = [step for part in parts for step in reversed(part.steps)]
    created = {key for step in steps if isinstance(step, Created) for key in step.memories}
    for step in steps:
        # A memory that is about to go needs no mending first.
        if isinstance(step, LiftedTombstones | Raised | Settled) or created.isdisjoint(step.memories):
            _reverse(change, step)
    proposals = Origin.objects.filter(source__in=list(map(UUID, created)), memory__status=Status.PENDING).values_list(
        "memory", flat=True
    )
    change.remove([*map(UUID, created), *proposals])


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


def _apart(steps: list[Step]) -> list[list[Step]]:
    groups: list[list[Step]] = []
    for step in steps:
        if isinstance(step, Created):
            groups += [[Created(memories=[key])] for key in step.memories]
        elif groups and isinstance(groups[-1][-1], Grew | Settled):
            # Growing a transcript ends with an update, and an item is settled to make way for another.
            groups[-1].append(step)
        else:
            groups.append([step])
    return groups
