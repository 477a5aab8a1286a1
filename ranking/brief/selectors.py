"""Reads what may go into a brief. Every read has a limit, so a large workspace costs no more than a small one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from memories.core.trust import trust_of
from memories.models import Memory
from memories.models.index import Entry as IndexEntry
from memories.review.conflicts import Conflicts, conflicts_among
from memories.types import MemoryType
from orgs.models import Workspace
from ranking.brief.entries import Entry
from ranking.brief.openings import opening_of, with_openings

STANDING_TYPES = (MemoryType.DECISION, MemoryType.PREFERENCE, MemoryType.REJECTION)
RECENT_CORRECTIONS = 20
# More than the largest brief can hold.
NEWEST_READ = 200
COUNTED_UP_TO = 1000
LONGEST_TEXT = 3000


@dataclass(frozen=True, slots=True)
class BriefSources:
    """The current memories of a workspace and of those that are searched with it, within a scope."""

    workspace: Workspace
    also: Sequence[Workspace]
    scope: str

    def pinned(self) -> list[Entry]:
        return self._newest(self._pinned(), NEWEST_READ)

    def standing(self) -> list[Entry]:
        return self._newest(self._standing(), NEWEST_READ)

    def handoff(self) -> list[Entry]:
        """Returns the scope's latest handoff or, if it has none, the latest without a scope. Never another team's."""
        for handoffs in self._of_type(self.workspace, MemoryType.HANDOFF):
            if latest := self._newest([handoffs], 1):
                return latest
        return []

    def corrections(self) -> list[Entry]:
        return self._newest(self._of_type(self.workspace, MemoryType.CORRECTION), RECENT_CORRECTIONS)

    def standing_among(self, memory_ids: Collection[UUID]) -> list[Entry]:
        standing = Memory.objects.current().in_scope(self.scope).filter(type__in=STANDING_TYPES)
        return self._entries(standing.filter(id__in=memory_ids))

    def count(self) -> tuple[int, bool]:
        """Returns how many memories are pinned or standing, and whether counting stopped at its limit."""
        # Ordered like the index, or PostgreSQL may choose a sequential scan for the LIMIT.
        counts = [rows.order_by("-saved_at")[:COUNTED_UP_TO].count() for rows in self._standing()]
        counts += [rows[:COUNTED_UP_TO].count() for rows in self._pinned()]
        return sum(counts), COUNTED_UP_TO in counts

    def _pinned(self) -> list[QuerySet[Memory]]:
        pinned = Memory.objects.in_scope(self.scope).filter(pinned_trust__isnull=False)
        return [pinned.current_in(place) for place in (self.workspace, *self.also)]

    def _standing(self) -> list[QuerySet[Memory]]:
        return [
            rows.filter(pinned_trust=None)
            for place in (self.workspace, *self.also)
            for label in STANDING_TYPES
            for rows in self._of_type(place, label)
        ]

    def _of_type(self, workspace: Workspace, label: MemoryType) -> list[QuerySet[Memory]]:
        """Returns the scope's memories apart from those without one, so that each is one range of an index."""
        rows = Memory.objects.current_in(workspace).filter(type=label)
        return [rows.filter(scope=self.scope), rows.filter(scope="")] if self.scope else [rows]

    def _newest(self, groups: list[QuerySet[Memory]], count: int) -> list[Entry]:
        dated = [
            row for rows in groups for row in rows.order_by("-saved_at", "-id").values_list("saved_at", "id")[:count]
        ]
        return self._entries(Memory.objects.filter(id__in=[memory_id for _, memory_id in sorted(dated)[-count:]]))

    def _entries(self, rows: QuerySet[Memory]) -> list[Entry]:
        memories = list(with_openings(rows, LONGEST_TEXT).defer("tags").order_by("-saved_at", "-id"))
        if not memories:
            return []
        ids = [memory.id for memory in memories]
        conflicts, latest = conflicts_among(ids), _latest_in_series(ids)
        return [self._entry(memory, conflicts.get(memory.id), latest.get(memory.id)) for memory in memories]

    def _entry(self, memory: Memory, conflicts: Conflicts | None, latest_in_series: UUID | None) -> Entry:
        text, whole = opening_of(memory, LONGEST_TEXT)
        return Entry(
            id=memory.id,
            type=memory.type,
            saved_at=memory.saved_at,
            author=memory.author.email if memory.author else None,
            title=memory.title,
            text=text,
            whole=whole,
            pinned=memory.pinned,
            workspace=next((place.path for place in self.also if place.id == memory.workspace_id), ""),
            scope="" if memory.scope == self.scope else memory.scope,
            stale=trust_of(memory, timezone.now().date()).stale,
            newer=(conflicts.newer if conflicts else None) or latest_in_series,
            conflicts=tuple(conflicts.ids) if conflicts else (),
        )


def _latest_in_series(memory_ids: list[UUID]) -> dict[UUID, UUID | None]:
    """Returns, for each note that states a value, the newest note that states a later one."""
    same_series = IndexEntry.objects.filter(series=OuterRef("series"), workspace=OuterRef("workspace"))
    latest = same_series.filter(saved_at__gt=OuterRef("saved_at")).order_by("-saved_at").values("memory")[:1]
    in_a_series = IndexEntry.objects.filter(memory__in=memory_ids, series__isnull=False)
    return dict(in_a_series.values_list("memory", Subquery(latest)))
