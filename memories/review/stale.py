"""Asking whether a memory is still true: when its trust has run low, or a file that it is about has changed."""

import heapq
import uuid
from datetime import timedelta
from typing import Annotated, Self
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from pydantic import Field, model_validator

from memories.core.changes import changing
from memories.core.drafts import FilePath
from memories.core.trust import trust_of
from memories.models import Memory, Usage
from memories.models.memory import RECENT_DAYS
from memories.models.review import Kind, Outcome, Reason, ReviewItem
from memories.review.queue import raise_item
from memories.types import Status
from orgs.access import OPERATOR, Actor, Right, require
from orgs.inputs import Write
from orgs.models import Workspace

MOST_QUEUED = 20
MAX_REPORTED_FILES = 1000

_STALE_GROUP = uuid.UUID(int=0)
Paths = Annotated[list[FilePath], Field(max_length=MAX_REPORTED_FILES)]


class ChangedFiles(Write):
    changed: Paths = Field(default_factory=list, description="Paths that have changed, as memories name them.")
    gone: Paths = Field(default_factory=list, description="Paths that no longer exist.")

    @model_validator(mode="after")
    def _some(self) -> Self:
        if not self.changed and not self.gone:
            raise ValueError("Name at least one path, in changed or in gone.")
        return self


def report_changed_files(actor: Actor, workspace: Workspace, report: ChangedFiles) -> list[ReviewItem]:
    """Raises and returns an item for each memory about these files. Trust stays, as it may still be true."""
    require(actor, workspace, Right.SAVE)
    with changing(actor.in_session(report.session), workspace, "review.raised") as change:
        asked = ReviewItem.objects.filter(workspace=workspace, kind=Kind.STALE, outcome=Outcome.OPEN)
        about_them = Memory.objects.filter(files__overlap=report.changed + report.gone).exclude(files=[])
        memories = about_them.filter(workspace=workspace, status=Status.CURRENT).exclude(
            id__in=asked.exclude(reason=Reason.LOW_TRUST).values("memory")
        )
        gone, group, raised = set(report.gone), uuid.uuid4(), []
        for memory in memories.only("files").order_by("saved_at"):
            reason = Reason.FILE_CHANGED if gone.isdisjoint(memory.files) else Reason.FILE_GONE
            raised.append(raise_item(change, Kind.STALE, reason, memory.id, group=group))
        asked.filter(reason=Reason.LOW_TRUST, memory__in=[item.memory_id for item in raised if item]).delete()
    return list(filter(None, raised))


def workspaces_to_check() -> QuerySet[Workspace]:
    recalled = _recently_recalled().values("memory__workspace")
    queued = ReviewItem.objects.filter(reason=Reason.LOW_TRUST, outcome=Outcome.OPEN).values("workspace")
    active = Workspace.objects.filter(archived_at=None).select_related("organization")
    return active.filter(id__in=recalled) | active.filter(id__in=queued)


def queue_stale(workspace: Workspace) -> None:
    """Makes the queue hold the stale memories that searches return most, and no others."""
    wanted = _most_retrieved_stale(workspace)
    with changing(OPERATOR, workspace, "review.raised") as change:
        queued = ReviewItem.objects.filter(workspace=workspace, reason=Reason.LOW_TRUST, outcome=Outcome.OPEN)
        queued.exclude(memory__in=wanted).delete()
        today = timezone.now().date()
        for memory in Memory.objects.filter(id__in=wanted).exclude(id__in=queued.values("memory")):
            if trust_of(memory, today).stale:
                raise_item(change, Kind.STALE, Reason.LOW_TRUST, memory.id, group=_STALE_GROUP)


def _recently_recalled() -> QuerySet[Usage]:
    return Usage.objects.filter(last_seen__gte=timezone.now() - timedelta(days=RECENT_DAYS))


def _most_retrieved_stale(workspace: Workspace) -> list[UUID]:
    now = timezone.now()
    items = ReviewItem.objects.filter(workspace=workspace, kind=Kind.STALE)
    left_alone = items.filter(outcome=Outcome.KEPT, created_at__gte=now - timedelta(days=RECENT_DAYS))
    asked_otherwise = items.filter(outcome=Outcome.OPEN).exclude(reason=Reason.LOW_TRUST)
    recalled = (
        _recently_recalled()
        .filter(memory__workspace=workspace, memory__status=Status.CURRENT, memory__pinned_trust=None)
        .exclude(memory__in=(left_alone | asked_otherwise).values("memory"))
        .select_related("memory")
        .defer("memory__text", "memory__metadata")
    )
    stale = (used for used in recalled.iterator() if trust_of(used.memory, now.date()).stale)
    most = heapq.nlargest(
        MOST_QUEUED, stale, lambda used: (used.recent_recalls(now.date()), used.recall_count, used.pk)
    )
    return [used.memory_id for used in most]
