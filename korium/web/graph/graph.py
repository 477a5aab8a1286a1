"""The graph of a page of memories: their subjects, their links, and what they mention."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

import numpy as np
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.text import Truncator

from korium.web.graph.subjects import group_by_subject, name_subjects
from memories.core.browse import Browse
from memories.core.cards import as_cards
from memories.extraction.entities import most_mentioned
from memories.index.connection import packed_vector, unpack_vector
from memories.index.entries import entry_vector
from memories.models import Entry, Link, Memory
from orgs.http.paging import paginate
from orgs.models import Workspace

# The graph is paged, so that its cost does not grow with the workspace.
GRAPH_SIZE = 300
MOST_LINKS = 1000
MOST_LINKED_IN = 50
MOST_TAGS = 8
MOST_ENTITIES = 8
OPEN_UP_TO = 30


@dataclass(frozen=True, slots=True)
class Node:
    id: str
    label: str
    url: str
    card_url: str


@dataclass(frozen=True, slots=True)
class Subject:
    id: str
    name: str
    memories: list[Node]


@dataclass(frozen=True, slots=True)
class Mention:
    """A tag or an entity."""

    id: str
    kind: str
    label: str
    url: str
    memory_ids: list[str]


@dataclass(frozen=True, slots=True)
class Graph:
    subjects: list[Subject]
    links: list[tuple[str, str]]
    mentions: list[Mention]
    size: int
    starts_open: bool
    next_cursor: str | None


def graph_of(workspace: Workspace, memories: QuerySet[Memory], browse: Browse) -> Graph:
    """Builds the graph of one page of `memories`. The caller has checked that the reader may see them."""
    page = paginate(as_cards(memories), browse.ordering, browse.cursor, GRAPH_SIZE)
    ids = {memory.id for memory in page.results}
    links = list(Link.objects.filter(source__in=ids).values_list("source", "target")[:MOST_LINKS])
    linked_in = as_cards(memories).filter(id__in={target for _, target in links} - ids).order_by("id")
    shown = [*page.results, *linked_in[:MOST_LINKED_IN]]
    ids = {memory.id for memory in shown}
    return Graph(
        subjects=_subjects(workspace, shown),
        links=sorted({(str(min(pair)), str(max(pair))) for pair in links if pair[1] in ids}),
        mentions=_tags(workspace, shown) + _entities(workspace, shown),
        size=len(shown),
        starts_open=len(shown) <= OPEN_UP_TO,
        next_cursor=page.next_cursor,
    )


def _subjects(workspace: Workspace, memories: Sequence[Memory]) -> list[Subject]:
    vectors = _vectors([memory.id for memory in memories])
    placed = [memory for memory in memories if memory.id in vectors]
    rows = group_by_subject(np.array([vectors[memory.id] for memory in placed])) if placed else []
    groups = [[placed[row] for row in group] for group in rows]
    # Only a current memory has vectors, and a long one waits for them.
    if unplaced := [memory for memory in memories if memory.id not in vectors]:
        groups.append(unplaced)
    names = name_subjects([[" ".join([*each.tags, _opening(each)]) for each in group] for group in groups])
    return [
        Subject(f"subject-{number}", name, [_node(workspace, memory) for memory in group])
        for number, (name, group) in enumerate(zip(names, groups, strict=True))
    ]


def _vectors(memory_ids: list[UUID]) -> dict[UUID, np.ndarray]:
    """Returns the vector of each memory's first passage."""
    entries = Entry.objects.filter(memory__in=memory_ids).exclude(turn__gt=1)
    openings = entries.order_by("memory_id", "start").distinct("memory_id")
    rows = openings.values_list("memory", packed_vector(entry_vector()))
    return {key: unpack_vector(binary) for key, binary in rows if binary}


def _opening(memory: Memory) -> str:
    return memory.title or memory.preview[:200]  # type: ignore[attr-defined]  # Annotated by as_cards.


def _node(workspace: Workspace, memory: Memory) -> Node:
    address = {**workspace.url_kwargs, "memory_id": memory.id}
    label = Truncator(" ".join(_opening(memory).split())).chars(40)
    return Node(str(memory.id), label, reverse("memory", kwargs=address), reverse("memory-card", kwargs=address))


def _tags(workspace: Workspace, memories: Sequence[Memory]) -> list[Mention]:
    holders = defaultdict(list)
    for memory in memories:
        for tag in memory.tags:
            holders[tag].append(str(memory.id))
    most_used = sorted(holders, key=lambda tag: -len(holders[tag]))[:MOST_TAGS]
    return [
        Mention(
            id=f"tag-{number}",
            kind="tag",
            label=f"#{tag}",
            url=reverse("memories", kwargs=workspace.url_kwargs, query={"tag": tag}),
            memory_ids=holders[tag],
        )
        for number, tag in enumerate(most_used)
    ]


def _entities(workspace: Workspace, memories: Sequence[Memory]) -> list[Mention]:
    """Returns the most mentioned entities, except the tags, which are drawn already."""
    tags = {tag.casefold() for memory in memories for tag in memory.tags}
    return [
        Mention(
            id=f"entity-{each.entity.id}",
            kind="entity",
            label=each.entity.name,
            url=reverse("entity", kwargs={**workspace.url_kwargs, "entity_id": each.entity.id}),
            memory_ids=list(map(str, each.memory_ids)),
        )
        for each in most_mentioned([memory.id for memory in memories], len(tags) + MOST_ENTITIES)
        if each.entity.name.casefold() not in tags
    ][:MOST_ENTITIES]
