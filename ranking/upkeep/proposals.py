"""Shared by consolidation and digests: which notes may be in a proposal, and how many proposals are made."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Length

from memories.core.drafts import Draft
from memories.core.tombstones import forgotten_among
from memories.core.unsaved import Unsaved
from memories.models import Memory
from memories.models.memory import MemoryQuerySet
from memories.models.review import Kind, Origin
from memories.review.queue import open_items
from orgs.access import OPERATOR
from orgs.models import Workspace
from ranking.upkeep.selectors import unprotected

SOURCE = "Nightly upkeep"
MAX_OF_A_KIND_A_NIGHT = 3
# Keeps Review short enough to be read.
MAX_WAITING = 10


@dataclass(frozen=True, slots=True)
class Proposal:
    draft: Draft
    members: list[Memory]

    @property
    def member_ids(self) -> list[UUID]:
        return [member.id for member in self.members]


def proposable(workspace: Workspace, max_characters: int) -> MemoryQuerySet:
    """Selects the notes that may be merged or digested. None is proposed twice, so a rejection is final."""
    proposed = Origin.objects.filter(source=OuterRef("id")).exclude(relation=Origin.Relation.FACT)
    is_digest = Origin.objects.filter(memory=OuterRef("id"), relation=Origin.Relation.DIGEST)
    notes = unprotected(workspace).filter(~Exists(proposed), ~Exists(is_digest), turn_count=0, open=False)
    return notes.alias(characters=Length("text")).filter(characters__lte=max_characters, conflict_at=None)


def room_for_proposals(workspace: Workspace) -> int:
    """Returns how many proposals of one kind to make."""
    waiting = open_items(workspace).filter(kind=Kind.DIGEST)[:MAX_WAITING].count()
    return min(MAX_OF_A_KIND_A_NIGHT, MAX_WAITING - waiting)


def draft_proposals(
    workspace: Workspace, groups: Iterable[list[UUID]], draft_of: Callable[[list[Memory]], Draft], room: int
) -> list[Proposal]:
    """Drafts up to `room` proposals, skipping forgotten texts. It can be slow, so call it before taking the lock."""
    rows = Memory.objects.select_related("usage").order_by("saved_at", "digest")
    found = ((group, list(rows.filter(id__in=group))) for group in groups)
    proposals = (Proposal(draft_of(members), members) for group, members in found if len(members) == len(group))
    wanted = (
        each for each in proposals if not forgotten_among(workspace, [Unsaved.of(OPERATOR, workspace, each.draft)])
    )
    return list(islice(wanted, room))


def still_valid(notes: QuerySet[Memory], proposals: Sequence[Proposal]) -> list[Proposal]:
    """Drops the proposals of which a note was pinned or replaced meanwhile. Call it under the lock."""
    return [each for each in proposals if notes.filter(id__in=each.member_ids).count() == len(each.members)]
