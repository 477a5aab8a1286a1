"""Adding new search records to the running totals, and taking expired days off them."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, NullIf
from django.utils import timezone

from memories.index.entries import lock_index
from memories.models import Memory
from orgs.many_rows import any_of, insert_or_update
from orgs.models import Token, Workspace
from ranking.models import SearchRecord
from ranking.models.usage import DailySearches, RecallCount, SearchFeedback, UnansweredQuestion, UsageCursor
from ranking.search.records import KEPT_FOR
from ranking.usage.fade_effect import brought_onto_page, put_first
from ranking.usage.privacy import without_personal
from ranking.usage.unanswered import embed_unanswered, found_nothing, group_unanswered

RECORDS_AT_ONCE = 200
# A record is dated just before it commits, so the cursor stays this far behind the clock or it could pass one.
SETTLED_AFTER = timedelta(seconds=5)
_LONG_AGO = datetime.fromtimestamp(0, UTC)


def first_day_shown() -> date:
    return timezone.now().date() - KEPT_FOR + timedelta(days=1)


def workspaces_behind() -> QuerySet[Workspace]:
    """Returns the workspaces whose newest settled record is not the one at their cursor."""
    uncounted = SearchRecord.objects.filter(
        # A range leaves the planner only this workspace's index. Else it may read a busy one's records for every other.
        workspace__gte=OuterRef("id"),
        workspace__lte=OuterRef("id"),
        created_at__gte=Coalesce(OuterRef("usage_cursor__created_at"), _LONG_AGO),
        created_at__lt=timezone.now() - SETTLED_AFTER,
    )
    newest = Subquery(uncounted.order_by("workspace_id", "-created_at", "-id").values("id")[:1])
    behind = Workspace.objects.alias(record=NullIf(newest, "usage_cursor__record_id"))
    return behind.filter(record__isnull=False, owner=None)


def count_next_records(workspace: Workspace) -> bool:
    """Adds the next batch of a workspace's records to its totals. Returns whether there was one."""
    records = SearchRecord.objects.filter(workspace=workspace, created_at__lt=timezone.now() - SETTLED_AFTER)
    if cursor := UsageCursor.objects.filter(workspace=workspace).first():
        later = Q(created_at__gt=cursor.created_at) | Q(id__gt=cursor.record_id)
        records = records.filter(later, created_at__gte=cursor.created_at)
    if not (batch := list(records.order_by("created_at", "id")[:RECORDS_AT_ONCE])):
        return False
    counted = without_personal(workspace, batch)
    vectors = embed_unanswered(counted)
    with transaction.atomic():
        # Under the lock, so that a forget cannot erase a query or a memory between reading and storing it.
        lock_index(workspace.id)
        kept = SearchRecord.objects.filter(id__in=[record.id for record in counted]).exclude(query="")
        with_query = set(kept.values_list("id", flat=True))
        _count_searches(workspace, counted)
        _count_recalls(workspace, counted)
        group_unanswered(workspace, [record for record in counted if record.id in with_query], vectors)
        UsageCursor(workspace=workspace, created_at=batch[-1].created_at, record_id=batch[-1].id).save()
    return True


def drop_expired_usage() -> None:
    first_day = first_day_shown()
    DailySearches.objects.filter(day__lt=first_day).delete()
    SearchFeedback.objects.filter(given_at__lt=timezone.now() - KEPT_FOR).delete()
    for model in (RecallCount, UnansweredQuestion):
        while _drop_some_days(model.objects.filter(first_day__lt=first_day), first_day):
            pass


@transaction.atomic
def _drop_some_days(expired: QuerySet[RecallCount] | QuerySet[UnansweredQuestion], first_day: date) -> bool:
    if (workspace_id := expired.values_list("workspace", flat=True).first()) is None:
        return False
    lock_index(workspace_id)
    for row in expired.filter(workspace=workspace_id)[:RECORDS_AT_ONCE]:
        row.drop_days_before(first_day)
        if row.count:
            row.save(update_fields=["by_day", "count", "first_day"])
        else:
            row.delete()
    return True


def _count_searches(workspace: Workspace, records: Sequence[SearchRecord]) -> None:
    tokens = Token.objects.filter(id__in={record.token_id for record in records}, kind=Token.Kind.AGENT)
    agents = set(tokens.values_list("id", flat=True))
    by_day_and_agent = defaultdict(list)
    for record in records:
        by_day_and_agent[record.created_at.date(), record.token_id if record.token_id in agents else None].append(
            record
        )
    for (day, agent_id), searches in by_day_and_agent.items():
        row = DailySearches.objects.get_or_create(workspace=workspace, day=day, agent_id=agent_id)[0]
        asked = [record for record in searches if not record.automatic]
        row.searches += len(searches)
        row.automatic += len(searches) - len(asked)
        row.unanswered += sum(map(found_nothing, asked))
        for record in asked:
            first, brought = put_first(record), brought_onto_page(record)
            row.first_changed += first is not None
            row.brought_onto_page += brought is not None
            if first or (brought and row.fade_example_id is None):
                row.fade_example_id = record.id
        row.save()


def _count_recalls(workspace: Workspace, records: Sequence[SearchRecord]) -> None:
    days = defaultdict(list)
    for record in records:
        for memory_id in {UUID(result["memory_id"]) for result in record.results if not result["weak"]}:
            days[memory_id].append(record.created_at.date())
    rows = {row.pk: row for row in RecallCount.objects.filter(workspace=workspace, memory__in=any_of(days))}
    first_time = Memory.objects.filter(workspace=workspace, id__in=any_of(days.keys() - rows.keys()))
    rows |= {each: RecallCount(workspace=workspace, memory_id=each) for each in first_time.values_list("id", flat=True)}
    for memory_id, row in rows.items():
        for day in days[memory_id]:
            row.count_on(day)
    insert_or_update(RecallCount, rows.values())
