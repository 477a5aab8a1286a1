"""Undoes a session, newest first. The preview and the undo share one walk through the audit log."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Self
from uuid import UUID

from django.db.models import Max, Min, QuerySet
from django.utils import timezone
from pydantic import Field, model_validator

from memories.core.changes import changing
from memories.models import Memory
from memories.undo.reversal import Part, memories_in, parts_of, take_back
from memories.undo.twins import Twins
from orgs.access import Actor, Right, limited_to_own_work, may_change_pinned, require
from orgs.errors import Forbidden, Invalid, NotFound
from orgs.inputs import FILLED, NUMBER, Input
from orgs.models import AuditEntry, Workspace

UNDONE = "session.undone"
OPERATOR_NAME = "operator"
LINES_LISTED = 50
ENTRIES_AT_ONCE = 50
PARTS_AT_ONCE = 1000
# So that no request runs for minutes. The caller asks again until it is finished.
PARTS_A_CALL = 5000

RowId = Annotated[int, Field(ge=1, lt=2**63), NUMBER]


class Work(Input):
    """What to undo."""

    session: Annotated[str, Field(max_length=100), FILLED] | None = Field(None, description="A session's name.")
    user: Annotated[str, Field(max_length=254), FILLED] | None = Field(
        None,
        description=f"Whose session: an email address, or `{OPERATOR_NAME}`. By default yours, or its only author's.",
    )
    entry: RowId | None = Field(None, description="Or the id of one audit entry.")

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if (self.session is None) == (self.entry is None):
            raise ValueError("Name either a session or an entry.")
        return self


class Skip(StrEnum):
    BUILT_ON = "built_on"
    FORGOTTEN = "forgotten"
    ALSO_IMPORTED = "also_imported"
    PINNED = "pinned"
    DUPLICATE = "duplicate"
    NOT_A_MEMORY = "not_a_memory"


@dataclass(frozen=True, slots=True)
class Line:
    entry: int
    action: str
    memory_id: UUID | None
    skipped: Skip | None


@dataclass
class Undoing:
    """The counts of undone and skipped changes, with the newest few of each."""

    undone_count: int = 0
    skipped_count: int = 0
    already_there_count: int = 0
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
    """Undoes the work in batches, each in its own transaction. Call it again until the report says `finished`."""
    walk = _Walk(actor, workspace, work)
    while not walk.report.finished and walk.report.undone_count < PARTS_A_CALL:
        with changing(actor, workspace, UNDONE) as change:
            walk.catch_up()
            chosen = walk.advance()
            take_back(change, [part for parts in chosen.values() for part in parts])
            for entry, parts in chosen.items():
                _mark_undone(entry, parts)
            # Not undoable.
            change.steps.clear()
            if chosen:
                changes = sum(not part.only_holds for parts in chosen.values() for part in parts)
                change.details = {"session": next(iter(chosen)).session, "changes": changes}
    return walk.report


class _Walk:
    """Goes back from the newest entry to the work's first, collecting what later work depends on."""

    def __init__(self, actor: Actor, workspace: Workspace, work: Work) -> None:
        require(actor, workspace, Right.CURATE)
        self.report = Undoing()
        self._workspace = workspace
        self._work = work
        log = AuditEntry.objects.filter(workspace=workspace)
        named = log.filter(session=work.session) if work.session else log.filter(id=work.entry or 0)
        self._author_id = _author_of(actor, named, work)
        if (user := limited_to_own_work(actor, workspace)) and user.id != self._author_id:
            raise Forbidden("This is someone else's work. An admin can undo it.")
        first = named.filter(user=self._author_id).aggregate(first=Min("id"))["first"]
        self._log = log.filter(id__gte=first, undone_at=None).exclude(action=UNDONE)
        self._newest = log.aggregate(newest=Max("id"))["newest"]
        self._below = self._newest + 1
        self._built_on: set[str] = set()
        self._held: set[str] = set()
        self._twins = Twins(workspace)
        pinned = Memory.objects.filter(workspace=workspace, pinned_trust__isnull=False).defer("text", "metadata")
        self._out_of_reach = {} if may_change_pinned(actor, workspace) else {str(each.id): each for each in pinned}

    def catch_up(self) -> None:
        """Takes account of what was written since the last batch. Call it under the workspace's lock."""
        self._twins = Twins(self._workspace)
        for entry in self._log.filter(id__gt=self._newest).order_by("id").iterator(ENTRIES_AT_ONCE):
            for part in parts_of(entry):
                self._leave(part)
            self._newest = entry.id

    def advance(self) -> dict[AuditEntry, list[Part]]:
        """Reads the next batch of entries, and returns the parts that can be taken back."""
        batch = self._next_batch()
        wanted = [part for entry, parts in batch if self._covers(entry) for part in parts]
        existing = Memory.objects.filter(id__in={key for part in wanted for key in part.changed})
        existing_ids = set(map(str, existing.values_list("id", flat=True)))
        self._twins.load(wanted)
        chosen: dict[AuditEntry, list[Part]] = {}
        for entry, parts in batch:
            covered = self._covers(entry)
            if covered and not parts:
                forgets = entry.action == "memory.forgotten"
                self.report.note(entry, memories_in(entry), Skip.FORGOTTEN if forgets else Skip.NOT_A_MEMORY)
            for part in parts:
                if covered and self._accepts(entry, part, existing_ids):
                    chosen.setdefault(entry, []).append(part)
                    self._twins.take_back(part)
                else:
                    self._leave(part)
        return chosen

    def _next_batch(self) -> list[tuple[AuditEntry, list[Part]]]:
        batch, size = [], 0
        entries = list(self._log.filter(id__lt=self._below).order_by("-id")[:ENTRIES_AT_ONCE])
        for entry in entries:
            batch.append((entry, parts := parts_of(entry)))
            self._below = entry.id
            if (size := size + len(parts)) >= PARTS_AT_ONCE:
                break
        self.report.finished = len(batch) == len(entries) < ENTRIES_AT_ONCE
        return batch

    def _covers(self, entry: AuditEntry) -> bool:
        return entry.id == self._work.entry or (entry.session, entry.user_id) == (self._work.session, self._author_id)

    def _accepts(self, entry: AuditEntry, part: Part, existing: set[str]) -> bool:
        """Decides whether the part can be taken back, and adds it to the report."""
        if part.only_holds:
            self.report.already_there_count += len(part.held)
            return True
        skipped = self._objection(entry, part, existing)
        self.report.note(entry, part.memory_ids, skipped)
        return skipped is None

    def _objection(self, entry: AuditEntry, part: Part, existing: set[str]) -> Skip | None:
        if not part.changed <= existing:
            return Skip.FORGOTTEN
        if not self._built_on.isdisjoint(part.changed | part.relations):
            return Skip.BUILT_ON
        if any(part.alters(self._out_of_reach[key]) for key in part.changed & self._out_of_reach.keys()):
            return Skip.PINNED
        if not self._held.isdisjoint(part.created):
            return Skip.ALSO_IMPORTED
        return Skip.DUPLICATE if self._twins.would_arise(entry, part) else None

    def _leave(self, part: Part) -> None:
        self._built_on |= part.builds_on
        self._held |= part.held


def _author_of(actor: Actor, entries: QuerySet[AuditEntry], work: Work) -> int | None:
    """Returns the id of the user whose work is meant, or None for the operator. Two people may use one session name."""
    found = entries.order_by().values_list("user__email", "user").distinct()
    authors: dict[str, int | None] = {email or OPERATOR_NAME: user_id for email, user_id in found}
    own = actor.user.email if actor.user else OPERATOR_NAME
    if work.user or own in authors:
        name = work.user.strip().lower() if work.user else own
        authors = {name: authors[name]} if name in authors else {}
    if not authors:
        raise NotFound("This workspace's audit log has no such session or entry.")
    if len(authors) > 1:
        raise Invalid.of("user", f"Several people have a session of that name. Name one: {', '.join(sorted(authors))}.")
    return next(iter(authors.values()))


def _mark_undone(entry: AuditEntry, parts: list[Part]) -> None:
    if len(parts) == len(parts_of(entry)):
        entry.undone_at = timezone.now()
        entry.save(update_fields=["undone_at"])
    else:
        entry.details["undone_parts"] = entry.details.get("undone_parts", []) + [part.number for part in parts]
        entry.save(update_fields=["details"])
