"""Saving and searching in one line."""

from dataclasses import dataclass
from datetime import timedelta

import pytest
from django.utils import timezone

from memories.core.bulk_insert import IMPORTED, insert_memories
from memories.core.changes import changing
from memories.core.drafts import Draft
from memories.index.rebuild import embed_memory
from memories.save import save_memory
from orgs.access import Actor
from orgs.inputs import parse
from orgs.models import Workspace
from ranking.fade.changes import FadeChange, change_fade
from ranking.queries import Query
from ranking.search.search import search


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def turns(*texts):
    return [{"speaker": ("Ines", "Olaf")[number % 2], "text": text} for number, text in enumerate(texts)]


def add_memories(actor, workspace, batch):
    """Store them as an import does: with no comparison on save."""
    with changing(actor, workspace, IMPORTED) as change:
        insert_memories(change, batch)


@dataclass
class Notes:
    """One workspace as one actor uses it."""

    actor: Actor
    workspace: Workspace

    def saved(self, text=None, age=None, **fields):
        body = {"text": text, "saved_at": None if age is None else days_ago(age), **fields}
        return save_memory(self.actor, self.workspace, parse(Draft, body))

    def save(self, text=None, age=None, **fields):
        """The memory, with the vectors that a worker would give it."""
        memory = self.saved(text, age, **fields).memory
        embed_memory(memory.id)
        memory.refresh_from_db()
        return memory

    def search(self, query, **options):
        return search(self.actor, self.workspace, parse(Query, {"query": query, **options}))

    def found(self, query, **options):
        return [result.memory_id for result in self.search(query, **options).results]


@pytest.fixture
def notes(cast):
    return Notes(cast.member, cast.inner)


@pytest.fixture
def set_fade(cast):
    return lambda enabled=True, strength=0.2: change_fade(
        cast.admin, cast.top, FadeChange(enabled=enabled, strength=strength)
    )
