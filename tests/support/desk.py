"""The Platform workspace and a review item, for the tests of curation."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories.core.drafts import Draft
from memories.models import Memory
from memories.review.queue import open_items
from memories.save import save_memory
from orgs.inputs import parse
from ranking.queries import Query
from ranking.search.search import search


class Desk:
    """The Platform workspace, in few words."""

    def __init__(self, cast):
        self.cast, self.workspace = cast, cast.inner
        self.api = "/api/v1/orgs/acme/workspaces/platform/"
        self.pages = "/w/acme/platform/"

    def send(self, text=None, by=None, age=0, **fields):
        saved_at = timezone.now() - timedelta(days=age)
        draft = parse(Draft, {"text": text, "saved_at": saved_at, **fields})
        return save_memory(by or self.cast.member, self.workspace, draft)

    def save(self, text=None, **options):
        return self.send(text, **options).memory

    def found(self, query):
        return [result.text for result in search(self.cast.member, self.workspace, Query(query=query)).results]

    def items(self):
        return list(open_items(self.workspace).order_by("created_at"))

    def current(self):
        return set(self.workspace.memories.filter(status="current").values_list("text", flat=True))

    @staticmethod
    def again(memory):
        return Memory.objects.get(id=memory.id)

    @staticmethod
    def linked(memory):
        return set(memory.links.values_list("target", flat=True))

    @staticmethod
    def turns(*texts):
        return [{"speaker": ("user", "agent")[place % 2], "text": text} for place, text in enumerate(texts)]


@pytest.fixture
def desk(cast):
    return Desk(cast)


@pytest.fixture
def ports(desk):
    """An existing fact, its possible correction, and their review item."""
    old = desk.save("The staging database listens on port 5432.", age=30)
    saved = desk.send("The staging database listens on port 5433.")
    return old, saved.memory, saved.raised[0]
