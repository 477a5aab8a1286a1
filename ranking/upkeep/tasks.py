from celery import shared_task
from django.db.models import Exists, OuterRef
from django.utils import timezone

from orgs.jobs import JobKind, wake
from ranking.models.upkeep import UpkeepRun
from ranking.upkeep.jobs import kept_workspaces, runs_due, start_run, take_step

UPKEEP = JobKind("upkeep", waiting=runs_due, step=take_step)


@shared_task
def start_nightly_upkeep() -> None:
    started = Exists(UpkeepRun.objects.filter(workspace=OuterRef("id"), day=timezone.now().date()))
    for workspace in kept_workspaces().exclude(started).iterator():
        start_run(workspace)
        wake(workspace.organization_id)
