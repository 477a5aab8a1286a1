"""Saving a note or a transcript."""

from dataclasses import dataclass
from uuid import UUID

from django.db import transaction

from memories.core import tombstones
from memories.core.changes import Change, changing
from memories.core.credentials import refuse_credentials, texts_of
from memories.core.drafts import Draft
from memories.core.history import PINNED, out_of_reach, replace, require_replaceable, revise
from memories.core.saving_again import find_existing, save_again
from memories.core.unsaved import Unsaved
from memories.extraction.examination import examine_later
from memories.extraction.extraction import Chat, start_extraction
from memories.index.entries import Vectors, embed_if_short
from memories.models import Memory
from memories.models.review import Kind, Reason, ReviewItem
from memories.review.neighbours import raise_findings
from memories.review.queue import raise_item
from memories.review.reconciliation import reconcile
from memories.types import Status
from orgs.access import Actor, Right, require, waits_for_review
from orgs.errors import Forbidden, Invalid, NotFound
from orgs.models import Workspace

_FLAGS: dict[str, str] = {
    Kind.CONFLICT: "It may conflict with memory {}.",
    Kind.OVERLAP: "It overlaps memory {}.",
    Kind.DUPLICATE: "It probably repeats memory {}.",
}


@dataclass(frozen=True, slots=True)
class Saved:
    memory: Memory
    created: bool
    raised: tuple[ReviewItem, ...] = ()
    remark: str | None = None

    @property
    def notice(self) -> str | None:
        if self.remark:
            return self.remark
        if self.memory.status == Status.PENDING:
            return "This memory is pending, so it is not searchable until a person confirms it."
        if self.memory.status != Status.CURRENT:
            return f"This memory is {self.memory.status}, so it is not searchable."
        if self.raised:
            flags = " ".join(_FLAGS[item.kind].format(item.other_id) for item in self.raised)
            return f"Saved. {flags} Both are kept, for a person to review."
        return None if self.created else "The workspace already holds this, so it counts as saved again."


def save_memory(actor: Actor, workspace: Workspace, draft: Draft, *, edit: bool = False) -> Saved:
    """With `edit`, the memory that the draft replaces hands on its links, tags and pin."""
    require(actor, workspace, Right.SAVE)
    refuse_credentials(actor, texts_of(draft))
    actor = actor.in_session(draft.session)
    unsaved = Unsaved.of(actor, workspace, draft)
    vectors = {} if waits_for_review(actor) else embed_if_short(unsaved.passages())
    with transaction.atomic():
        with changing(actor, workspace, "memory.saved", vectors) as change:
            old = _named(change, "replaces", draft.replaces) if draft.replaces else None
            linked = [_named(change, "links", memory_id) for memory_id in draft.links]
            if old:
                require_replaceable(old)
            held = _repeated(change, unsaved, old)
            refused = old is not None and old != held and out_of_reach(change, old)
            if held is None:
                tombstones.lift_or_refuse(change, unsaved)
            if held and held.status != Status.CURRENT:
                return Saved(held, created=False)
            if refused or waits_for_review(actor):
                reason = Reason.PINNED if refused else Reason.EDIT if edit else Reason.REVIEW_FIRST
                saved = _hold_for_review(change, unsaved, held, old, linked, reason)
            else:
                saved = _store(change, unsaved, draft, held, old, edit, vectors)
                for other in linked:
                    change.link(saved.memory, other)
        if saved.raised and old is None and (reconciled := reconcile(actor, workspace, saved.raised, vectors)):
            saved = Saved(reconciled.memory, created=True, remark=reconciled.remark)
        if saved.created and saved.memory.status == Status.CURRENT and old is None:
            examine_later(actor, workspace, saved.memory)
        if draft.extract and not refused:
            start_extraction(actor, workspace, Chat(memory_id=saved.memory.id))
    if refused:
        # Only now, so that the refusal does not roll the review item back.
        raise Forbidden(f"{PINNED} Your version went to review.", memory_id=str(saved.memory.id))
    return saved


def _store(
    change: Change,
    unsaved: Unsaved,
    draft: Draft,
    held: Memory | None,
    old: Memory | None,
    edit: bool,
    vectors: Vectors,
) -> Saved:
    memory = held or change.create(unsaved)
    if held:
        change.action = "memory.saved_again"
        save_again(change, held, unsaved, draft)
    if old and old != memory:
        change.action = "memory.edited" if edit else "memory.replaced"
        (revise if edit else replace)(change, old, memory)
    if held:
        return Saved(held, created=False)
    return Saved(memory, created=True, raised=raise_findings(change, memory, vectors))


def _hold_for_review(
    change: Change, unsaved: Unsaved, held: Memory | None, old: Memory | None, linked: list[Memory], reason: Reason
) -> Saved:
    change.action = "memory.proposed"
    if held and held.turn_count < unsaved.memory.turn_count:
        # The longer transcript waits beside the stored one, and replaces it once confirmed.
        waiting = Memory.objects.filter(workspace=change.workspace, digest=unsaved.memory.digest).first()
        if waiting:
            return Saved(waiting, created=False)
        held, old = None, held
    if held is None:
        unsaved.memory.status = Status.PENDING.value
        memory = change.create(unsaved)
        kind = Kind.CONFLICT if reason == Reason.PINNED else Kind.PENDING
        raise_item(change, kind, reason, memory.id, old.id if old else None, link_ids=[other.id for other in linked])
        return Saved(memory, created=True)
    remark = "The workspace already holds this. Saves through this token wait for review, so nothing was changed."
    if old and old != held:
        raise_item(change, Kind.CONFLICT, reason, held.id, old.id, again=True)
        remark = "The workspace already holds this. The replacement waits for a person to confirm it."
    return Saved(held, created=False, remark=remark)


def _repeated(change: Change, unsaved: Unsaved, old: Memory | None) -> Memory | None:
    among = Memory.objects.filter(workspace=change.workspace)
    if old is None:
        held = find_existing(among, unsaved)
    else:
        # A correction may go back to a retired text, and may be the old transcript cut short or carried on.
        same = among.filter(digest=unsaved.memory.digest)
        held = same.filter(status=Status.CURRENT).first()
        if held is None and (waits_for_review(change.actor) or out_of_reach(change, old)):
            asked = ReviewItem.objects.filter(other=old).values("memory")
            held = same.filter(status__in=[Status.PENDING, Status.REJECTED], id__in=asked).first()
            if held and out_of_reach(change, old):
                raise Forbidden(f"{PINNED} This version went to review before, and is {held.status}.")
    return held and change.get(held.id)


def _named(change: Change, field: str, memory_id: UUID) -> Memory:
    try:
        return change.get(memory_id)
    except NotFound as missing:
        raise Invalid.of(field, missing.message) from None
