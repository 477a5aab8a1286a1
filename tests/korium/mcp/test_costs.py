"""A tool's cost follows its reply, not the size of the memories that it lists."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from korium.mcp.server import TOOLS
from memories.models import Link, Memory, Turn

LONG = "All work and no play. " * 2000


@pytest.fixture
def pile(cast):
    """Stores long decisions, half of them transcripts, all linked to one note. None is indexed."""
    dates = dict.fromkeys(["saved_at", "current_since", "labelled_at", "saved_again_at"], timezone.now())
    hub = Memory.objects.create(workspace=cast.inner, text="The hub.", type="insight", **dates)

    def piled(count):
        bodies = [{"text": LONG}, {"text": "", "turn_count": 5}] * count
        rows = Memory.objects.bulk_create(Memory(workspace=cast.inner, type="decision", **dates, **b) for b in bodies)
        Link.objects.bulk_create(Link(source=hub, target=row) for row in rows)
        moments = dict.fromkeys(["saved_at", "saved_again_at"], timezone.now())
        Turn.objects.bulk_create(
            Turn(memory=row, number=number + 1, speaker="user", text=LONG, **moments)
            for row in rows
            for number in range(row.turn_count)
        )
        return hub

    return piled


@pytest.mark.parametrize("name", ["korium_browse", "korium_trace", "korium_brief"])
def test_long_memories_are_listed_in_a_fixed_number_of_queries_without_their_texts(cast, pile, name):
    def cost(hub):
        arguments = {"workspace": "acme/platform"} | ({"memory_id": str(hub.id)} if name == "korium_trace" else {})
        with CaptureQueriesContext(connection) as queries:
            assert "user: All work and no play." in TOOLS[name].call(cast.agent, arguments)
        read = 0
        with connection.cursor() as cursor:
            for statement in [query["sql"] for query in queries if 'FROM "memories_' in str(query["sql"])]:
                cursor.execute(statement)
                read += len(json.dumps(cursor.fetchall(), default=str))
        return len(queries), read

    few_queries, _ = cost(pile(2))
    queries, characters = cost(pile(6))

    assert queries == few_queries
    assert characters < 16 * 5000
