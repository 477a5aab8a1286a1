"""Saying whether a search helped. It moves no rank and no trust."""

from uuid import UUID

from django.db import transaction
from django.utils import timezone
from pydantic import Field, StrictBool

from memories.models import Memory
from orgs.access import Actor, Right, require
from orgs.errors import Invalid, NotFound
from orgs.inputs import Input
from orgs.models import Workspace
from ranking.models import SearchRecord
from ranking.models.usage import SearchFeedback
from ranking.search.record_queue import wait_for_records
from ranking.search.records import KEPT_FOR
from ranking.usage.privacy import without_personal


class Feedback(Input):
    helpful: StrictBool
    memory_id: UUID | None = Field(None, description="The memory that helped, or misled. By default, the whole search.")


@transaction.atomic
def give_feedback(actor: Actor, workspace: Workspace, search_id: UUID, feedback: Feedback) -> None:
    """Records feedback on one of the actor's own searches. Giving it again replaces it."""
    require(actor, workspace, Right.READ)
    own = SearchRecord.objects.filter(id=search_id, workspace=workspace, user=actor.user)
    if not own.exists():
        wait_for_records()
    if (record := own.first()) is None:
        raise NotFound(f"You made no such search in this workspace. Searches are kept for {KEPT_FOR.days} days.")
    searched = [workspace.id, *record.options["also"]]
    memories = Memory.objects.filter(workspace__in=searched).only("id")
    memory = memories.filter(id=feedback.memory_id).first() if feedback.memory_id else None
    if feedback.memory_id and memory is None:
        raise Invalid.of("memory_id", "The workspaces that this search covered hold no such memory.")
    given = {
        "workspace": workspace,
        "helpful": feedback.helpful,
        "given_at": timezone.now(),
        "is_shown": bool(without_personal(workspace, [record])),
    }
    SearchFeedback.objects.update_or_create(search=record, memory=memory, defaults=given)
