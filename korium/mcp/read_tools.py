"""The tools that find and list memories."""

from typing import Annotated

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from korium.mcp.memory_summary import for_previews, preview_of
from korium.mcp.reply_size import Reply, fitted
from korium.mcp.tool import MemoryId, tool
from memories.core.browse import Browse
from memories.core.selectors import get_memory, matching_memories, version_ids
from memories.models import Memory
from memories.review.relations import conflicts_of
from orgs.access import Actor, Right
from orgs.http.paging import paginate
from orgs.inputs import NUMBER, Input
from orgs.models import Workspace
from ranking.brief.brief import BriefRequest, write_brief
from ranking.brief.excerpts import searched_words
from ranking.brief.quoted_data import QUOTED_DATA
from ranking.brief.recall import RecallQuestion, RecallRequest, write_recall
from ranking.queries import PageSize, Query
from ranking.search.search import search

# More than one reply can hold.
READ_AT_ONCE = 100

Skip = Annotated[int, Field(ge=0, le=10**6, description="How many to pass over."), NUMBER]


class Search(Query):
    automatic: SkipJsonSchema[bool] = False
    skip: Skip = 0


class Listing(Browse):
    limit: PageSize = Field(20, description="How many to return.")


class Trace(Input):
    memory_id: MemoryId
    skip: Skip = 0


@tool("Recall", Right.READ)
def korium_recall(actor: Actor, workspace: Workspace, arguments: RecallQuestion) -> str:
    """Get the few memories that are relevant to a question, as short text. Use it before you decide something, or
    ask a person what the team may already know.
    """
    return write_recall(actor, workspace, RecallRequest(**dict(arguments))).text


@tool("Search memory", Right.READ)
def agent_search(actor: Actor, workspace: Workspace, arguments: Search) -> Reply:
    """Search with filters, and get JSON with every score. A weak result is probably not relevant. korium_recall is
    much shorter.
    """
    # A call with `skip` continues an earlier search, so it is not recorded again.
    reply = search(actor, workspace, arguments, record=not arguments.skip)
    found = reply.model_dump(mode="json")
    results, candidates = found["results"], found["candidates"]
    waiting = (results + (candidates or []))[arguments.skip :]
    on_page = max(0, len(results) - arguments.skip)

    def build(shown: list[Reply]) -> Reply:
        lists = {"results": shown[:on_page], "candidates": None if candidates is None else shown[on_page:]}
        return {"note": QUOTED_DATA} | found | lists | _skipped(len(waiting), len(shown), arguments.skip)

    return fitted(waiting, build, searched_words(arguments.query, reply.understood))


@tool("Get the brief", Right.READ)
def korium_brief(actor: Actor, workspace: Workspace, arguments: BriefRequest) -> str:
    """What you should know when you start work: pinned memories, standing decisions, preferences and rejections,
    the latest handoff and recent corrections. Call it once, at the start.
    """
    return write_brief(actor, workspace, arguments).text


@tool("Browse memories", Right.READ)
def korium_browse(actor: Actor, workspace: Workspace, arguments: Listing) -> Reply:
    """List memories, newest first. To find one by its subject, use korium_recall."""
    return _page(actor, workspace, arguments)


def _page(actor: Actor, workspace: Workspace, arguments: Listing) -> Reply:
    memories = for_previews(matching_memories(actor, workspace, arguments))
    page = paginate(memories, arguments.ordering, arguments.cursor, arguments.limit)
    paging: Reply = {"next_cursor": page.next_cursor}
    if page.next_cursor:
        paging["left_out"] = "There are more. Call again with next_cursor as cursor."
    reply = fitted(list(map(preview_of, page.results)), lambda shown: {"note": QUOTED_DATA, "results": shown} | paging)
    if (count := len(reply["results"])) < len(page.results):
        # Read again as a shorter page, so that the cursor goes on from the last one shown.
        return _page(actor, workspace, arguments.model_copy(update={"limit": count}))
    return reply


@tool("Trace a memory", Right.READ)
def korium_trace(actor: Actor, workspace: Workspace, arguments: Trace) -> Reply:
    """Get a memory's versions, oldest first, and its links and conflicts."""
    memory = get_memory(actor, workspace, arguments.memory_id)
    versions = version_ids(actor, workspace, memory.id)
    related = [("history", version) for version in versions]
    related += [("links", link.target_id) for link in memory.links.all()]
    pairs = conflicts_of(memory).order_by("created_at").values_list("memory", "other")
    related += [("conflicts", one if other == memory.id else other) for one, other in pairs]
    waiting = related[arguments.skip :]
    rows = for_previews(Memory.objects.all()).in_bulk([memory_id for _, memory_id in waiting[:READ_AT_ONCE]])
    read = [(kind, rows[memory_id]) for kind, memory_id in waiting[:READ_AT_ONCE] if memory_id in rows]

    def build(shown: list[Reply]) -> Reply:
        lists: Reply = {"history": [], "links": [], "conflicts": []}
        for (kind, _), preview in zip(read, shown, strict=False):
            lists[kind].append(preview)
        reply = {"note": QUOTED_DATA, "memory_id": str(memory.id), "latest_id": str(versions[-1])}
        return reply | lists | _skipped(len(waiting), len(shown), arguments.skip)

    return fitted([preview_of(row) for _, row in read], build)


def _skipped(waiting: int, shown: int, skip: int) -> Reply:
    if shown == waiting:
        return {}
    return {"left_out": f"{waiting - shown} more did not fit. Repeat this call with skip={skip + shown}."}
