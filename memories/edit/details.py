"""Changing a memory's details in place. Its text, its dates and its freshness stay as they are."""

import json
from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from memories.core.changes import changing
from memories.core.credentials import refuse_credentials
from memories.core.drafts import Metadata, Source, Tags, Title
from memories.core.errors import ConflictWith
from memories.core.repeats import current_twin
from memories.models import Memory
from memories.types import Status
from orgs.access import Actor, Right, refuse_review_first, require
from orgs.inputs import Fraction, Write
from orgs.models import Workspace


class Details(Write):
    """Each field that is sent replaces the stored value. The others stay."""

    title: Title = Field("", description="Its name.")
    tags: Tags = Field(default_factory=list, description="All of its tags.")
    metadata: Metadata = Field(default_factory=dict, description="All of its metadata.")
    source: Source = Field("", description="Where it came from.")
    importance: Fraction | None = Field(None, description="From 0 to 1, or null to follow its type.")

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not self.model_fields_set - {"session"}:
            raise ValueError("Send at least one of title, tags, metadata, source and importance.")
        return self


def change_details(actor: Actor, workspace: Workspace, memory_id: UUID, details: Details) -> Memory:
    require(actor, workspace, Right.SAVE)
    refuse_review_first(actor)
    texts = [details.title, details.source, *details.tags, json.dumps(details.metadata, ensure_ascii=False)]
    refuse_credentials(actor, texts)
    fields = details.model_dump(exclude_unset=True, exclude={"session"})
    if "importance" in fields:
        fields["given_importance"] = fields.pop("importance")
    with changing(actor.in_session(details.session), workspace, "memory.details_changed") as change:
        memory = change.get(memory_id)
        if memory.replaced_by_id:
            raise ConflictWith(
                "This memory was replaced by {other}. Change that one.", replaced_by=memory.replaced_by_id
            )
        renamed = fields.get("title", memory.title) != memory.title
        change.update(memory, **fields)
        if renamed and memory.status == Status.CURRENT and (twin := current_twin(memory)):
            raise ConflictWith("With this title it would be the same as {other}.", memory_id=twin.id)
    return memory
