"""A person's answer to a review item."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID

from django.utils import timezone

from memories.core import tombstones
from memories.core.changes import Change, changing
from memories.core.history import archive, make_current, revise, succeed, unreplace
from memories.core.repeats import current_twin, exact_copies
from memories.core.unsaved import Unsaved
from memories.core.versions import absorb, count_conflict, merge_overlap, reworded
from memories.models import Memory
from memories.models.review import Kind, Origin, Outcome, Reason, ReviewItem
from memories.review.neighbours import raise_findings
from memories.review.queue import existing_of, open_items
from memories.review.relations import judge_conflict, lift_conflict
from memories.types import Status
from orgs.access import Actor, Right, require
from orgs.errors import Conflict, Forbidden, Invalid, KoriumError, NotFound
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
    restored: bool = False
    """Whether a rejection made the newcomer's earlier version current again."""


def verdicts_for(item: ReviewItem, other: Memory | None) -> list[Verdict]:
    """Returns the answers that an item takes. `other` is its existing memory, from `existing_of`."""
    if item.kind == Kind.STALE:
        offered = [Verdict.CONFIRM, Verdict.EDIT, Verdict.ARCHIVE, Verdict.KEEP_BOTH]
    elif item.reason == Reason.RETURNED or (other and other.key and other.key == item.memory.key):
        # Two versions of one memory cannot both be current.
        offered = [Verdict.CONFIRM, Verdict.EDIT, Verdict.REJECT]
    elif other:
        offered = [Verdict.CONFIRM, Verdict.EDIT, Verdict.REJECT, Verdict.KEEP_BOTH, Verdict.CONFLICT]
    else:
        offered = [Verdict.CONFIRM, Verdict.EDIT, Verdict.REJECT, Verdict.KEEP_BOTH]
    return [verdict for verdict in offered if verdict != Verdict.EDIT or not item.memory.turn_count]


def verdicts_for_admins(item: ReviewItem, other: Memory | None) -> set[Verdict]:
    """Returns the answers that would change a pinned memory, or let in a change to it that waits for an admin."""
    if other and other.pinned:
        waits = item.reason == Reason.PINNED and item.memory.status == Status.PENDING
        return set(Verdict) - {Verdict.REJECT} if waits else {Verdict.CONFIRM, Verdict.EDIT}
    return {Verdict.EDIT, Verdict.ARCHIVE} if item.memory.pinned else set()


def settle_item(
    actor: Actor, workspace: Workspace, item_id: UUID, verdict: Verdict, text: str | None = None
) -> Settled:
    require(actor, workspace, Right.CURATE)
    if (verdict == Verdict.EDIT) != (text is not None):
        raise Invalid.of("text", "This field is required." if text is None else "Only edit takes a text.")
    with changing(actor, workspace, _ACTIONS[verdict]) as change:
        item = _waiting(change, item_id)
        memory, other, restored = item.memory, existing_of(item), False
        other = other and change.get(other.id)
        if verdict not in (offered := verdicts_for(item, other)):
            raise Conflict(f"This item takes {', '.join(offered)}, but not {verdict}.")
        if other and other.pinned and verdict in verdicts_for_admins(item, other):
            change.require_alterable(other)
        match verdict:
            case Verdict.CONFIRM | Verdict.EDIT:
                change.settle(item, Outcome.CONFIRMED)
                memory = _confirm(change, item, other, text)
            case Verdict.REJECT:
                change.settle(item, Outcome.REJECTED)
                restored = _reject(change, item, other)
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
                archive(change, memory)
    return Settled(item, memory, restored)


def settle_items(
    actor: Actor, workspace: Workspace, item_ids: Sequence[UUID], verdict: Verdict
) -> dict[UUID, KoriumError]:
    """Gives several items one answer, and returns the error for each item that was not settled.

    The oldest goes first, so that a chain of corrections ends at its newest.
    """
    require(actor, workspace, Right.CURATE)
    known = ReviewItem.objects.filter(workspace=workspace, id__in=item_ids).order_by("memory__saved_at", "created_at")
    refusals: dict[UUID, KoriumError] = {}
    for item_id in dict.fromkeys([*known.values_list("id", flat=True), *item_ids]):
        try:
            settle_item(actor, workspace, item_id, verdict)
        except (Conflict, Forbidden, NotFound) as refusal:
            refusals[item_id] = refusal
    return refusals


def _waiting(change: Change, item_id: UUID) -> ReviewItem:
    item = open_items(change.workspace).filter(id=item_id).first()
    if item is None:
        if ReviewItem.objects.filter(workspace=change.workspace, id=item_id).exists():
            raise Conflict("This item was already settled, or one of its memories is no longer current.")
        raise NotFound("There is no such review item in this workspace.")
    item.memory = change.get(item.memory_id)
    item.other = change.get(item.other_id) if item.other_id else None
    return item


def _confirm(change: Change, item: ReviewItem, other: Memory | None, text: str | None) -> Memory:
    memory = item.memory
    if item.reason == Reason.RETURNED and other and memory.status == Status.REPLACED:
        draft = reworded(memory, text or memory.text, title=other.title, key=other.key)
        reinstated = _store(change, Unsaved.of(change.actor, change.workspace, draft), memory)
        if reinstated != other:
            revise(change, other, reinstated)
        return reinstated
    rewording = _rewording(change, memory, text)
    if item.reason == Reason.MERGE:
        members = _members(change, memory)
        # Its text may be a member's, which is about to leave.
        change.update(memory, status=Status.CURRENT.value, current_since=timezone.now())
        memory = _reword(change, memory, rewording)
        absorb(change, memory, [member for member in members if member != memory])
        return memory
    _admit(change, item, replacing=other, to_reword=rewording is not None)
    if item.kind == Kind.STALE:
        change.update(memory, confirmed_at=timezone.now())
        return _reword(change, memory, rewording)
    memory = _reword(change, memory, rewording)
    if other and other != memory:
        if item.kind == Kind.OVERLAP and rewording is None:
            memory = merge_overlap(change, memory, other)
        elif item.reason == Reason.EDIT or (memory.key and memory.key == other.key):
            revise(change, other, memory)
        elif item.kind in (Kind.OVERLAP, Kind.DUPLICATE):
            absorb(change, memory, [other])
        else:
            succeed(change, other, memory)
            count_conflict(change, memory, other)
    if item.reason != Reason.DIGEST:
        raise_findings(change, memory, {}, just_saved=False)
    return memory


def _reject(change: Change, item: ReviewItem, other: Memory | None) -> bool:
    """Drops the newcomer. Returns whether it had replaced a version, which is then current again."""
    if item.memory.status == Status.REPLACED:
        return False
    if item.memory.pinned:
        raise Conflict("The newcomer is pinned. An admin must unpin it before it can be rejected.")
    change.update(item.memory, status=Status.REJECTED.value)
    restored = False
    for earlier_id in item.memory.predecessors.order_by("-saved_at").values_list("id", flat=True):
        if current_twin(earlier := change.get(earlier_id)) is None:
            unreplace(change, earlier, item.memory)
            restored = True
    if other:
        lift_conflict(change, item)
        if item.kind == Kind.CONFLICT:
            count_conflict(change, other, item.memory)
    return restored


def _admit(change: Change, item: ReviewItem, *, replacing: Memory | None = None, to_reword: bool = False) -> None:
    """Makes a pending newcomer current, with the links that waited with it."""
    memory = item.memory
    if memory.status != Status.PENDING:
        return
    if to_reword:
        change.update(memory, status=Status.CURRENT.value)
    else:
        make_current(change, memory, replacing)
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
    """Returns the memory with the reviewer's text, or None if that is no different."""
    if text is None or text == memory.text:
        return None
    return Unsaved.of(change.actor, change.workspace, reworded(memory, text))


def _reword(change: Change, memory: Memory, rewording: Unsaved | None) -> Memory:
    if rewording is None:
        return memory
    new = _store(change, rewording, memory)
    revise(change, memory, new)
    return new


def _store(change: Change, unsaved: Unsaved, based_on: Memory) -> Memory:
    """Creates a version with the origins of the one that it is based on, unless a current memory has its exact text."""
    for copy in exact_copies(change.workspace, unsaved):
        if copy.status == Status.CURRENT:
            return change.get(copy.id)
    tombstones.lift_or_refuse(change, unsaved)
    new = change.create(unsaved)
    for origin in based_on.origins.select_related("source"):
        change.derive(new, origin.source, origin.relation, origin.turn)
    return new
