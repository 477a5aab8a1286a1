"""Copying a memory to another workspace."""

from typing import Annotated
from uuid import UUID

from django.db import transaction
from pydantic import Field

from memories.core.changes import changing
from memories.core.drafts import Draft
from memories.core.selectors import get_memory
from memories.models import Memory, Turn
from memories.save import Saved, save_memory
from memories.types import Status
from orgs.access import Actor, Right, access_workspace
from orgs.errors import Conflict, Invalid
from orgs.inputs import FILLED, Write, parse
from orgs.models import Workspace

_DATES = ("current_since", "labelled_at", "saved_again_at", "closed_at")


class Destination(Write):
    workspace: Annotated[str, Field(min_length=1, max_length=50), FILLED] = Field(
        description="The slug of another workspace in the organization; `me` is your personal one."
    )


def copy_memory(actor: Actor, workspace: Workspace, memory_id: UUID, destination: Destination) -> Saved:
    """A save in the other workspace that keeps the dates. Links, history, pins and approvals stay behind."""
    actor = actor.in_session(destination.session)
    original = get_memory(actor, workspace, memory_id)
    # It takes a person, since a copy shows a memory to people who could not read it before.
    target = access_workspace(actor, workspace.organization.slug, destination.workspace, Right.CURATE)
    if target == workspace:
        raise Invalid.of("workspace", "The memory is already here. Choose another workspace.")
    if original.status != Status.CURRENT:
        raise Conflict(f"This memory is {original.status}. Only a current memory can be copied.")
    turns = list(original.turns.all())
    with transaction.atomic():
        saved = save_memory(actor, target, _draft_of(original, turns))
        if not saved.created:
            return saved
        with changing(actor, target, "memory.copied") as change:
            copy = change.get(saved.memory.id)
            change.details = {"from": workspace.slug, "memory": str(copy.id)}
            change.update(copy, **{name: getattr(original, name) for name in _DATES})
            _date_turns(copy, turns)
    saved.memory.refresh_from_db()
    return saved


def _draft_of(memory: Memory, turns: list[Turn]) -> Draft:
    return parse(
        Draft,
        {
            "text": memory.text or None,
            "turns": [{"speaker": turn.speaker, "text": turn.text} for turn in turns] or None,
            "title": memory.title,
            "key": memory.key,
            "scope": memory.scope,
            "type": memory.type,
            "importance": memory.given_importance,
            "tags": memory.tags,
            "saved_at": memory.saved_at,
            "source": memory.source,
            "metadata": memory.metadata,
            "durability": memory.given_durability or None,
            "open": memory.open,
            "files": memory.files,
            "cognitive_type": memory.cognitive_type or None,
        },
    )


def _date_turns(copy: Memory, originals: list[Turn]) -> None:
    turns = list(copy.turns.all())
    for turn, original in zip(turns, originals, strict=True):
        turn.saved_at, turn.saved_again_at = original.saved_at, original.saved_again_at
    Turn.objects.bulk_update(turns, ["saved_at", "saved_again_at"], batch_size=200)
