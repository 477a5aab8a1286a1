"""The actions on a memory by name, so that the page and REST offer the same ones."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from memories.core.saved import Saved
from memories.core.selectors import get_memory
from memories.edit import edit
from memories.edit.schemas import Label, Other, Pin
from memories.review import acts, relations
from memories.review.schemas import Wording
from orgs.access import Actor
from orgs.inputs import Write
from orgs.models import Workspace


@dataclass(frozen=True, slots=True)
class Act:
    service: Callable[..., Any]
    shape: type[Write]
    """The request body. Its field other than `session`, if it has one, is the service's last argument."""
    summary: str
    done: str

    def perform(self, actor: Actor, workspace: Workspace, memory_id: UUID, given: Write) -> Saved:
        arguments = [value for name, value in given if name != "session"]
        result = self.service(actor.in_session(given.session), workspace, memory_id, *arguments)
        if isinstance(result, Saved):
            return result
        remark = result if isinstance(result, str) else self.done
        return Saved(get_memory(actor, workspace, memory_id), created=False, remark=remark)


ACTS = {
    "edit": Act(edit.edit_memory, Wording, "Replace it with new words, keeping its links, tags and pin.", "Edited."),
    "append": Act(edit.append_to_memory, Wording, "Replace it with its text and a dated update.", "Update added."),
    "reinstate": Act(
        edit.reinstate_memory, Write, "Make a replaced text current again, as a new version.", "It is current again."
    ),
    "relabel": Act(acts.relabel_memory, Label, "Set its type, which makes it fresh.", "Relabelled."),
    "confirm": Act(acts.confirm_memory, Write, "Say that it is still true.", "Confirmed as still true."),
    "approve": Act(acts.approve_memory, Write, "Vouch for it, which starts its trust at 1.", "Approved."),
    "pin": Act(acts.pin_memory, Pin, "Hold its trust, and let only an admin change it.", "Pinned."),
    "unpin": Act(acts.unpin_memory, Write, "Take its pin away.", "Unpinned."),
    "archive": Act(acts.archive_memory, Write, "Take it out of search.", "Archived."),
    "restore": Act(acts.restore_memory, Write, "Bring it back into search.", "Restored."),
    "close": Act(acts.close_memory, Write, "End an open problem or intent.", "Closed."),
    "link": Act(relations.link_memories, Other, "Link it with another memory.", "Linked."),
    "unlink": Act(relations.unlink_memories, Other, "Remove its link with another memory.", "Unlinked."),
    "replace_with": Act(relations.mark_replaced, Other, "Mark it as replaced by a current memory.", "Replaced."),
    "conflict": Act(relations.mark_conflict, Other, "Record a conflict with another memory.", "Conflict recorded."),
    "withdraw_conflict": Act(relations.withdraw_conflict, Write, "Take back its conflicts.", "Conflict withdrawn."),
}
