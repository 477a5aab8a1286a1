from celery import shared_task

from orgs.jobs import JobKind
from ranking.usage import totals

USAGE_TOTALS = JobKind(
    "usage totals", waiting=totals.workspaces_behind, step=totals.count_next_records, organization="organization"
)


@shared_task
def drop_expired_usage() -> None:
    totals.drop_expired_usage()
