"""Reading a workspace's usage from the running totals, in a fixed number of queries."""

from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Count, Q
from django.db.models.functions import TruncDate
from django.utils import timezone

from memories.core.cards import as_cards
from memories.core.staleness import trust_has_expired
from memories.models import Memory
from memories.review.conflicts import conflicts_among
from memories.types import Status
from orgs.access import Actor, Right, require
from orgs.errors import NotFound
from orgs.models import AuditEntry, Token, Workspace
from ranking.models import SearchRecord
from ranking.models.tuning import Question
from ranking.models.usage import DailySearches, RecallCount, SearchFeedback, UnansweredQuestion
from ranking.search.records import KEPT_FOR
from ranking.tuning.questions import tidied
from ranking.usage.fade_effect import brought_onto_page, put_first
from ranking.usage.schemas import (
    Activity,
    AgentActivity,
    CommonQuestion,
    FadeEffect,
    FadeExample,
    FeedbackSummary,
    GivenFeedback,
    MemoryOpening,
    RecalledMemory,
    Unanswered,
    UsageDay,
    UsageReport,
)
from ranking.usage.totals import first_day_shown

ROWS_SHOWN = 10
EXAMPLES_SHOWN = 3
OPENING_CHARACTERS = 300
SAVING_ACTIONS = ("memory.saved", "memory.saved_again", "memory.edited", "memory.replaced", "memory.proposed")


def read_usage(actor: Actor, workspace: Workspace) -> UsageReport:
    require(actor, workspace, Right.ADMINISTER)
    if workspace.is_personal:
        raise NotFound("Korium keeps no usage figures for a personal workspace.")
    daily = DailySearches.objects.filter(workspace=workspace, day__gte=first_day_shown())
    rows = list(daily.select_related("agent").order_by("-day"))
    asked = sum(row.searches - row.automatic for row in rows)
    return UsageReport(
        days=_days(workspace, rows),
        unanswered=_unanswered(workspace, sum(row.unanswered for row in rows), asked),
        fade=FadeEffect(
            searches=asked,
            first_changed=sum(row.first_changed for row in rows),
            brought_onto_page=sum(row.brought_onto_page for row in rows),
            examples=_fade_examples(workspace, [row.fade_example_id for row in rows if row.fade_example_id]),
        ),
        most_recalled=_most_recalled(workspace),
        feedback=_feedback(workspace),
    )


def _days(workspace: Workspace, rows: Sequence[DailySearches]) -> list[UsageDay]:
    first_day = first_day_shown()
    days = {(day := first_day + timedelta(days=number)): UsageDay(day=day) for number in range(KEPT_FOR.days)}

    def add(day: date, agent_id: int | None, name: str, searches: int = 0, saves: int = 0) -> None:
        total = days[day]
        own: Activity | None = next((each for each in total.agents if each.id == agent_id), None)
        if own is None and agent_id:
            total.agents.append(own := AgentActivity(id=agent_id, name=name))
        for activity in (total, own or total.people):
            activity.searches += searches
            activity.saves += saves

    for row in rows:
        add(row.day, row.agent_id, row.agent.name if row.agent else "", searches=row.searches)
    start = datetime.combine(first_day, time(), UTC)
    entries = AuditEntry.objects.filter(workspace=workspace, action__in=SAVING_ACTIONS, created_at__gte=start)
    grouped = entries.values_list(TruncDate("created_at"), "token", "token__kind", "token__name").annotate(Count("id"))
    for day, token_id, kind, name, saves in grouped:
        add(day, token_id if kind == Token.Kind.AGENT else None, name, saves=saves)
    return list(days.values())


def _unanswered(workspace: Workspace, searches: int, asked: int) -> Unanswered:
    groups = UnansweredQuestion.objects.filter(workspace=workspace, latest__query__gt="").order_by(
        "-count", "-asked_at"
    )
    questions = [
        CommonQuestion(query=query, count=count, asked_on=asked_at.date())
        for query, count, asked_at in groups.values_list("latest__query", "count", "asked_at")[:ROWS_SHOWN]
    ]
    return Unanswered(searches=searches, share=searches / (asked or 1), questions=questions)


def _fade_examples(workspace: Workspace, record_ids: Sequence[UUID]) -> list[FadeExample]:
    newest = SearchRecord.objects.filter(id__in=record_ids[: KEPT_FOR.days]).exclude(query="").order_by("-created_at")
    sides = {}
    for record in newest:
        if moved := put_first(record) or brought_onto_page(record):
            sides[record] = moved, UUID(record.without_fade["first"]["memory_id"])
    memories = _cards(workspace, (memory_id for pair in sides.values() for memory_id in pair))
    examples: dict[str, FadeExample] = {}
    for record, (moved_id, first_id) in sides.items():
        if moved_id != first_id and moved_id in memories and first_id in memories:
            example = FadeExample(
                query=record.query,
                first_changed=record.without_fade["first_changed"],
                with_fade=MemoryOpening(**_opening(memories[moved_id])),
                without_fade=MemoryOpening(**_opening(memories[first_id])),
            )
            examples.setdefault(record.query, example)
    return sorted(examples.values(), key=lambda example: not example.first_changed)[:EXAMPLES_SHOWN]


def _most_recalled(workspace: Workspace) -> list[RecalledMemory]:
    rows = RecallCount.objects.filter(workspace=workspace, memory__status=Status.CURRENT).order_by("-count")
    counts = dict(rows.values_list("memory", "count")[:ROWS_SHOWN])
    memories, conflicts, today = _cards(workspace, counts), conflicts_among(counts), timezone.now().date()
    return [
        RecalledMemory(
            **_opening(memories[memory_id]),
            recalls=count,
            stale=trust_has_expired(memories[memory_id], today),
            conflicts=conflicts[memory_id].ids if memory_id in conflicts else [],
        )
        for memory_id, count in counts.items()
        if memory_id in memories
    ]


def _feedback(workspace: Workspace) -> FeedbackSummary:
    given = SearchFeedback.objects.filter(workspace=workspace, is_shown=True, given_at__gte=timezone.now() - KEPT_FOR)
    totals = given.aggregate(yes=Count("id", Q(helpful=True)), no=Count("id", Q(helpful=False)))
    rows = list(given.filter(search__query__gt="").select_related("search").order_by("-given_at")[:ROWS_SHOWN])
    about = {row: row.memory_id or _first_relevant(row.search) for row in rows}
    memories = _cards(workspace, filter(None, about.values()))
    queries = {row: tidied(row.search.query) for row in rows}
    saved = set(
        Question.objects.filter(workspace=workspace, query__in=queries.values()).values_list("query", flat=True)
    )
    latest = [
        GivenFeedback(
            query=queries[row],
            helpful=row.helpful,
            memory=MemoryOpening(**_opening(memories[memory_id])) if memory_id in memories else None,
            is_saved_question=queries[row] in saved,
        )
        for row, memory_id in about.items()
    ]
    return FeedbackSummary(helpful=totals["yes"], not_helpful=totals["no"], latest=latest)


def _first_relevant(record: SearchRecord) -> UUID | None:
    return next((UUID(result["memory_id"]) for result in record.results if not result["weak"]), None)


def _cards(workspace: Workspace, memory_ids: Iterable[UUID]) -> dict[UUID | None, Memory]:
    """Only this workspace's: its admin may have no role in another that a search also covered."""
    return {
        memory.id: memory for memory in as_cards(Memory.objects.filter(workspace=workspace, id__in=list(memory_ids)))
    }


def _opening(card: Memory) -> dict[str, Any]:
    text = vars(card)["preview"][:OPENING_CHARACTERS]
    return {"memory_id": card.id, "title": card.title, "text": text, "type": card.type, "saved_at": card.saved_at}
