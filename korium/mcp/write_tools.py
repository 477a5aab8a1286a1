"""The tool that has facts proposed."""

from typing import Literal
from uuid import UUID

from pydantic import Field

from korium.mcp.memory_summary import facts_of
from korium.mcp.reply_size import Reply, few_tags
from korium.mcp.tool import MemoryId, tool
from memories.core.drafts import Draft
from memories.core.selectors import get_memory
from memories.extraction.extraction import Chat, start_extraction
from memories.review.acts import confirm_memory
from memories.review.relations import link_memories, mark_conflict, mark_replaced
from memories.save import save_memory
from orgs.access import Actor, Right
from orgs.inputs import Write
from orgs.models import Workspace


@tool("Extract facts", Right.SAVE)
def korium_extract(actor: Actor, workspace: Workspace, arguments: Chat) -> Reply:
    """Have the decisions, preferences, corrections and lessons in a finished chat (turns) or a task's outcome (text)
    proposed as memories. They are not searchable until a person confirms them, so use agent_capture for a fact that
    you are sure of.
    """
    job = start_extraction(actor, workspace, arguments)
    notice = "Accepted. Any facts will wait for a person's review; korium_browse lists them with status pending."
    return {"extraction_id": str(job.id), "workspace": workspace.slug, "notice": notice}


class Relation(Write):
    memory_id: MemoryId
    relation: Literal["link", "replaces", "conflicts"] = Field(
        "link", description="link: they are related. replaces: memory_id retires other_id. conflicts: both cannot hold."
    )
    other_id: UUID = Field(description="The other memory's id.")


class Confirmation(Write):
    memory_id: MemoryId


@tool("Save a memory", Right.SAVE)
def agent_capture(actor: Actor, workspace: Workspace, arguments: Draft) -> Reply:
    """Save what will matter later, as a note (text) or a transcript (turns). Write one fact a note, so that it makes
    sense alone, and give it a type: a decision, preference, rejection, handoff, reflection or seed never fades.
    To correct a memory, name it in replaces. Saving the same text again makes no copy. Never save credentials.
    """
    saved = save_memory(actor, workspace, arguments)
    outcome = {"created": saved.created, "indexed": saved.memory.indexed, "notice": saved.notice}
    return few_tags(facts_of(saved.memory)) | {"workspace": workspace.slug} | outcome


@tool("Relate two memories", Right.SAVE)
def korium_relation(actor: Actor, workspace: Workspace, arguments: Relation) -> Reply:
    """Link two saved memories, or mark one as replacing or conflicting with the other. A replaced memory leaves
    search and stays in the history. A conflict keeps both, and lowers the trust in the older one over time.
    """
    pair, notice = (arguments.memory_id, arguments.other_id), None
    match arguments.relation:
        case "link":
            link_memories(actor, workspace, *pair)
        case "replaces":
            notice = mark_replaced(actor, workspace, arguments.other_id, arguments.memory_id)
        case "conflicts":
            mark_conflict(actor, workspace, *pair)
    memory, other = (few_tags(facts_of(get_memory(actor, workspace, memory_id))) for memory_id in pair)
    return {"relation": arguments.relation, "memory": memory, "other": other, "notice": notice}


@tool("Confirm a memory", Right.SAVE)
def korium_confirm(actor: Actor, workspace: Workspace, arguments: Confirmation) -> Reply:
    """Say that a memory is still true, after you have checked it. This renews its trust. Having found it in a
    search is no reason to confirm it.
    """
    return few_tags(facts_of(confirm_memory(actor, workspace, arguments.memory_id)))
