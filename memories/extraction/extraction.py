"""Starts an extraction of facts, and reads its result."""

from typing import Annotated, Self
from uuid import UUID

from django.db import transaction
from django.db.models import Max, QuerySet
from pydantic import BaseModel, Field, model_validator

from memories.core.drafts import MAX_TURNS, DraftTurn, Scope, Text, within_text_limit
from memories.core.selectors import get_memory
from memories.models import Memory
from memories.models.extraction import Extraction
from orgs import audit
from orgs.access import Actor, Right, require
from orgs.errors import Invalid, NotFound
from orgs.inputs import Write
from orgs.models import Workspace


class Chat(Write):
    """Send one of `text`, `turns` and `memory_id`."""

    text: Text | None = Field(None, description="A task's outcome, or any prose.")
    turns: Annotated[list[DraftTurn], Field(min_length=1, max_length=MAX_TURNS)] | None = Field(
        None, description="A chat, in order. It is not kept once its facts are proposed."
    )
    memory_id: UUID | None = Field(None, description="A transcript or note that is already saved.")
    scope: Scope = Field("", description="The facts' scope. Those from `memory_id` take that memory's.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if [self.text, self.turns, self.memory_id].count(None) != 2:
            raise ValueError("Send one of text, turns and memory_id.")
        within_text_limit("".join(turn.text for turn in self.turns or []))
        return self


class ExtractionReply(BaseModel):
    id: UUID
    done: bool
    fact_ids: list[UUID] = Field(description="The memories proposed so far. Each waits in Review as `pending`.")
    notices: list[str] = Field(description="What was left out, and whether the language model failed.")

    @classmethod
    def of(cls, job: Extraction) -> "ExtractionReply":
        return cls(id=job.id, done=job.done, fact_ids=job.fact_ids, notices=job.notices)


@transaction.atomic
def start_extraction(actor: Actor, workspace: Workspace, chat: Chat) -> Extraction:
    """Queues a job that proposes the chat's facts for review."""
    require(actor, workspace, Right.SAVE)
    actor = actor.in_session(chat.session)
    if chat.memory_id:
        source = get_memory(actor, workspace, chat.memory_id)
        if chat.scope not in ("", source.scope):
            raise Invalid.of("scope", "Facts take the scope of the memory that they come from. Leave it out.")
        # A transcript that has grown is read from where the last extraction ended.
        read = Extraction.objects.filter(source=source).aggregate(parts=Max("parts_done", default=0))["parts"]
        job = Extraction.start(actor, workspace, source=source, scope=source.scope, parts_done=read)
    else:
        turns = [[turn.speaker, turn.text] for turn in chat.turns] if chat.turns else [["", chat.text]]
        job = Extraction.start(actor, workspace, chat=turns, scope=chat.scope)
    details = {"extraction": str(job.id)}
    audit.record(actor, "extraction.started", organization=workspace.organization, workspace=workspace, details=details)
    return job


def get_extraction(actor: Actor, workspace: Workspace, extraction_id: UUID) -> Extraction:
    require(actor, workspace, Right.READ)
    job = Extraction.objects.filter(workspace=workspace, id=extraction_id).defer("chat").first()
    if job is None:
        raise NotFound("This workspace has no such extraction.")
    return job


def facts_of(job: Extraction) -> QuerySet[Memory]:
    return Memory.objects.filter(id__in=job.fact_ids).order_by("metadata__turn", "saved_at")
