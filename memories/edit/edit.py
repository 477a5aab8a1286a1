"""Changing a note's words. Text is never rewritten in place, so each of these saves a new version."""

from uuid import UUID

from django.utils import timezone

from memories.core.history import latest_version
from memories.core.saved import Saved
from memories.core.selectors import get_memory
from memories.core.versions import draft_of, reworded
from memories.models import Memory
from memories.save import save_memory
from memories.types import Status
from orgs.access import Actor, Right, require
from orgs.errors import Conflict, Invalid
from orgs.models import Workspace


def edit_memory(actor: Actor, workspace: Workspace, memory_id: UUID, text: str) -> Saved:
    memory = _editable(actor, workspace, memory_id)
    draft = reworded(memory, text, replaces=memory.id)
    if text == memory.text:
        raise Invalid.of("text", "The text is the same as before. To say that it still holds, confirm the memory.")
    return save_memory(actor, workspace, draft, edit=True)


def append_to_memory(actor: Actor, workspace: Workspace, memory_id: UUID, text: str) -> Saved:
    memory = _editable(actor, workspace, memory_id)
    updated = f"{memory.text}\n\nUpdate, {timezone.now():%Y-%m-%d}: {text}"
    return save_memory(actor, workspace, reworded(memory, updated, replaces=memory.id), edit=True)


def reinstate_memory(actor: Actor, workspace: Workspace, memory_id: UUID) -> Saved:
    """Makes a replaced memory's text current again, as a new version at the end of its history."""
    require(actor, workspace, Right.SAVE)
    memory = get_memory(actor, workspace, memory_id)
    if memory.status != Status.REPLACED:
        raise Conflict(f"This memory is {memory.status}. Only a replaced one can be made current again.")
    latest = latest_version(memory)
    if latest == memory:
        raise Conflict("The memory that replaced this one is gone. Save the text anew.")
    return save_memory(actor, workspace, draft_of(memory, key=latest.key, replaces=latest.id), edit=True)


def _editable(actor: Actor, workspace: Workspace, memory_id: UUID) -> Memory:
    require(actor, workspace, Right.SAVE)
    memory = get_memory(actor, workspace, memory_id)
    if memory.status == Status.PENDING:
        raise Conflict("This memory is pending. Edit it in the review queue.")
    return memory
