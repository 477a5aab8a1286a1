"""What Home shows of a workspace. Every query here is bounded, so a large workspace costs no more than a small one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from random import Random
from uuid import UUID

import regex
from django.db import connection
from django.db.models import QuerySet, TextField, Value
from django.db.models.functions import Coalesce, Left, NullIf

from korium.web.graph.subjects import content_words
from memories.core.recalls import usage_of
from memories.models import Memory
from orgs.access import Actor, Right, require
from orgs.models import Workspace

ACTIVITY_DAYS = 14
MOST_COUNTED_A_DAY = 1000
SAMPLE = 200
OLDER_THAN = timedelta(days=30)

_HOST = regex.compile(r"\w+://(?:[^/@]*@)?([^/?#]+)")
_SAVES_BY_DAY = """
    SELECT (SELECT count(*) FROM (
        SELECT FROM memories_memory
        WHERE workspace_id = %s AND status = 'current' AND saved_at >= day AND saved_at < day + interval '24 hours'
        ORDER BY saved_at DESC LIMIT %s) counted)
    FROM unnest(%s) day ORDER BY day"""


@dataclass(frozen=True)
class Day:
    date: date
    saves: int

    @property
    def capped(self) -> bool:
        return self.saves == MOST_COUNTED_A_DAY


@dataclass(frozen=True)
class Topic:
    name: str
    is_tag: bool


@dataclass(frozen=True)
class Overview:
    activity: list[Day]
    sampled: int
    sources: list[tuple[str, int]]
    topics: list[Topic]
    older_id: UUID | None

    @property
    def most_saves(self) -> int:
        return max(day.saves for day in self.activity)


def overview_of(actor: Actor, workspace: Workspace, today: date) -> Overview:
    require(actor, workspace, Right.READ)
    current = Memory.objects.current_in(workspace).order_by("-saved_at", "-id")
    subject = Coalesce(NullIf("title", Value("")), Left("text", 200), output_field=TextField())
    newest = list(current.values_list("source", "by_agent", "tags", subject)[:SAMPLE])
    midnight = datetime.combine(today, time(), UTC)
    return Overview(
        activity=_activity(workspace, midnight),
        sampled=len(newest),
        sources=_sources([_source_name(source, by_agent) for source, by_agent, _, _ in newest]),
        topics=_topics([tags for _, _, tags, _ in newest], [text for *_, text in newest]),
        older_id=_worth_another_look(current, midnight),
    )


def _activity(workspace: Workspace, midnight: datetime) -> list[Day]:
    days = [midnight - timedelta(days=ago) for ago in reversed(range(ACTIVITY_DAYS))]
    with connection.cursor() as cursor:
        cursor.execute(_SAVES_BY_DAY, [workspace.pk, MOST_COUNTED_A_DAY, days])
        return [Day(day.date(), saves) for day, (saves,) in zip(days, cursor.fetchall(), strict=True)]


def _source_name(source: str, by_agent: bool) -> str:
    address = _HOST.match(source)
    return address[1] if address else source or ("Agents" if by_agent else "No source given")


def _sources(names: Sequence[str]) -> list[tuple[str, int]]:
    ranked = Counter(names).most_common()
    return ranked if len(ranked) <= 5 else [*ranked[:4], ("Others", sum(count for _, count in ranked[4:]))]


def _topics(tag_lists: Sequence[list[str]], texts: Sequence[str]) -> list[Topic]:
    """Returns the most used tags and, where there are few of them, the most frequent words."""
    tags = [tag for tag, _ in Counter(tag for tags in tag_lists for tag in tags).most_common(12)]
    words = Counter(word for text in texts for word in content_words(text) if word not in tags)
    recurring = [word for word, count in words.most_common(max(0, 8 - len(tags))) if count >= 3]
    return [Topic(tag, True) for tag in tags] + [Topic(word, False) for word in recurring]


def _worth_another_look(newest_first: QuerySet[Memory], midnight: datetime) -> UUID | None:
    """Picks a past time at random, seeded by the day, and returns an important but seldom recalled memory near it."""
    latest = midnight - OLDER_THAN
    earliest = newest_first.filter(saved_at__lte=latest).values_list("saved_at", flat=True).last()
    if earliest is None:
        return None
    chance = Random(midnight.toordinal())
    nearby = newest_first.filter(saved_at__lte=earliest + (latest - earliest) * chance.random())
    candidates = list(nearby.select_related("usage").only("type", "given_importance", "usage__recall_count")[:20])
    chance.shuffle(candidates)
    return max(candidates, key=lambda memory: memory.importance / (1 + usage_of(memory).recall_count)).pk
