"""Undoing a session, newest first. The preview and the undo are one walk through the audit log."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Self
from uuid import UUID

from django.db.models import Max, Min, Q
from django.utils import timezone
from pydantic import Field, model_validator

from memories.core.changes import changing
from memories.models import Memory
from memories.undo.reversal import Part, memories_in, parts_of, take_back
from orgs.access import Actor, Right, limited_to_own_work, require
from orgs.errors import Forbidden, NotFound
from orgs.inputs import FILLED, NUMBER, Input
from orgs.models import AuditEntry, Workspace

UNDONE = "session.undone"
LINES_LISTED = 50
ENTRIES_AT_ONCE = 50
PARTS_AT_ONCE = 1000
# So that no request runs for minutes. The caller asks again until it is finished.
PARTS_A_CALL = 5000

RowId = Annotated[int, Field(ge=1, lt=2**63), NUMBER]


class Work(Input):
    """What to undo."""

    session: Annotated[str, Field(max_length=100), FILLED] | None = Field(None, description="A session's name.")
    entry: RowId | None = Field(None, description="Or the id of one audit entry.")

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if (self.session is None) == (self.entry is None):
            raise ValueError("Name either a session or an entry.")
        return self


class Skip(StrEnum):
    BUILT_ON = "built_on"
    FORGOTTEN = "forgotten"
    NOT_YOURS = "not_yours"
    NOT_A_MEMORY = "not_a_memory"


@dataclass(frozen=True, slots=True)
class Line:
    entry: int
    action: str
    memory_id: UUID | None
    skipped: Skip | None


@dataclass
class Undoing:
    """Counts of everything, and the newest few of each."""

    undone_count: int = 0
    skipped_count: int = 0
    undone: list[Line] = field(default_factory=list)
    skipped: list[Line] = field(default_factory=list)
    finished: bool = False

    def note(self, entry: AuditEntry, memory_ids: list[str], skipped: Skip | None) -> None:
        self.undone_count += skipped is None
        self.skipped_count += skipped is not None
        if len(lines := self.skipped if skipped else self.undone) < LINES_LISTED:
            lines.append(Line(entry.id, entry.action, UUID(memory_ids[0]) if memory_ids else None, skipped))


def preview_undo(actor: Actor, workspace: Workspace, work: Work) -> Undoing:
    walk = _Walk(actor, workspace, work)
    while not walk.report.finished:
        walk.advance()
    return walk.report


def undo(actor: Actor, workspace: Workspace, work: Work) -> Undoing:
    """A transaction for each stretch, so that other writers get their turn. Calling it again carries on."""
    walk = _Walk(actor, workspace, work)
    while not walk.report.finished and walk.report.undone_count < PARTS_A_CALL:
        with changing(actor, workspace, UNDONE) as change:
            walk.catch_up()
            chosen = walk.advance()
            take_back(change, [part for parts in chosen.values() for part in parts])
            for entry, parts in chosen.items():
                _mark_undone(entry, parts)
            # An undo is not itself undone, and builds on nothing.
            change.steps.clear()
            if chosen:
                change.details = {"session": next(iter(chosen)).session, "changes": sum(map(len, chosen.values()))}
    return walk.report


class _Walk:
    """Goes back from the newest entry to the work's first, gathering what later work has built on."""

    def __init__(self, actor: Actor, workspace: Workspace, work: Work) -> None:
        require(actor, workspace, Right.CURATE)
        self.report = Undoing()
        self._work = work
        self._only_user = limited_to_own_work(actor, workspace)
        log = AuditEntry.objects.filter(workspace=workspace)
        chosen = log.filter(Q(session=work.session) if work.session else Q(id=work.entry or 0))
        if (first := chosen.aggregate(first=Min("id"))["first"]) is None:
            raise NotFound("This workspace's audit log has no such session or entry.")
        if self._only_user and not chosen.filter(user=self._only_user).exists():
            raise Forbidden("This is someone else's work. An admin can undo it.")
        self._log = log.filter(id__gte=first, undone_at=None).exclude(action=UNDONE)
        self._newest = log.aggregate(newest=Max("id"))["newest"]
        self._below = self._newest + 1
        self._built_on: set[str] = set()

    def catch_up(self) -> None:
        for entry in self._log.filter(id__gt=self._newest).order_by("id").iterator(ENTRIES_AT_ONCE):
            self._built_on.update(*(part.builds_on for part in parts_of(entry)))
            self._newest = entry.id

    def advance(self) -> dict[AuditEntry, list[Part]]:
        """Decide the next stretch, and return what can be taken back."""
        stretch = self._next_stretch()
        wanted = {key for entry, parts in stretch if self._covers(entry) for part in parts for key in part.changed}
        existing = set(map(str, Memory.objects.filter(id__in=wanted).values_list("id", flat=True)))
        chosen: dict[AuditEntry, list[Part]] = {}
        for entry, parts in stretch:
            covered = self._covers(entry)
            if covered and not parts:
                forgets = entry.action == "memory.forgotten"
                self.report.note(entry, memories_in(entry), Skip.FORGOTTEN if forgets else Skip.NOT_A_MEMORY)
            for part in parts:
                skipped = self._objection(entry, part, existing) if covered else None
                if covered:
                    self.report.note(entry, part.memory_ids, skipped)
                if covered and not skipped:
                    chosen.setdefault(entry, []).append(part)
                else:
                    self._built_on |= part.builds_on
        return chosen

    def _next_stretch(self) -> list[tuple[AuditEntry, list[Part]]]:
        stretch, size = [], 0
        entries = list(self._log.filter(id__lt=self._below).order_by("-id")[:ENTRIES_AT_ONCE])
        for entry in entries:
            stretch.append((entry, parts := parts_of(entry)))
            self._below = entry.id
            if (size := size + len(parts)) >= PARTS_AT_ONCE:
                break
        self.report.finished = len(stretch) == len(entries) < ENTRIES_AT_ONCE
        return stretch

    def _covers(self, entry: AuditEntry) -> bool:
        return entry.session == self._work.session or entry.id == self._work.entry

    def _objection(self, entry: AuditEntry, part: Part, existing: set[str]) -> Skip | None:
        if self._only_user and entry.user_id != self._only_user.id:
            return Skip.NOT_YOURS
        if not part.changed <= existing:
            return Skip.FORGOTTEN
        return None if self._built_on.isdisjoint(part.changed | part.relations) else Skip.BUILT_ON


def _mark_undone(entry: AuditEntry, parts: list[Part]) -> None:
    if len(parts) == len(parts_of(entry)):
        entry.undone_at = timezone.now()
        entry.save(update_fields=["undone_at"])
    else:
        entry.details["undone_parts"] = entry.details.get("undone_parts", []) + [part.number for part in parts]
        entry.save(update_fields=["details"])
