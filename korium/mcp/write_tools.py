"""The tools that store something."""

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
from orgs.inputs import Input, Write
from orgs.models import Workspace
from ranking.usage.feedback import Feedback, give_feedback


class Relation(Write):
    memory_id: MemoryId
    relation: Literal["link", "replaces", "conflicts"] = Field(
        "link", description="link: they are related. replaces: memory_id retires other_id. conflicts: both cannot hold."
    )
    other_id: UUID = Field(description="The other memory's id.")


class Confirmation(Write):
    memory_id: MemoryId


class SearchFeedback(Input):
    search_id: UUID = Field(description="From the reply.")
    helpful: bool = Field(description="Whether it helped.")
    memory_id: UUID | None = Field(None, description="The one memory that helped or misled.")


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
    """Link two memories, or mark one as replacing or conflicting with the other. A replaced one leaves search."""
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
    """Say that a memory is still true, which renews its trust. Do so only after you have checked it."""
    return few_tags(facts_of(confirm_memory(actor, workspace, arguments.memory_id)))


@tool("Extract facts", Right.SAVE)
def korium_extract(actor: Actor, workspace: Workspace, arguments: Chat) -> Reply:
    """Have facts picked from a finished chat (turns) or a task's outcome (text). They wait for a person's review, so
    use agent_capture for a fact that you are sure of.
    """
    job = start_extraction(actor, workspace, arguments)
    notice = "Accepted. Any facts will wait for a person's review; korium_browse lists them with status pending."
    return {"extraction_id": str(job.id), "workspace": workspace.slug, "notice": notice}


@tool("Give feedback", Right.READ, writes=True)
def korium_feedback(actor: Actor, workspace: Workspace, arguments: SearchFeedback) -> Reply:
    """Tell the team's admins whether a recall or search helped. It changes no ranking."""
    feedback = Feedback(helpful=arguments.helpful, memory_id=arguments.memory_id)
    give_feedback(actor, workspace, arguments.search_id, feedback)
    return {"recorded": True}
