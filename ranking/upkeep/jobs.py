"""Running upkeep: once for each workspace and UTC day, however often it is started."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from orgs.access import OPERATOR, Right, require
from orgs.models import Workspace
from ranking.models.upkeep import UpkeepRun
from ranking.search.records import count_recalls
from ranking.upkeep import archiving, consolidation, digests, homeostasis
from ranking.upkeep.progress import Overtaken

# At least archiving.UNUSED_FOR: the reports are how archiving knows which memories were restored.
REPORTS_KEPT_FOR = timedelta(days=365)

STEPS: dict[str, Callable[[UpkeepRun], None]] = {
    UpkeepRun.Step.MEASURING: homeostasis.measure,
    UpkeepRun.Step.HOMEOSTASIS: homeostasis.balance,
    UpkeepRun.Step.ARCHIVING: archiving.archive,
    UpkeepRun.Step.CONSOLIDATION: consolidation.consolidate,
    UpkeepRun.Step.DIGESTS: digests.digest,
}


def kept_workspaces() -> QuerySet[Workspace]:
    holds_memories = Q(index_state__entry_count__gt=0)
    unfinished = Exists(UpkeepRun.objects.filter(workspace=OuterRef("id")).exclude(step=UpkeepRun.Step.DONE))
    return Workspace.objects.filter(holds_memories | unfinished, archived_at=None).select_related("organization")


def start_run(workspace: Workspace) -> UpkeepRun:
    """Returns today's run, which it creates if need be, and drops old reports."""
    today = timezone.now().date()
    runs = UpkeepRun.objects.filter(workspace=workspace)
    runs.filter(day__lt=today - REPORTS_KEPT_FOR).delete()
    return runs.get_or_create(workspace=workspace, day=today)[0]


def runs_due() -> QuerySet[UpkeepRun]:
    """Selects each workspace's earliest unfinished run."""
    unfinished = UpkeepRun.objects.filter(workspace__archived_at=None).exclude(step=UpkeepRun.Step.DONE)
    earlier = unfinished.filter(workspace=OuterRef("workspace"), day__lt=OuterRef("day"))
    return unfinished.exclude(Exists(earlier)).select_related("workspace__organization")


def take_step(run: UpkeepRun) -> bool:
    # First, or a memory that a search has just returned could be taken for unused.
    count_recalls()
    with suppress(Overtaken):
        STEPS[run.step](run)
    return True


def keep_up(workspace: Workspace) -> UpkeepRun:
    """Finishes today's run in this process, after any that an earlier day left unfinished."""
    require(OPERATOR, workspace, Right.CURATE)
    todays = start_run(workspace)
    while run := runs_due().filter(workspace=workspace).first():
        take_step(run)
    todays.refresh_from_db()
    return todays
