"""Choosing what fits in a brief, and writing it."""

from collections.abc import Iterable
from typing import Annotated
from uuid import UUID

from django.utils import timezone
from pydantic import BaseModel, Field

from memories.core.drafts import Scope
from memories.types import MemoryType
from orgs.access import Actor, Right, require
from orgs.inputs import NUMBER, Input
from orgs.jobs import enqueue
from orgs.models import Workspace
from ranking.brief.entries import Entry
from ranking.brief.quoted_data import QUOTED_DATA, quoted
from ranking.brief.selectors import LONGEST_TEXT, STANDING_TYPES, BriefSources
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
SCOPE_ADVICE = "The scope of this work is {scope}. Send it to recall, and to capture what applies only here."
LEFT_OUT = "{count} more did not fit. A query chooses among them; or use korium_recall or korium_browse."
NOTHING_YET = "Nothing is pinned, and there is no decision, preference, rejection, handoff or correction yet."
# The room that the section titles and the last line may need.
_RESERVED = len(LEFT_OUT) + len("At least 100,000") + sum(len(f"\n\n## {title}") for title in SECTIONS)

Lines = dict[Entry, str]


class BriefRequest(Input):
    query: QueryText | None = Field(None, description="The task at hand. It chooses what stays when not all fits.")
    scope: Scope = Field("", description="Only this scope and the memories that have none.")
    max_characters: Annotated[int, Field(ge=MIN_CHARACTERS, le=MAX_CHARACTERS), NUMBER] = Field(
        MAX_CHARACTERS, description="The brief's limit."
    )


class Brief(BaseModel):
    text: str
    memory_ids: list[UUID] = Field(description="The memories in the text, in its order.")
    omitted: int = Field(description="How many did not fit. Counting stops at 1,000 of each type.")


def write_brief(actor: Actor, workspace: Workspace, request: BriefRequest) -> Brief:
    require(actor, workspace, Right.READ)
    also = [other for other in searched_with(actor, workspace, None) if other != workspace]
    sources = BriefSources(workspace, also, request.scope)
    heading = f"# Korium brief for {workspace.path}\n{QUOTED_DATA}"
    if request.scope:
        heading += "\n" + SCOPE_ADVICE.format(scope=quoted(request.scope))
    recent = sources.handoff() + sources.corrections()
    chosen = _choose(actor, sources, request, recent, room=request.max_characters - len(heading) - _RESERVED)

    count, count_is_partial = sources.count()
    omitted = max(0, count + sum(not entry.pinned for entry in recent) - len(chosen))
    sections = {title: [entry for entry in chosen if _section(entry) == title] for title in SECTIONS}
    parts = [heading]
    parts += ["\n".join([f"## {title}", *map(chosen.__getitem__, held)]) for title, held in sections.items() if held]
    if omitted:
        parts.append(LEFT_OUT.format(count=f"At least {omitted:,}" if count_is_partial else f"{omitted:,}"))
    elif not chosen:
        parts.append(NOTHING_YET)
    memory_ids = [entry.id for held in sections.values() for entry in held]
    if memory_ids:
        enqueue(count_brief, list(map(str, memory_ids)), timezone.now().isoformat())
    return Brief(text="\n\n".join(parts), memory_ids=memory_ids, omitted=omitted)


def _choose(actor: Actor, sources: BriefSources, request: BriefRequest, recent: list[Entry], room: int) -> Lines:
    """Gives `recent` up to a third of the brief, the pinned and standing memories the rest, and `recent` any spare."""
    third = request.max_characters // 3
    # One long memory must not crowd out the others. A handoff is worth more room.
    width, handoff_width = request.max_characters // 16, min(LONGEST_TEXT, third // 2)
    recent_lines = {entry: entry.line(handoff_width if entry.type == MemoryType.HANDOFF else width) for entry in recent}
    kept = _take(recent_lines.items(), third)

    pinned = [entry for entry in sources.pinned() if entry not in kept]
    rest, rest_room = pinned + sources.standing(), room - _size(kept)
    chosen = _take(((entry, entry.line(width)) for entry in rest), rest_room)
    if request.query and len(chosen) < len(rest):
        left_out_types = {MemoryType(entry.type) for entry in pinned if entry not in chosen}
        rest = _by_relevance(actor, sources, request.query, rest, left_out_types)
        chosen = _take(((entry, entry.line(width)) for entry in rest), rest_room)

    chosen |= kept
    spare = ((entry, line) for entry, line in recent_lines.items() if entry not in chosen)
    return chosen | _take(spare, room - _size(chosen))


def _by_relevance(
    actor: Actor, sources: BriefSources, query: str, entries: list[Entry], more_types: set[MemoryType]
) -> list[Entry]:
    """Orders the entries by how well they match, pinned ones first, and adds older standing memories that match."""
    asked = Query(query=query, limit=MAX_PAGE // 2, types=[*STANDING_TYPES, *more_types], scope=sources.scope)
    scores: dict[UUID, float] = {}
    for candidate in retrieve(actor, sources.workspace, asked).candidates:
        scores[candidate.hit.memory_id] = max(candidate.fused_score, scores.get(candidate.hit.memory_id, 0))
    older = sources.standing_among(scores.keys() - {entry.id for entry in entries})
    return sorted(entries + older, key=lambda entry: (not entry.pinned, -scores.get(entry.id, 0)))


def _take(lines: Iterable[tuple[Entry, str]], room: int) -> Lines:
    """Returns the lines from the first on, for as long as they fit."""
    taken = {}
    for entry, line in lines:
        if (room := room - len(line) - 1) < 0:
            break
        taken[entry] = line
    return taken


def _size(lines: Lines) -> int:
    return sum(len(line) + 1 for line in lines.values())


def _section(entry: Entry) -> str:
    if entry.pinned:
        return PINNED
    return STANDING if entry.type in STANDING_TYPES else HANDOFF if entry.type == MemoryType.HANDOFF else CORRECTIONS
