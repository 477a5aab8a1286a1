"""Archiving what nobody uses. It is the one way in which age takes a memory out of search, so it is opt-in."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import chain
from typing import Any

from django.db import transaction
from django.db.models import BooleanField, Count, Exists, ExpressionWrapper, OuterRef, Q, QuerySet
from django.db.models.functions import Greatest

from memories.core.selectors import NEWEST_FIRST
from memories.core.staleness import stale_on
from memories.models import Memory, Turn
from memories.models.memory import MemoryQuerySet
from memories.review.acts import archive_memories
from memories.types import HALF_LIFE_DAYS
from orgs import audit
from orgs.access import OPERATOR, Actor, Right, can, readable_workspaces, require
from orgs.models import Workspace
from ranking.models.upkeep import UpkeepAct, UpkeepRun, UpkeepSetting
from ranking.upkeep.progress import next_batch, run_step
from ranking.upkeep.selectors import UNPROTECTED, current

UNUSED_FOR = timedelta(days=180)
STALE_FOR = timedelta(days=14)
EXAMPLES = 10
SAMPLE = 1000
WORKSPACES_SHOWN = 20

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


@dataclass(frozen=True, slots=True)
class Previews:
    shown: list[Preview]
    """Of the workspaces that would lose the most."""
    more_workspaces: int
    total: int
    estimated: bool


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


def preview_archiving(actor: Actor, workspace: Workspace, day: date, *, exact: bool = False) -> Previews:
    """Previews this workspace, or every shared one for an actor who can turn archiving on. Large ones are sampled."""
    require(actor, workspace, Right.READ)
    covered = Workspace.objects.filter(pk=workspace.pk).select_related("organization")
    if can(actor, workspace, Right.CHANGE_SETTINGS):
        covered = readable_workspaces(actor, workspace.organization).filter(owner=None)
    held = Memory.objects.current().filter(workspace__in=covered.filter(archived_at=None))
    sizes = dict(held.values_list("workspace").annotate(Count("id")))
    # Ids are random, so the lowest are a fair sample.
    samples = {
        key: list(current(key).order_by("id").values_list("id", flat=True)[:SAMPLE])
        for key, size in sizes.items()
        if size > SAMPLE and not exact
    }
    counted = Q(workspace__in=sizes.keys() - samples.keys()) | Q(id__in=list(chain(*samples.values())))
    due = _due(Memory.objects.current().filter(counted), day)
    counts: defaultdict[int, Counter[bool]] = defaultdict(Counter)
    for key, unused, count in due.values_list("workspace", "unused").annotate(Count("id")):
        counts[key][unused] = round(count * sizes[key] / SAMPLE) if key in samples else count
    most = sorted(counts, key=lambda key: -counts[key].total())[:WORKSPACES_SHOWN]
    shown = [
        Preview(
            each,
            sizes[each.pk],
            counts[each.pk][True],
            counts[each.pk][False],
            each.pk in samples,
            _acts(due.filter(workspace=each).order_by(*NEWEST_FIRST)[:EXAMPLES]),
        )
        for each in covered.filter(pk__in=most)
    ]
    return Previews(shown, len(counts) - len(shown), sum(each.total() for each in counts.values()), bool(samples))


def archive(run: UpkeepRun) -> None:
    with run_step(run):
        # Asked for every batch, so that turning it off stops a run that has begun.
        if not archiving_is_on(run.workspace.organization_id):
            run.advance()
            return
        acts = _acts(_due(current(run.workspace).filter(id__in=next_batch(run)), run.day).order_by(*NEWEST_FIRST), run)
        archive_memories(OPERATOR.in_session(run.archiving_session), run.workspace, [act.memory_id for act in acts])
        UpkeepAct.objects.bulk_create(acts)
        run.archiving = True
        run.archived += len(acts)


def _due(memories: MemoryQuerySet, day: date) -> QuerySet[Any]:
    """Selects the unused memories, annotated `unused`, and agents' notes that have long been stale."""
    since = datetime.combine(day - UNUSED_FOR + timedelta(days=1), time(), UTC)
    grown = Turn.objects.filter(memory=OuterRef("id"), saved_again_at__gte=since)
    unused = Q(type__in=HALF_LIFE_DAYS, last_used__lt=since) & (Q(turn_count=0) | ~Exists(grown))
    # Undo restores a memory's old dates, so without this the next night would archive it again.
    brought_back = UpkeepAct.objects.filter(
        memory=OuterRef("id"), kind__in=UpkeepAct.ARCHIVINGS, run__day__gt=day - UNUSED_FOR
    )
    # Stale 14 days ago means stale ever since: a later confirmation counts as made on that day.
    stale = Q(by_agent=True, turn_count=0) & stale_on(day - STALE_FOR)
    return (
        memories.filter(UNPROTECTED)
        .alias(last_used=Greatest(*_USES))
        .filter(unused | stale, ~Exists(brought_back))
        .annotate(unused=ExpressionWrapper(unused, BooleanField()))
    )


def _acts(due: QuerySet[Any], run: UpkeepRun | None = None) -> list[UpkeepAct]:
    kinds = {True: UpkeepAct.Kind.UNUSED, False: UpkeepAct.Kind.STALE}
    rows = due.values_list("id", "unused")
    return [UpkeepAct(run_id=run.id if run else None, memory_id=key, kind=kinds[unused]) for key, unused in rows]
