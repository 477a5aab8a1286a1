from celery import shared_task

from memories.review import duplicate_scan, stale
from orgs.jobs import enqueue


@shared_task
def queue_stale_memories() -> None:
    for workspace in stale.workspaces_to_check():
        stale.queue_stale(workspace)


@shared_task
def scan_for_duplicates(workspace_id: int) -> None:
    """A batch a task, so that other jobs get their turn."""
    if duplicate_scan.scan_some(workspace_id):
        enqueue(scan_for_duplicates, workspace_id)


@shared_task
def resume_scans() -> None:
    for workspace_id in duplicate_scan.stalled_scans().values_list("workspace", flat=True):
        enqueue(scan_for_duplicates, workspace_id)
