"""Copying a memory to another workspace."""

from dataclasses import replace
from typing import Annotated
from uuid import UUID

from django.db import transaction
from pydantic import Field

from memories.core.changes import changing
from memories.core.saved import Saved
from memories.core.selectors import get_memory
from memories.core.versions import draft_of
from memories.models import Memory, Turn
from memories.save import save_memory
from memories.types import Status
from orgs.access import Actor, Right, access_workspace
from orgs.errors import Conflict, Invalid
from orgs.inputs import FILLED, Write
from orgs.models import Workspace

_DATES = ("current_since", "labelled_at", "saved_again_at", "closed_at")


class Destination(Write):
    workspace: Annotated[str, Field(min_length=1, max_length=50), FILLED] = Field(
        description="The slug of another workspace in the organization; `me` is your personal one."
    )


def copy_memory(actor: Actor, workspace: Workspace, memory_id: UUID, destination: Destination) -> Saved:
    """Saves a memory in another workspace, with its dates. Links, history, pins and approvals stay behind."""
    actor = actor.in_session(destination.session)
    original = get_memory(actor, workspace, memory_id)
    # Only a person may copy, since a copy shows a memory to people who could not read it before.
    target = access_workspace(actor, workspace.organization.slug, destination.workspace, Right.CURATE)
    if target == workspace:
        raise Invalid.of("workspace", "The memory is already here. Choose another workspace.")
    if original.status != Status.CURRENT:
        raise Conflict(f"This memory is {original.status}. Only a current memory can be copied.")
    turns = list(original.turns.all())
    with transaction.atomic():
        saved = save_memory(actor, target, draft_of(original, saved_at=original.saved_at))
        if not saved.created or saved.memory.turn_count != len(turns):
            return saved
        if original.key and (replaced := saved.memory.predecessors.only("saved_at", "replaced_by").first()):
            if replaced.saved_at > original.saved_at:
                raise Conflict(f"{target.name} has a newer memory with the same key, so nothing was copied.")
            saved = replace(saved, remark="It replaces {other}, which had the same key.", other_id=replaced.id)
        with changing(actor, target, "memory.copied") as change:
            copy = change.get(saved.memory.id)
            change.details = {"from": workspace.slug, "memory": str(copy.id)}
            change.update(copy, **{name: getattr(original, name) for name in _DATES})
            _date_turns(copy, turns)
    saved.memory.refresh_from_db()
    return saved


def _date_turns(copy: Memory, originals: list[Turn]) -> None:
    turns = list(copy.turns.all())
    for turn, original in zip(turns, originals, strict=True):
        turn.saved_at, turn.saved_again_at = original.saved_at, original.saved_again_at
    Turn.objects.bulk_update(turns, ["saved_at", "saved_again_at"], batch_size=200)
