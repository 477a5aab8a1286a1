"""The Usage page with 100,000 search records and with a million."""

import uuid
from datetime import timedelta

from benchmarks import harness

# isort: split
from django.db import connection
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memories.core.drafts import Draft
from memories.save import save_memory
from orgs.models import Workspace
from ranking.models import SearchRecord
from ranking.models.usage import DailySearches, UsageCursor
from ranking.usage.totals import count_next_records

REAL_SEARCHES = 500
ROUNDS = 40

_COPY = """
    INSERT INTO ranking_searchrecord (id, workspace_id, created_at, automatic, query, options, understood, setting,
                                      results, without_fade, counted)
    SELECT gen_random_uuid(), workspace_id, created_at - random() * interval '1 hour', automatic, query, options,
           understood, setting, results, without_fade, true
    FROM ranking_searchrecord, generate_series(2, %s) WHERE workspace_id = %s"""
_COPY_GROUPS = """
    INSERT INTO ranking_unansweredquestion
        (workspace_id, by_day, count, first_day, embedding, model, asked_at, latest_id)
    SELECT r.workspace_id, '{}', 1, current_date, q.embedding, q.model, r.created_at, r.id
    FROM (SELECT * FROM ranking_searchrecord WHERE workspace_id = %s LIMIT %s) r,
         (SELECT * FROM ranking_unansweredquestion LIMIT 1) q"""


def workspace_with(records: int, texts: list[str]) -> Workspace:
    """Runs and counts a few real searches, then multiplies their records and totals. One in ten is a new group."""
    workspace = harness.workspace_named(f"usage-{records}")
    if UsageCursor.objects.filter(workspace=workspace).exists():
        return workspace
    for text in texts[:200]:
        save_memory(harness.admin(), workspace, Draft(text=text))
    search = harness.searcher(workspace)
    for number, text in enumerate(texts[:REAL_SEARCHES]):
        search_id = search(
            " ".join(text.split()[:7]) if number % 10 else "What is the parental leave policy?"
        ).search_id
        age = timedelta(days=number % 29, minutes=1)
        SearchRecord.objects.filter(id=search_id).update(created_at=F("created_at") - age)
    while count_next_records(workspace):
        pass
    copies = records // REAL_SEARCHES
    with connection.cursor() as cursor:
        cursor.execute(_COPY, [copies, workspace.id])
        cursor.execute(_COPY_GROUPS, [workspace.id, records // 10])
        cursor.execute("ANALYZE ranking_searchrecord, ranking_unansweredquestion")
    DailySearches.objects.filter(workspace=workspace).update(searches=F("searches") * copies)
    UsageCursor(workspace=workspace, created_at=timezone.now(), record_id=uuid.uuid4()).save()
    return workspace


def main() -> None:
    options = harness.arguments(__doc__).parse_args()
    texts = [note["text"] for note in harness.read_notes(options.notes, 50 * REAL_SEARCHES)[::50]]
    client = Client(headers={"Host": "localhost"})
    client.force_login(harness.admin().user)
    addresses = {size: f"/w/{workspace_with(size, texts).path}/usage/" for size in (100_000, 1_000_000)}

    def load(size: int) -> None:
        assert client.get(addresses[size]).status_code == 200

    timings = harness.interleaved({str(size): lambda _, size=size: load(size) for size in addresses}, range(ROUNDS))
    for size in addresses:
        with CaptureQueriesContext(connection) as queries:
            load(size)
        print(f"{size:,} records: {timings[str(size)]}, {len(queries)} queries")
    harness.report("a million over 100,000", timings["1000000"].p50 / timings["100000"].p50, at_most=2)


if __name__ == "__main__":
    main()
