"""Choosing what fits in a brief, and writing it."""

from collections.abc import Iterable
from typing import Annotated
from uuid import UUID

from django.utils import timezone
from pydantic import BaseModel, Field

from memories.types import MemoryType
from orgs.access import Actor, Right, require
from orgs.inputs import NUMBER, Input
from orgs.jobs import enqueue
from orgs.models import Workspace
from ranking.brief.entries import LONGEST_TEXT, RECENT_CORRECTIONS, STANDING_TYPES, Entry, Shelf
from ranking.brief.quoted_data import QUOTED_DATA
from ranking.brief.tasks import count_brief
from ranking.queries import MAX_PAGE, Query, QueryText
from ranking.search.search import retrieve, searched_with

MAX_CHARACTERS = 16_000
MIN_CHARACTERS = 4000
PINNED, STANDING, HANDOFF, CORRECTIONS = SECTIONS = (
    "Pinned",
    "Standing decisions, preferences and rejections",
    "Latest handoff",
    "Recent corrections",
)
LEFT_OUT = "{count} more did not fit. A query chooses among them; or use agent_search or korium_browse."
NOTHING_YET = "Nothing is pinned, and there is no decision, preference, rejection, handoff or correction yet."
_FRAME = len(LEFT_OUT) + len("At least 100,000") + sum(len(f"\n\n## {title}") for title in SECTIONS)


class BriefRequest(Input):
    query: QueryText | None = Field(None, description="The task at hand. It chooses what stays when not all fits.")
    max_characters: Annotated[int, Field(ge=MIN_CHARACTERS, le=MAX_CHARACTERS), NUMBER] = Field(
        MAX_CHARACTERS, description="For a client with less room."
    )


class Brief(BaseModel):
    text: str
    memory_ids: list[UUID] = Field(description="The memories in the text, in its order.")
    omitted: int = Field(description="How many did not fit. Counting stops at 1,000 of each type.")


def write_brief(actor: Actor, workspace: Workspace, request: BriefRequest) -> Brief:
    require(actor, workspace, Right.READ)
    shelf = Shelf(workspace, [other for other in searched_with(actor, workspace, None) if other != workspace])
    heading = f"# Korium brief for {workspace.path}\n{QUOTED_DATA}"
    room = request.max_characters - len(heading) - _FRAME
    third = request.max_characters // 3
    # One long memory must not crowd out the others. A handoff is worth more room.
    width = request.max_characters // 16

    recent = shelf.latest(MemoryType.HANDOFF, 1) + shelf.latest(MemoryType.CORRECTION, RECENT_CORRECTIONS)
    recent_lines = {
        entry: entry.line(min(LONGEST_TEXT, third // 2) if entry.type == MemoryType.HANDOFF else width)
        for entry in recent
    }
    kept = _take(recent_lines.items(), third)
    pinned = [entry for entry in shelf.pinned() if entry not in kept]
    rest = pinned + shelf.standing()
    rest_room = room - _size(kept)
    chosen = _take(((entry, entry.line(width)) for entry in rest), rest_room)
    if request.query and len(chosen) < len(rest):
        crowded = [entry for entry in pinned if entry not in chosen]
        rest = _by_relevance(actor, shelf, request.query, rest, {MemoryType(entry.type) for entry in crowded})
        chosen = _take(((entry, entry.line(width)) for entry in rest), rest_room)
    chosen |= kept
    chosen |= _take(
        ((entry, line) for entry, line in recent_lines.items() if entry not in chosen), room - _size(chosen)
    )

    count, stopped_early = shelf.count()
    omitted = max(0, count + sum(not entry.pinned for entry in recent) - len(chosen))
    sections = {title: [entry for entry in chosen if _section(entry) == title] for title in SECTIONS}
    parts = [heading]
    parts += ["\n".join([f"## {title}", *map(chosen.__getitem__, held)]) for title, held in sections.items() if held]
    if omitted:
        parts.append(LEFT_OUT.format(count=f"At least {omitted:,}" if stopped_early else f"{omitted:,}"))
    elif not chosen:
        parts.append(NOTHING_YET)
    memory_ids = [entry.id for held in sections.values() for entry in held]
    if memory_ids:
        enqueue(count_brief, list(map(str, memory_ids)), timezone.now().isoformat())
    return Brief(text="\n\n".join(parts), memory_ids=memory_ids, omitted=omitted)


def _by_relevance(actor: Actor, shelf: Shelf, query: str, rest: list[Entry], types: set[MemoryType]) -> list[Entry]:
    """The pinned still come first. A match joins however old it is."""
    asked = Query(query=query, limit=MAX_PAGE // 2, types=[*STANDING_TYPES, *types])
    scores: dict[UUID, float] = {}
    for candidate in retrieve(actor, shelf.workspace, asked).candidates:
        scores[candidate.hit.memory_id] = max(candidate.fused_score, scores.get(candidate.hit.memory_id, 0))
    older = shelf.standing_among(scores.keys() - {entry.id for entry in rest})
    return sorted(rest + older, key=lambda entry: (not entry.pinned, -scores.get(entry.id, 0)))


def _take(lines: Iterable[tuple[Entry, str]], room: int) -> dict[Entry, str]:
    """As many as fit, from the first on."""
    taken = {}
    for entry, line in lines:
        if (room := room - len(line) - 1) < 0:
            break
        taken[entry] = line
    return taken


def _size(lines: dict[Entry, str]) -> int:
    return sum(len(line) + 1 for line in lines.values())


def _section(entry: Entry) -> str:
    if entry.pinned:
        return PINNED
    return STANDING if entry.type in STANDING_TYPES else HANDOFF if entry.type == MemoryType.HANDOFF else CORRECTIONS
