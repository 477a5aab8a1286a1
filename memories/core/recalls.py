"""Counting how often a memory is returned. Recalls never change trust, nor rank under Memories Fade."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID

from django.db import transaction

from memories.forgetting_curve import curve_of, idle_days
from memories.models import Memory, Usage
from orgs.many_rows import any_of, insert_or_update

# What the forgetting curve and upkeep read of a memory.
_READ = ["type", "cognitive_type", "given_importance", "saved_at", "current_since", "labelled_at", "saved_again_at"]


@dataclass(frozen=True, slots=True)
class Recall:
    memory_id: UUID
    at: datetime


def record_recalls(recalls: Iterable[Recall]) -> None:
    ordered = sorted(recalls, key=lambda recall: recall.at)
    with changing_usage({recall.memory_id for recall in ordered}) as usage:
        for recall in ordered:
            if used := usage.get(recall.memory_id):
                _count(used, recall.at.astimezone(UTC))


def usage_of(memory: Memory) -> Usage:
    """Returns the memory's usage, as an unsaved row if it has none."""
    return getattr(memory, "usage", None) or Usage(memory=memory)


@contextmanager
def changing_usage(memory_ids: Collection[UUID]) -> Iterator[dict[UUID, Usage]]:
    """Yields the locked usage of those memories that still exist, and saves it on leaving."""
    with transaction.atomic():
        # Locked in one order, so that two counters cannot deadlock and a forget waits its turn.
        wanted = Memory.objects.filter(id__in=any_of(memory_ids)).order_by("id")
        memories = list(wanted.select_for_update(no_key=True).only(*_READ))
        stored = {used.pk: used for used in Usage.objects.filter(memory__in=any_of(memory_ids))}
        usage = {memory.id: stored.get(memory.id) or Usage() for memory in memories}
        for memory in memories:
            usage[memory.id].memory = memory
        yield usage
        insert_or_update(Usage, usage.values())


def _count(used: Usage, at: datetime) -> None:
    memory, day = used.memory, at.date()
    if used.last_seen is None or used.last_seen.date() < day:
        idle = idle_days(memory.fresh_from, used.last_seen, day)
        curve = curve_of(memory.type, memory.cognitive_type, used).recalled(idle, used.recall_days)
        used.strength, used.retention = curve.strength, curve.retention
        used.recall_days += 1
    used.recall_count += 1
    used.count_recall_on(day)
    used.last_seen = max(at, used.last_seen or at)
