"""Keeping a running chat as one transcript."""

from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, Field

from memories.core.credentials import mask_credentials
from memories.core.drafts import MAX_KEY, MAX_TITLE, MAX_TURNS, Draft, DraftTurn, Scope, Title
from memories.edit.details import Details, change_details
from memories.models import Memory
from memories.save import save_memory
from orgs.access import Actor, Right, require, waits_for_review
from orgs.inputs import FILLED, STORABLE, Write, parse
from orgs.models import Workspace

WAITS_FOR_END = "This token's saves wait for review, so the chat is kept only once it is finished."


class RunningChat(Write):
    key: Annotated[str, Field(min_length=1, max_length=MAX_KEY), FILLED] = Field(description="The chat's own id.")
    turns: Annotated[list[DraftTurn], Field(min_length=1, max_length=MAX_TURNS)] = Field(
        description="All that was said so far, in order."
    )
    title: Title = Field("", description="Its name. The transcript keeps the first one that it is given.")
    scope: Scope = Field("", description="What it is about, such as a repository.")
    source: Annotated[str, Field(max_length=500), STORABLE] = Field("", description="The client that it is from.")
    finished: bool = Field(False, description="The chat has ended, so propose its facts for review.")


class KeptChat(BaseModel):
    memory_id: UUID | None = Field(description="The transcript. Null if nothing was stored yet.")
    notice: str | None


def keep_chat(actor: Actor, workspace: Workspace, chat: RunningChat) -> KeptChat:
    require(actor, workspace, Right.SAVE)
    if waits_for_review(actor) and not chat.finished:
        # Each reply would add another version to Review.
        return KeptChat(memory_id=None, notice=WAITS_FOR_END)
    draft = chat.model_dump(include={"key", "scope", "source", "session"}) | {
        "title": _settle_title(actor, workspace, chat),
        "turns": [{"speaker": turn.speaker, "text": mask_credentials(turn.text)} for turn in chat.turns],
        "extract": chat.finished,
    }
    saved = save_memory(actor, workspace, parse(Draft, draft))
    return KeptChat(memory_id=saved.memory.id, notice=saved.notice)


def _settle_title(actor: Actor, workspace: Workspace, chat: RunningChat) -> str:
    """Returns the title to save under. Clients name a chat late, and a save with a new title would be a new version."""
    title = mask_credentials(chat.title)[:MAX_TITLE]
    stored = Memory.objects.current_in(workspace).filter(key=chat.key, scope=chat.scope).only("title").first()
    if stored and title and not stored.title and not waits_for_review(actor):
        return change_details(actor, workspace, stored.id, Details(title=title)).title
    return stored.title if stored else title
