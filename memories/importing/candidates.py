"""Staged rows as the memories that they would become, and the decision that is taken on each."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from django.utils.functional import cached_property
from pydantic import BaseModel

from memories.core.backup_fields import Past, PastFields
from memories.core.drafts import Draft
from memories.core.tombstones import KeptTombstone
from memories.core.unsaved import Unsaved
from memories.importing.jobs import actor_of, options_of
from memories.importing.rows import DateSource
from memories.models import Memory
from memories.models.imports import ImportJob, ImportRow, RowOutcome
from orgs.access import Actor, Right, can, may_change_pinned
from orgs.models import User, Workspace

BATCH_ROWS = 1000
BATCH_CHARACTERS = 400_000
# The status of a staged row that is a backup's tombstone, and no memory.
TOMBSTONE = "tombstone"
FILE_TIME: DateSource = "the file's time"

_RESTORED_BY_ADMINS = ("pinned_trust", "approved_at")


class RowContent(BaseModel):
    """What `ImportRow.content` holds for a memory."""

    draft: Draft
    past: Past | None = None
    is_version: bool = False

    @classmethod
    def parse(cls, content: str) -> "RowContent":
        return cls.model_validate(json.loads(content))


@dataclass
class Importer:
    """Who runs an import, and what they may do. It is read again for each batch."""

    actor: Actor
    workspace: Workspace
    is_admin: bool
    may_change_pinned: bool
    default_date: datetime | None
    _author_ids: dict[str, int | None] = field(default_factory=dict)

    @classmethod
    def of(cls, job: ImportJob) -> "Importer":
        actor, workspace = actor_of(job), job.workspace
        is_admin = can(actor, workspace, Right.MANAGE)
        return cls(actor, workspace, is_admin, may_change_pinned(actor, workspace), options_of(job).date)

    def may_change(self, memory: Memory) -> bool:
        return self.may_change_pinned or not memory.pinned

    def author_id(self, email: str) -> int | None:
        """Returns the account of a backup's author. Only the operator can name someone outside the organization."""
        if email not in self._author_ids:
            users = User.objects.filter(email=email.lower())
            if self.actor.user:
                users = users.filter(workspacepermission__content_object__organization=self.workspace.organization_id)
            self._author_ids[email] = users.values_list("id", flat=True).first()
        return self._author_ids[email]


@dataclass(eq=False)
class Candidate:
    """A staged row. Its content is parsed only when needed, which a sync's unchanged file never is."""

    row: ImportRow
    importer: Importer

    @cached_property
    def content(self) -> RowContent:
        return RowContent.parse(self.row.content)

    @property
    def draft(self) -> Draft:
        return self.content.draft

    @property
    def memory(self) -> Memory:
        return self.unsaved.memory

    @cached_property
    def unsaved(self) -> Unsaved:
        draft, importer = self.draft, self.importer
        if draft.saved_at is None and importer.default_date:
            draft = draft.model_copy(update={"saved_at": importer.default_date})
        unsaved = Unsaved.of(importer.actor, importer.workspace, draft)
        unsaved.memory.status = self.row.status
        if past := self.content.past:
            _restore_past(unsaved, past, importer)
        return unsaved


@dataclass
class Decision:
    candidate: Candidate
    outcome: RowOutcome
    held: Memory | None = None
    """The memory that the row matches, replaces or takes over."""
    remark: str = ""
    """The cause of a refusal, or else a notice for the report."""
    earlier: list[Memory] = field(default_factory=list)
    """Older texts of the row's file, which plain imports stored and a first sync replaces."""

    @property
    def memory_id(self) -> UUID:
        """The memory that stands for the row once it is stored."""
        is_new = self.held is None or self.outcome == RowOutcome.REPLACE
        return self.candidate.memory.id if is_new else self.held.id  # type: ignore[union-attr]


@dataclass(frozen=True)
class RowBatch:
    """Rows that are stored in one transaction. `last` is the number of the last of them."""

    candidates: list[Candidate]
    tombstones: list[KeptTombstone]
    last: int


def batches_of(job: ImportJob) -> Iterator[RowBatch]:
    """Yields the rows after the job's cursor, in batches of bounded size."""
    last = job.cursor
    while sizes := list(job.rows.filter(number__gt=last).order_by("number").values_list("number", "size")[:BATCH_ROWS]):
        after, characters = last, 0
        for last, size in sizes:  # noqa: B007
            if (characters := characters + size) >= BATCH_CHARACTERS:
                break
        rows = list(job.rows.filter(number__gt=after, number__lte=last).defer("digests").order_by("number"))
        importer = Importer.of(job)
        yield RowBatch(
            [Candidate(row, importer) for row in rows if row.status != TOMBSTONE],
            [KeptTombstone.model_validate_json(row.content) for row in rows if row.status == TOMBSTONE],
            last,
        )


def _restore_past(unsaved: Unsaved, past: Past, importer: Importer) -> None:
    for name in PastFields.model_fields:
        if (value := getattr(past, name)) is not None and (importer.is_admin or name not in _RESTORED_BY_ADMINS):
            setattr(unsaved.memory, name, value)
    if importer.is_admin and past.author is not None:
        unsaved.memory.author_id = importer.author_id(past.author)
    for turn, dates in zip(unsaved.turns, past.turns, strict=False):
        turn.saved_at = dates.saved_at or turn.saved_at
        turn.saved_again_at = dates.saved_again_at or turn.saved_at
