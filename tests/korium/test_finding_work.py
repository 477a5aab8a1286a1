"""Looking for background work must not read a busy workspace's rows once for each idle one."""

from datetime import timedelta
from uuid import uuid4

from django.db import connection
from django.utils import timezone

from korium import tasks
from memories.models import Memory
from orgs.models import Workspace
from ranking.models import SearchRecord
from ranking.upkeep.jobs import kept_workspaces
from ranking.usage.totals import workspaces_behind

IDLE_WORKSPACES, ROWS = 100, 1000


def copy(row, **values):
    fields = {
        field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields if not field.primary_key
    }
    type(row).objects.bulk_create(type(row)(**fields | {k: v(n) for k, v in values.items()}) for n in range(ROWS))


def rows_read():
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables WHERE relname = ANY(%s)",
            [[Memory._meta.db_table, SearchRecord._meta.db_table]],
        )
        return cursor.fetchone()[0]


def test_idle_workspaces_beside_a_busy_one_cost_few_rows(cast, notes):
    memory = notes.save("Deploys freeze on Fridays.")
    notes.search("deploys")
    copy(memory, digest=str, wording_digest=int)
    copy(SearchRecord.objects.get(), id=lambda _: uuid4())
    SearchRecord.objects.update(created_at=timezone.now() - timedelta(minutes=1))
    Workspace.objects.bulk_create(
        Workspace(organization=cast.organization, slug=f"idle-{n}", name=f"Idle {n}") for n in range(IDLE_WORKSPACES)
    )
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE memories_memory, ranking_searchrecord, orgs_workspace")

    before = rows_read()
    assert list(kept_workspaces()) == list(workspaces_behind()) == [cast.inner]
    for kind in tasks.jobs.JOB_KINDS:
        list(kind.waiting().order_by().values_list(kind.organization).distinct())
    assert rows_read() - before < 10 * ROWS
