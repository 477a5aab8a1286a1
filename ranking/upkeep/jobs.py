"""Running upkeep: once for each workspace and UTC day, however often it is started."""

from collections.abc import Callable
from datetime import date, timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from memories.models import Memory
from memories.types import Status
from orgs.access import OPERATOR, Right, require
from orgs.models import Workspace
from ranking.models.upkeep import UpkeepRun
from ranking.search.records import count_recalls
from ranking.upkeep import archiving, consolidation, digests, homeostasis
from ranking.upkeep.progress import Overtaken

# No shorter than archiving.UNUSED_FOR, for which a report spares the memories that were brought back.
REPORTS_KEPT_FOR = timedelta(days=365)

STEPS: dict[str, Callable[[UpkeepRun], None]] = {
    UpkeepRun.Step.MEASURING: homeostasis.measure,
    UpkeepRun.Step.HOMEOSTASIS: homeostasis.balance,
    UpkeepRun.Step.ARCHIVING: archiving.archive,
    UpkeepRun.Step.CONSOLIDATION: consolidation.consolidate,
    UpkeepRun.Step.DIGESTS: digests.digest,
}


def kept_workspaces() -> QuerySet[Workspace]:
    holds_memories = Exists(Memory.objects.filter(workspace=OuterRef("id"), status=Status.CURRENT))
    unfinished = Exists(UpkeepRun.objects.filter(workspace=OuterRef("id")).exclude(step=UpkeepRun.Step.DONE))
    return Workspace.objects.filter(holds_memories | unfinished, archived_at=None).select_related("organization")


def done_on(day: date) -> Exists:
    """A condition on workspaces."""
    return Exists(UpkeepRun.objects.filter(workspace=OuterRef("id"), day=day, step=UpkeepRun.Step.DONE))


def keep_up(workspace: Workspace) -> UpkeepRun:
    """Finish today's run, after any that an earlier day left unfinished."""
    require(OPERATOR, workspace, Right.CURATE)
    today = timezone.now().date()
    # Or a memory that a search has just returned could be taken for unused.
    count_recalls()
    runs = UpkeepRun.objects.filter(workspace=workspace).select_related("workspace__organization")
    runs.get_or_create(workspace=workspace, day=today)
    for run in runs.exclude(step=UpkeepRun.Step.DONE).order_by("day"):
        while not run.done:
            try:
                STEPS[run.step](run)
            except Overtaken:
                run.refresh_from_db()
    runs.filter(day__lt=today - REPORTS_KEPT_FOR).delete()
    return runs.get(day=today)
