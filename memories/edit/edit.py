"""Changing a note's words. Text is never rewritten in place, so each of these saves a new version."""

from uuid import UUID

from django.utils import timezone

from memories.core.selectors import get_memory
from memories.core.versions import reworded
from memories.models import Memory
from memories.sameness import note_digest
from memories.save import Saved, save_memory
from memories.types import Status
from orgs.access import Actor, Right, require
from orgs.errors import Conflict, Invalid
from orgs.models import Workspace


def edit_memory(actor: Actor, workspace: Workspace, memory_id: UUID, text: str) -> Saved:
    memory = _editable(actor, workspace, memory_id)
    draft = reworded(memory, text, replaces=True)
    if note_digest(text, memory.scope) == memory.digest:
        raise Invalid.of("text", "The words are the same as before. To say that they still hold, confirm the memory.")
    return save_memory(actor, workspace, draft, edit=True)


def append_to_memory(actor: Actor, workspace: Workspace, memory_id: UUID, text: str) -> Saved:
    memory = _editable(actor, workspace, memory_id)
    updated = f"{memory.text}\n\nUpdate, {timezone.now():%Y-%m-%d}: {text}"
    return save_memory(actor, workspace, reworded(memory, updated, replaces=True), edit=True)


def _editable(actor: Actor, workspace: Workspace, memory_id: UUID) -> Memory:
    require(actor, workspace, Right.SAVE)
    memory = get_memory(actor, workspace, memory_id)
    if memory.status == Status.PENDING:
        raise Conflict("This memory is pending. Edit it in the review queue.")
    return memory
