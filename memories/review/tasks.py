from celery import shared_task

from memories.models.review import DuplicateScan
from memories.review import duplicate_scan, stale
from orgs.jobs import JobKind

DUPLICATE_SCAN = JobKind(
    "duplicate scan", waiting=lambda: DuplicateScan.objects.filter(running=True), step=duplicate_scan.scan_some
)


@shared_task
def queue_stale_memories() -> None:
    for workspace in stale.workspaces_to_check():
        stale.queue_stale(workspace)
