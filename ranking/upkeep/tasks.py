from celery import shared_task
from django.utils import timezone

from orgs.jobs import enqueue
from ranking.upkeep.jobs import done_on, keep_up, kept_workspaces


@shared_task
def nightly_upkeep() -> None:
    """Fan out to the workspaces that are not done yet, so that a later call finishes what a dead worker left."""
    waiting = kept_workspaces().exclude(done_on(timezone.now().date()))
    for workspace_id in waiting.values_list("id", flat=True).iterator():
        enqueue(keep_up_workspace, workspace_id)


@shared_task
def keep_up_workspace(workspace_id: int) -> None:
    if workspace := kept_workspaces().filter(id=workspace_id).first():
        keep_up(workspace)
