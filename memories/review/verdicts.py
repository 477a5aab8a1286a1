"""A person's answer to a review item."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID

from django.utils import timezone

from memories.core import tombstones
from memories.core.changes import Change, changing
from memories.core.history import replace, revise
from memories.core.unsaved import Unsaved
from memories.core.versions import absorb, count_conflict, merge_overlap, reworded
from memories.models import Memory
from memories.models.review import Kind, Origin, Outcome, Reason, ReviewItem
from memories.review.acts import make_current
from memories.review.neighbours import raise_findings
from memories.review.queue import open_items
from memories.review.relations import judge_conflict, lift_conflict
from memories.types import Status
from orgs.access import Actor, Right, require
from orgs.errors import Conflict, Invalid, NotFound
from orgs.models import Workspace


class Verdict(StrEnum):
    CONFIRM = "confirm"
    EDIT = "edit"
    REJECT = "reject"
    KEEP_BOTH = "keep_both"
    CONFLICT = "conflict"
    ARCHIVE = "archive"


_ACTIONS = {
    Verdict.CONFIRM: "review.confirmed",
    Verdict.EDIT: "review.edited",
    Verdict.REJECT: "review.rejected",
    Verdict.KEEP_BOTH: "review.kept",
    Verdict.CONFLICT: "review.conflict_recorded",
    Verdict.ARCHIVE: "review.archived",
}


@dataclass(frozen=True, slots=True)
class Settled:
    item: ReviewItem
    memory: Memory
    """The newcomer, or the rewording or merge that took its place."""


def verdicts_for(item: ReviewItem) -> list[Verdict]:
    if item.kind == Kind.STALE:
        offered = [Verdict.CONFIRM, Verdict.EDIT, Verdict.ARCHIVE, Verdict.KEEP_BOTH]
    elif item.other and item.other.status == Status.CURRENT:
        offered = [Verdict.CONFIRM, Verdict.EDIT, Verdict.REJECT, Verdict.KEEP_BOTH, Verdict.CONFLICT]
    else:
        offered = [Verdict.CONFIRM, Verdict.EDIT, Verdict.REJECT, Verdict.KEEP_BOTH]
    return [verdict for verdict in offered if verdict != Verdict.EDIT or not item.memory.turn_count]


def settle_item(
    actor: Actor, workspace: Workspace, item_id: UUID, verdict: Verdict, text: str | None = None
) -> Settled:
    require(actor, workspace, Right.CURATE)
    if (verdict == Verdict.EDIT) != (text is not None):
        raise Invalid.of("text", "This field is required." if text is None else "Only edit takes a text.")
    with changing(actor, workspace, _ACTIONS[verdict]) as change:
        item = _waiting(change, item_id)
        if verdict not in (offered := verdicts_for(item)):
            raise Conflict(f"This item takes {', '.join(offered)}, but not {verdict}.")
        memory = item.memory
        other = item.other if item.other and item.other.status == Status.CURRENT else None
        match verdict:
            case Verdict.CONFIRM | Verdict.EDIT:
                change.settle(item, Outcome.CONFIRMED)
                memory = _confirm(change, item, other, text)
            case Verdict.REJECT:
                change.settle(item, Outcome.REJECTED)
                _reject(change, item, other)
            case Verdict.KEEP_BOTH:
                change.settle(item, Outcome.KEPT)
                _admit(change, item)
                if other:
                    lift_conflict(change, item)
            case Verdict.CONFLICT:
                _admit(change, item)
                judge_conflict(change, item)
            case Verdict.ARCHIVE:
                change.settle(item, Outcome.ARCHIVED)
                change.update(memory, status=Status.ARCHIVED.value)
    return Settled(item, memory)


def settle_items(actor: Actor, workspace: Workspace, item_ids: Sequence[UUID], verdict: Verdict) -> dict[UUID, str]:
    """Oldest first, so that a chain of corrections ends at its newest. Returns why each one left over was."""
    require(actor, workspace, Right.CURATE)
    known = ReviewItem.objects.filter(workspace=workspace, id__in=item_ids).order_by("memory__saved_at", "created_at")
    refusals = {}
    for item_id in dict.fromkeys([*known.values_list("id", flat=True), *item_ids]):
        try:
            settle_item(actor, workspace, item_id, verdict)
        except (Conflict, NotFound) as refusal:
            refusals[item_id] = refusal.message
    return refusals


def _waiting(change: Change, item_id: UUID) -> ReviewItem:
    item = open_items(change.workspace).filter(id=item_id).first()
    if item is None:
        if ReviewItem.objects.filter(workspace=change.workspace, id=item_id).exists():
            raise Conflict("This item was already settled, or one of its memories is no longer current.")
        raise NotFound(f"There is no review item {item_id} in this workspace.")
    item.memory = change.get(item.memory_id)
    item.other = change.get(item.other_id) if item.other_id else None
    return item


def _confirm(change: Change, item: ReviewItem, other: Memory | None, text: str | None) -> Memory:
    memory = item.memory
    rewording = _rewording(change, memory, text)
    if item.reason == Reason.MERGE:
        members = _members(change, memory)
        # Its text may be a member's, which is about to leave.
        change.update(memory, status=Status.CURRENT.value, current_since=timezone.now())
        memory = _reword(change, memory, rewording)
        absorb(change, memory, [member for member in members if member != memory])
        return memory
    _admit(change, item, to_reword=rewording is not None)
    if item.kind == Kind.STALE:
        change.update(memory, confirmed_at=timezone.now())
        return _reword(change, memory, rewording)
    memory = _reword(change, memory, rewording)
    if other and other != memory:
        if item.kind == Kind.OVERLAP and rewording is None:
            memory = merge_overlap(change, memory, other)
        elif item.reason == Reason.EDIT:
            revise(change, other, memory)
        elif item.kind in (Kind.OVERLAP, Kind.DUPLICATE):
            absorb(change, memory, [other])
        else:
            replace(change, other, memory)
            count_conflict(change, memory, other)
    if item.reason != Reason.DIGEST:
        raise_findings(change, memory, {}, just_saved=False)
    return memory


def _reject(change: Change, item: ReviewItem, other: Memory | None) -> None:
    if item.memory.pinned:
        raise Conflict("The newcomer is pinned. An admin must unpin it before it can be rejected.")
    change.update(item.memory, status=Status.REJECTED.value)
    if other:
        lift_conflict(change, item)
        if item.kind == Kind.CONFLICT:
            count_conflict(change, other, item.memory)


def _admit(change: Change, item: ReviewItem, *, to_reword: bool = False) -> None:
    """A pending newcomer becomes current, with the links that waited with it."""
    memory = item.memory
    if memory.status != Status.PENDING:
        return
    if to_reword:
        change.update(memory, status=Status.CURRENT.value)
    else:
        make_current(change, memory)
    origins = list(memory.origins.all())
    for origin in origins:
        change.build_on(memory, origin.source_id)
    members = [origin.source_id for origin in origins if origin.relation == Origin.Relation.DIGEST]
    for other in Memory.objects.filter(workspace=change.workspace, id__in=[*item.link_ids, *members]).only("id"):
        change.link(memory, other)


def _members(change: Change, merge: Memory) -> list[Memory]:
    members = [change.get(source_id) for source_id in merge.origins.order_by("id").values_list("source", flat=True)]
    if any(member.status != Status.CURRENT for member in members):
        raise Conflict("One of the notes in this merge has changed since it was proposed. Reject it.")
    return members


def _rewording(change: Change, memory: Memory, text: str | None) -> Unsaved | None:
    """None if the words have not changed."""
    if text is None:
        return None
    unsaved = Unsaved.of(change.actor, change.workspace, reworded(memory, text))
    return None if unsaved.memory.digest == memory.digest else unsaved


def _reword(change: Change, memory: Memory, rewording: Unsaved | None) -> Memory:
    if rewording is None:
        return memory
    same = Memory.objects.current_in(change.workspace).filter(digest=rewording.memory.digest)
    if twin := same.first():
        new = change.get(twin.id)
    else:
        tombstones.lift_or_refuse(change, rewording)
        new = change.create(rewording)
        for origin in memory.origins.select_related("source"):
            change.derive(new, origin.source, origin.relation, origin.turn)
    revise(change, memory, new)
    return new
