"""Reads what may go into a brief. Every read has a limit, so a large workspace costs no more than a small one."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.functions import Left
from django.utils import timezone

from memories.core.trust import trust_of
from memories.models import Memory, Turn
from memories.review.conflicts import Conflicts, conflicts_among
from memories.types import MemoryType
from orgs.models import Workspace
from ranking.brief.entries import Entry

STANDING_TYPES = (MemoryType.DECISION, MemoryType.PREFERENCE, MemoryType.REJECTION)
RECENT_CORRECTIONS = 20
# More than the largest brief can hold.
NEWEST_READ = 200
COUNTED_UP_TO = 1000
LONGEST_TEXT = 3000
OPENING_TURNS = 20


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
        handoffs = self._current(self.workspace).filter(type=MemoryType.HANDOFF)
        own = self._newest([handoffs.filter(scope=self.scope)], 1) if self.scope else []
        return own or self._newest([handoffs], 1)

    def corrections(self) -> list[Entry]:
        return self._newest([self._current(self.workspace).filter(type=MemoryType.CORRECTION)], RECENT_CORRECTIONS)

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
        return [self._current(place).filter(pinned_trust__isnull=False) for place in (self.workspace, *self.also)]

    def _standing(self) -> list[QuerySet[Memory]]:
        return [
            self._current(place).filter(type=label, pinned_trust=None)
            for place in (self.workspace, *self.also)
            for label in STANDING_TYPES
        ]

    def _newest(self, groups: list[QuerySet[Memory]], count: int) -> list[Entry]:
        dated = [
            row for rows in groups for row in rows.order_by("-saved_at", "-id").values_list("saved_at", "id")[:count]
        ]
        return self._entries(Memory.objects.filter(id__in=[memory_id for _, memory_id in sorted(dated)[-count:]]))

    def _entries(self, rows: QuerySet[Memory]) -> list[Entry]:
        rows = rows.select_related("author").defer("text", "metadata", "files", "tags").order_by("-saved_at", "-id")
        memories = list(rows.annotate(opening=Left("text", LONGEST_TEXT + 1)))
        said = defaultdict(list)
        turns = Turn.objects.filter(memory__in=[m for m in memories if m.turn_count], number__lte=OPENING_TURNS)
        for memory_id, speaker, text in turns.values_list("memory", "speaker", Left("text", LONGEST_TEXT)):
            said[memory_id].append(f"{speaker}: {text}")
        conflicts = conflicts_among([memory.id for memory in memories]) if memories else {}
        return [self._entry(m, m.opening or "\n".join(said[m.id]), conflicts.get(m.id)) for m in memories]

    def _entry(self, memory: Memory, text: str, conflicts: Conflicts | None) -> Entry:
        return Entry(
            id=memory.id,
            type=memory.type,
            saved_at=memory.saved_at,
            author=memory.author.email if memory.author else None,
            title=memory.title,
            text=text,
            whole=len(text) <= LONGEST_TEXT and memory.turn_count <= OPENING_TURNS,
            pinned=memory.pinned,
            workspace=next((place.path for place in self.also if place.id == memory.workspace_id), ""),
            scope="" if memory.scope == self.scope else memory.scope,
            stale=trust_of(memory, timezone.now().date()).stale,
            newer=conflicts.newer if conflicts else None,
            conflicts=tuple(conflicts.ids) if conflicts else (),
        )

    def _current(self, workspace: Workspace) -> QuerySet[Memory]:
        return Memory.objects.current_in(workspace).in_scope(self.scope)
