"""Archiving what nobody uses. It is the one way in which age takes a memory out of search, so it is opt-in."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django.db import transaction
from django.db.models import BooleanField, Exists, ExpressionWrapper, OuterRef, Q, QuerySet
from django.db.models.functions import Greatest

from memories.core.trust import trust_of
from memories.models import Memory, Turn
from memories.review.acts import archive_memories
from memories.types import HALF_LIFE_DAYS
from orgs import audit
from orgs.access import OPERATOR, Actor, Right, can, readable_workspaces, require
from orgs.models import Workspace
from ranking.models.upkeep import UpkeepAct, UpkeepRun, UpkeepSetting
from ranking.upkeep.progress import next_batch, run_step
from ranking.upkeep.selectors import current, unprotected

UNUSED_FOR = timedelta(days=180)
STALE_FOR = timedelta(days=14)
EXAMPLES = 10
SAMPLE = 1000

_USES = ("saved_at", "current_since", "labelled_at", "saved_again_at", "confirmed_at", "closed_at", "usage__last_seen")


@dataclass(frozen=True, slots=True)
class Preview:
    """What archiving would take out of one workspace's search today."""

    workspace: Workspace
    memories: int
    unused: int
    stale: int
    estimated: bool
    examples: list[UpkeepAct]
    """Unsaved acts for the newest of them, which people are likeliest to miss."""

    @property
    def total(self) -> int:
        return self.unused + self.stale


def archiving_is_on(organization_id: int) -> bool:
    return UpkeepSetting.objects.filter(organization_id=organization_id, archiving=True).exists()


@transaction.atomic
def set_archiving(actor: Actor, workspace: Workspace, on: bool) -> None:
    require(actor, workspace, Right.CHANGE_SETTINGS)
    organization = workspace.organization
    setting = UpkeepSetting.objects.select_for_update().get_or_create(organization=organization)[0]
    if setting.archiving != on:
        setting.archiving = on
        setting.save()
        details = {"archiving": on}
        audit.record(actor, "upkeep.setting_changed", organization=organization, workspace=workspace, details=details)


def preview_archiving(actor: Actor, workspace: Workspace, day: date, *, exact: bool = False) -> list[Preview]:
    """Previews this workspace, or every shared one for an actor who can turn archiving on. Large ones are sampled."""
    require(actor, workspace, Right.READ)
    covered = [workspace]
    if can(actor, workspace, Right.CHANGE_SETTINGS):
        covered = [each for each in readable_workspaces(actor, workspace.organization) if not each.is_personal]
    return [_preview(each, day, exact) for each in covered if not each.is_archived]


def archive(run: UpkeepRun) -> None:
    with run_step(run):
        # Asked for every batch, so that turning it off stops a run that has begun.
        if not archiving_is_on(run.workspace.organization_id):
            run.advance()
            return
        candidates = _candidates(run.workspace, run.day).filter(id__in=next_batch(run))
        acts = list(_due(candidates.order_by("-saved_at", "-id"), run.day, run))
        archive_memories(OPERATOR.in_session(run.archiving_session), run.workspace, [act.memory_id for act in acts])
        UpkeepAct.objects.bulk_create(acts)
        run.archiving = True
        run.archived += len(acts)


def _preview(workspace: Workspace, day: date, exact: bool) -> Preview:
    candidates, memories = _candidates(workspace, day), current(workspace).count()
    if estimated := memories > SAMPLE and not exact:
        # Ids are random, so the lowest are a fair sample.
        candidates = candidates.filter(
            id__in=list(current(workspace).order_by("id").values_list("id", flat=True)[:SAMPLE])
        )
    kinds: Counter[str] = Counter()
    examples = []
    for act in _due(candidates.order_by("-saved_at", "-id").iterator(), day):
        kinds[act.kind] += 1
        if kinds.total() <= EXAMPLES:
            examples.append(act)
    scale = memories / SAMPLE if estimated else 1
    unused, stale = (round(kinds[kind] * scale) for kind in UpkeepAct.ARCHIVINGS)
    return Preview(workspace, memories, unused, stale, estimated, examples)


def _candidates(workspace: Workspace, day: date) -> QuerySet[Memory]:
    """Selects the unused memories, annotated `unused`, and all agents' notes, whose trust `_due` then checks."""
    since = datetime.combine(day - UNUSED_FOR + timedelta(days=1), time(), UTC)
    grown = Turn.objects.filter(memory=OuterRef("id"), saved_again_at__gte=since)
    unused = Q(type__in=HALF_LIFE_DAYS, last_used__lt=since) & (Q(turn_count=0) | ~Exists(grown))
    # Undo restores a memory's old dates, so without this the next night would archive it again.
    brought_back = UpkeepAct.objects.filter(
        memory=OuterRef("id"), kind__in=UpkeepAct.ARCHIVINGS, run__day__gt=day - UNUSED_FOR
    )
    return (
        unprotected(workspace)
        .alias(last_used=Greatest(*_USES))
        .filter(unused | Q(by_agent=True, turn_count=0), ~Exists(brought_back))
        .annotate(unused=ExpressionWrapper(unused, BooleanField()))
        .defer("text", "metadata")
    )


def _due(candidates: Iterable[Any], day: date, run: UpkeepRun | None = None) -> Iterator[UpkeepAct]:
    for memory in candidates:
        # Stale 14 days ago means stale ever since: a later confirmation counts as made on that day.
        if memory.unused or trust_of(memory, day - STALE_FOR).stale:
            kind = UpkeepAct.Kind.UNUSED if memory.unused else UpkeepAct.Kind.STALE
            yield UpkeepAct(run_id=run.id if run else None, memory_id=memory.id, kind=kind)
