"""Filling a demo workspace from its file, through the same services as any other caller."""

import tomllib
from collections.abc import Sequence
from datetime import timedelta
from importlib.resources import files
from uuid import UUID

from django.utils import timezone

from korium.demo.searches import add_searches
from memories.core.drafts import Draft
from memories.save import save_memory
from orgs.access import Actor
from orgs.inputs import parse
from orgs.models import Workspace
from ranking.tuning.questions import NewQuestion, save_question

MEMORIES_IN_TURN = 7


def fill(workspace: Workspace, file: str, authors: Sequence[Actor], agent: Actor) -> None:
    """Saves a file's memories, questions and searches. `days` is a memory's age, and `name` its label there."""
    contents = tomllib.loads(files("korium.demo").joinpath(file).read_text(encoding="utf-8"))
    ids: dict[str, UUID] = {}
    oldest_first = sorted(contents["memories"], key=lambda memory: -memory["days"])
    for place, memory in enumerate(oldest_first):
        author = authors[place // MEMORIES_IN_TURN % len(authors)]
        name = memory.pop("name", "")
        memory["saved_at"] = timezone.now() - timedelta(days=memory.pop("days"))
        memory["links"] = [ids[other] for other in memory.get("links", [])]
        if "replaces" in memory:
            memory["replaces"] = ids[memory["replaces"]]
        ids[name] = save_memory(author, workspace, parse(Draft, memory)).memory.id
    author = authors[0]
    for question in contents["questions"]:
        save_question(author, workspace, parse(NewQuestion, {**question, "expected": [ids[question["expected"]]]}))
    asked = [{"query": question["query"], "times": 3} for question in contents["questions"]]
    add_searches(workspace, asked + contents.get("searches", []), [*authors, agent])
