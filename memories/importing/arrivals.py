"""Checked rows as the memories they would become, and which of them a workspace already holds."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass

from memories.core.backup_fields import Past, PastFields
from memories.core.bulk_insert import held_ids, with_digests
from memories.core.unsaved import Unsaved
from memories.importing.jobs import actor_of
from memories.importing.survey import NO_PAST, Checked
from memories.models.imports import ImportJob, ImportKey
from memories.types import Status
from orgs.access import Right, can
from orgs.models import User

_FOR_ADMINS = ("pinned_trust", "approved_at")


@dataclass(frozen=True, slots=True)
class Arrival:
    row: Checked
    unsaved: Unsaved

    @property
    def id(self) -> uuid.UUID:
        return self.unsaved.memory.id


def arrivals_of(job: ImportJob, rows: Sequence[Checked]) -> list[Arrival]:
    actor = actor_of(job)
    is_trusted = can(actor, job.workspace, Right.MANAGE)
    authors = _authors(job, rows) if is_trusted else {}
    arrivals = []
    for row in rows:
        unsaved = Unsaved.of(actor, job.workspace, row.draft)
        unsaved.memory.status = row.status
        if row.past is not NO_PAST:
            _give_past(unsaved, row.past, is_trusted)
            if is_trusted and row.past.author is not None:
                unsaved.memory.author_id = authors.get(row.past.author.lower())
        arrivals.append(Arrival(row, unsaved))
    return arrivals


def _authors(job: ImportJob, rows: Sequence[Checked]) -> dict[str, int]:
    """Only the operator can name someone outside the organization."""
    users = User.objects.filter(email__in={row.past.author.lower() for row in rows if row.past.author})
    if job.user:
        users = users.filter(workspacepermission__content_object__organization=job.workspace.organization_id)
    return dict(users.values_list("email", "id"))


def _give_past(unsaved: Unsaved, past: Past, is_trusted: bool) -> None:
    for name in PastFields.model_fields:
        if (value := getattr(past, name)) is not None and (is_trusted or name not in _FOR_ADMINS):
            setattr(unsaved.memory, name, value)
    for turn, dates in zip(unsaved.turns, past.turns, strict=False):
        turn.saved_at = dates.saved_at or turn.saved_at
        turn.saved_again_at = dates.saved_again_at or turn.saved_at


def find_held(job: ImportJob, arrivals: Sequence[Arrival]) -> dict[uuid.UUID, uuid.UUID]:
    """For each arrival that repeats a stored memory or an earlier arrival, the id of that one."""
    holders = held_ids(job.workspace, [arrival.unsaved for arrival in arrivals])
    versions = [arrival.unsaved.memory.digest for arrival in arrivals if arrival.row.is_version]
    namesakes = with_digests(job.workspace, holders.keys() & versions)
    same_version = {tuple(version): pk for pk, *version in namesakes.values_list("pk", "digest", "saved_at", "status")}
    stored_before = set(holders.values())
    if versions:
        # A restore that was stopped leaves replaced memories without their successors, which may repeat their text.
        stored_before -= set(namesakes.filter(status=Status.REPLACED, replaced_by=None).values_list("pk", flat=True))
        # Not filtered by job in the database, which could then read all of this job's keys for each batch.
        keys = ImportKey.objects.filter(memory_id__in=stored_before, added=True).values_list("memory_id", "job_id")
        stored_before -= {memory_id for memory_id, job_id in keys if job_id == job.pk}
    held = {}
    for arrival in arrivals:
        memory = arrival.unsaved.memory
        holder = holders.setdefault(memory.digest, memory.id)
        if arrival.row.is_version:
            # Where the file itself has a text twice, as a history that went back to it does, both are kept.
            exact = same_version.get((memory.digest, memory.saved_at, memory.status))
            holder = exact or (holder if holder in stored_before else memory.id)
        if holder != memory.id:
            held[memory.id] = holder
    return held


def find_continued(job: ImportJob, arrivals: Sequence[Arrival]) -> dict[uuid.UUID, uuid.UUID]:
    """For each chat that has gone on since it was stored, the transcript that is its opening."""
    chats = [a for a in arrivals if a.unsaved.turns and a.row.status == Status.CURRENT and not a.row.is_version]
    openings = [turn.opening_digest for chat in chats for turn in chat.unsaved.turns[:-1]]
    current = with_digests(job.workspace, openings).filter(status=Status.CURRENT)
    stored = dict(current.values_list("digest", "id"))
    continued = {}
    for chat in chats:
        found = (turn.opening_digest for turn in reversed(chat.unsaved.turns) if turn.opening_digest in stored)
        if digest := next(found, None):
            continued[chat.id] = stored.pop(digest)
    return continued
