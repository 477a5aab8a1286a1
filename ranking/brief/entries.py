"""Reading what may go into a brief. Every read is bounded, so a large workspace costs no more than a small one."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.functions import Left
from django.utils import timezone

from memories.core.trust import trust_of
from memories.models import Memory, Turn
from memories.types import MemoryType
from orgs.models import Workspace
from ranking.brief.quoted_data import quoted

STANDING_TYPES = (MemoryType.DECISION, MemoryType.PREFERENCE, MemoryType.REJECTION)
RECENT_CORRECTIONS = 20
# More than the largest brief can hold.
NEWEST_READ = 200
COUNTED_UP_TO = 1000
LONGEST_TEXT = 3000
OPENING_TURNS = 20
CUT_MARK = " (cut; korium_reconstruct has the rest)"


@dataclass(frozen=True, slots=True)
class Entry:
    id: UUID
    type: str
    pinned: bool
    label: str
    text: str
    whole: bool

    def line(self, width: int) -> str:
        """`width` bounds the text as it is written, escapes included."""
        text = self.text[:width]
        while (excess := len(quoted(text)) - width) > 0:
            text = text[: -max(1, excess // 6)]
        return f"- {self.label}: {quoted(text)}{'' if self.whole and text == self.text else CUT_MARK}"


@dataclass(frozen=True, slots=True)
class Shelf:
    """The current memories of a workspace, and of those that are searched with it."""

    workspace: Workspace
    also: Sequence[Workspace]

    def pinned(self) -> list[Entry]:
        return self._newest(self._pinned(), NEWEST_READ)

    def standing(self) -> list[Entry]:
        return self._newest(self._standing(), NEWEST_READ)

    def latest(self, label: MemoryType, count: int) -> list[Entry]:
        """Of the workspace itself: another team's handoff is not this agent's to pick up."""
        return self._newest([_current(self.workspace).filter(type=label)], count)

    def standing_among(self, memory_ids: Collection[UUID]) -> list[Entry]:
        return self._entries(Memory.objects.current().filter(id__in=memory_ids, type__in=STANDING_TYPES))

    def count(self) -> tuple[int, bool]:
        """How many are pinned or standing, and whether the count stopped early."""
        # In the index's order, or the planner may scan the table in the hope of an early end.
        counts = [rows.order_by("-saved_at")[:COUNTED_UP_TO].count() for rows in self._standing()]
        counts += [rows[:COUNTED_UP_TO].count() for rows in self._pinned()]
        return sum(counts), COUNTED_UP_TO in counts

    def _pinned(self) -> list[QuerySet[Memory]]:
        return [_current(place).filter(pinned_trust__isnull=False) for place in (self.workspace, *self.also)]

    def _standing(self) -> list[QuerySet[Memory]]:
        return [
            _current(place).filter(type=label, pinned_trust=None)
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
        return [self._entry(memory, memory.opening or "\n".join(said[memory.id])) for memory in memories]

    def _entry(self, memory: Memory, text: str) -> Entry:
        facts = [f"{memory.type} {memory.id}", f"{memory.saved_at:%Y-%m-%d}"]
        facts.append(f"by {memory.author.email}" if memory.author else "no author")
        facts += [f"in {place.path}" for place in self.also if place.id == memory.workspace_id]
        if trust_of(memory, timezone.now().date()).stale:
            facts.append("stale")
        whole = len(text) <= LONGEST_TEXT and memory.turn_count <= OPENING_TURNS
        return Entry(memory.id, memory.type, memory.pinned, ", ".join(facts), text, whole)


def _current(workspace: Workspace) -> QuerySet[Memory]:
    return Memory.objects.current_in(workspace)
