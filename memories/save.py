"""Saving a note or a transcript."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction

from memories.core import tombstones
from memories.core.changes import Change, changing
from memories.core.credentials import refuse_credentials, texts_of
from memories.core.drafts import Batch, Draft
from memories.core.errors import ConflictWith
from memories.core.history import require_replaceable, revise, succeed
from memories.core.protection import PINNED
from memories.core.repeats import exact_copies, find_repeats, key_holders
from memories.core.saved import Saved
from memories.core.saving_again import save_again
from memories.core.unsaved import Unsaved
from memories.extraction.examination import examine_later
from memories.extraction.extraction import Chat, start_extraction
from memories.index.embedding import embedder_in
from memories.index.entries import Vectors, embed_if_short, vectors_from
from memories.models import Memory
from memories.models.review import Kind, Reason, ReviewItem
from memories.review.neighbours import raise_findings
from memories.review.queue import raise_item
from memories.review.reconciliation import reconcile
from memories.review.returning import raise_returned
from memories.types import Status
from orgs.access import Actor, Right, require, waits_for_review
from orgs.errors import Forbidden, Invalid, KoriumError, NotFound
from orgs.inputs import parse
from orgs.models import Workspace

_HELD = "The workspace already holds this."
_KEPT_OUT = f"{_HELD} It is pinned or protected, so it became fresh and nothing else in it changed."
_WAITS_FOR_ADMIN = "The memory is pinned, so your version waits in Review. The pinned one stands until an admin agrees."


@dataclass(frozen=True, slots=True)
class _Plan:
    """What a save meets in the workspace."""

    held: Memory | None
    """The stored memory that it repeats."""
    old: Memory | None
    """The memory that it replaces, by name or by key."""
    waits: Reason | None
    """Why a person must agree first."""


def save_memory(actor: Actor, workspace: Workspace, draft: Draft, *, edit: bool = False) -> Saved:
    """Stores a draft as a new memory, a new version or a repeat. `edit` marks its `replaces` as an edit."""
    require(actor, workspace, Right.SAVE)
    refuse_credentials(actor, texts_of(draft))
    actor = actor.in_session(draft.session)
    predecessor = _predecessor(workspace, draft)
    draft = _named_after(predecessor, draft) if predecessor else draft
    unsaved = Unsaved.of(actor, workspace, draft)
    vectors = {} if waits_for_review(actor) else _embed(unsaved, predecessor)
    with transaction.atomic():
        with changing(actor, workspace, "memory.saved", vectors) as change:
            linked = [_named(change, "links", memory_id) for memory_id in draft.links]
            plan = _plan(change, unsaved, draft, edit)
            saved = _carry_out(change, plan, unsaved, draft, linked, edit, vectors)
        refused = plan.waits == Reason.PINNED and actor.agent
        if saved.created and saved.memory.status == Status.CURRENT and plan.old is None:
            saved = reconcile(actor, workspace, saved.raised, vectors) or saved
            if saved.memory.status == Status.CURRENT:
                examine_later(actor, workspace, saved.memory)
        if draft.extract and not refused and (saved.created or saved.memory.status == Status.CURRENT):
            start_extraction(actor, workspace, Chat(memory_id=saved.memory.id))
    if refused:
        # Raised after the transaction, so that the review item is kept.
        fate = "was rejected in review" if saved.memory.status == Status.REJECTED else "went to review"
        raise Forbidden(f"{PINNED} Your version {fate}.", memory_id=str(saved.memory.id))
    return saved


def save_batch(actor: Actor, workspace: Workspace, batch: Batch) -> list[Saved | KoriumError]:
    """Saves each memory in order and in a transaction of its own. Returns each one's outcome or refusal."""
    require(actor, workspace, Right.SAVE)
    outcomes: list[Saved | KoriumError] = []
    for body in batch.memories:
        try:
            outcomes.append(save_memory(actor.in_session(batch.session), workspace, parse(Draft, body)))
        except KoriumError as refusal:
            outcomes.append(refusal)
    return outcomes


def new_version(change: Change, old: Memory, unsaved: Unsaved) -> Memory:
    """Stores a new version of a key within a larger change. It stays pending if the pin keeps the actor out."""
    if change.may_replace(old):
        memory = change.create(unsaved)
        revise(change, old, memory)
        return memory
    return _proposed_before(change, unsaved, old) or _propose(change, unsaved, old, Reason.PINNED)


def _predecessor(workspace: Workspace, draft: Draft) -> Memory | None:
    """Returns the memory that the draft names or shares its key with, as it stands before the lock is taken."""
    if draft.replaces:
        return Memory.objects.filter(workspace=workspace, id=draft.replaces).defer("text", "metadata").first()
    return key_holders(workspace, [Memory(key=draft.key, scope=draft.scope)]).get((draft.scope, draft.key))


def _embed(unsaved: Unsaved, predecessor: Memory | None) -> Vectors:
    passages = unsaved.passages()
    known = vectors_from(predecessor, passages) if predecessor else None
    return embed_if_short(embedder_in(unsaved.memory.workspace_id), passages, known)


def _named_after(old: Memory, draft: Draft) -> Draft:
    """Fills in the title, key and scope that a successor leaves out. Its digests and vectors depend on them."""
    if draft.scope and draft.scope != old.scope:
        raise Invalid.of("scope", "A memory can only replace one of its own scope. Leave the scope out to keep it.")
    return draft.model_copy(update={"title": draft.title or old.title, "key": draft.key or old.key, "scope": old.scope})


def _plan(change: Change, unsaved: Unsaved, draft: Draft, edit: bool) -> _Plan:
    held, old = _compare(change, unsaved, draft)
    waits = (Reason.EDIT if edit else Reason.REVIEW_FIRST) if waits_for_review(change.actor) else None
    if old and not change.may_replace(old):
        waits = Reason.PINNED
    elif held and held.turn_count < len(unsaved.turns) and (waits or not change.may_alter(held)):
        # The longer transcript waits beside the stored one, and replaces it once confirmed.
        held, old, waits = None, held, waits or Reason.PROTECTED
    if waits and held is None:
        held = _proposed_before(change, unsaved, old)
    return _Plan(held, old, waits)


def _compare(change: Change, unsaved: Unsaved, draft: Draft) -> tuple[Memory | None, Memory | None]:
    """Returns the memory that the save repeats and the one that it replaces. Either may be missing."""
    sent = unsaved.memory
    holder = key_holders(change.workspace, [sent]).get((sent.scope, sent.key))
    if draft.replaces is None:
        if held := find_repeats(change.workspace, [unsaved]).get(sent.id):
            return change.get(held.id), None
        return None, holder and change.get(holder.id)
    old = _named(change, "replaces", draft.replaces)
    require_replaceable(old)
    if holder and holder != old:
        raise ConflictWith("This key belongs to {other}. Replace that one instead.", memory_id=holder.id)
    # A correction may change only white space, go back to a retired text, or cut a transcript short.
    copies = [copy for copy in exact_copies(change.workspace, unsaved) if copy.status == Status.CURRENT]
    if old in copies:
        return old, None
    return change.get(copies[0].id) if copies else None, old


def _proposed_before(change: Change, unsaved: Unsaved, old: Memory | None) -> Memory | None:
    """Returns the same proposal, if it still waits or was rejected, so that a person is asked only once."""
    copies = exact_copies(change.workspace, unsaved)
    proposals = [copy for copy in copies if copy.status in (Status.PENDING, Status.REJECTED)]
    item = ReviewItem.objects.filter(memory__in=proposals, other=old).first()
    return change.get(item.memory_id) if item else None


def _carry_out(
    change: Change, plan: _Plan, unsaved: Unsaved, draft: Draft, linked: list[Memory], edit: bool, vectors: Vectors
) -> Saved:
    held, old = plan.held, plan.old
    if held and held.status != Status.CURRENT:
        change.action = "review.raised"
        return Saved(held, created=False, raised=raise_returned(change, held))
    if held is None:
        tombstones.lift_or_refuse(change, unsaved)
        if old and not draft.replaces:
            # A key's new version is an edit, so it keeps what the save does not state.
            unsaved.memory.type = unsaved.memory.type if draft.type else old.type
            unsaved.memory.open = draft.open if "open" in draft.model_fields_set else old.open
    if plan.waits:
        return _hold_for_review(change, plan, plan.waits, unsaved, linked)
    memory = held or change.create(unsaved)
    may_link = change.may_alter(memory)
    applied = may_link or not linked
    if held:
        change.action = "memory.saved_again"
        applied &= save_again(change, held, unsaved, draft)
    if old:
        _retire(change, old, memory, draft, edit)
    for other in linked if may_link else []:
        change.link(memory, other)
    if held:
        return Saved(held, created=False, remark=None if applied else _KEPT_OUT)
    return Saved(memory, created=True, raised=raise_findings(change, memory, vectors))


def _retire(change: Change, old: Memory, new: Memory, draft: Draft, edit: bool) -> None:
    if draft.replaces and not edit:
        change.action = "memory.replaced"
        succeed(change, old, new, tags="tags" not in draft.model_fields_set)
    else:
        change.action = "memory.edited"
        revise(change, old, new)


def _hold_for_review(change: Change, plan: _Plan, reason: Reason, unsaved: Unsaved, linked: list[Memory]) -> Saved:
    change.action = "memory.proposed"
    remark = _WAITS_FOR_ADMIN if reason == Reason.PINNED else None
    if plan.held is None:
        return Saved(_propose(change, unsaved, plan.old, reason, linked), created=True, remark=remark)
    if plan.old is None:
        remark = f"{_HELD} Saves through this token wait for review, so nothing was changed."
        return Saved(plan.held, created=False, remark=remark)
    raise_item(change, Kind.CONFLICT, reason, plan.held.id, plan.old.id, again=True)
    remark = remark or f"{_HELD} The replacement waits for a person to confirm it."
    return Saved(plan.held, created=False, remark=remark)


def _propose(
    change: Change, unsaved: Unsaved, old: Memory | None, reason: Reason, linked: Sequence[Memory] = ()
) -> Memory:
    unsaved.memory.status = Status.PENDING.value
    memory = change.create(unsaved)
    kind = Kind.CONFLICT if reason == Reason.PINNED else Kind.PENDING
    raise_item(change, kind, reason, memory.id, old.id if old else None, link_ids=[other.id for other in linked])
    return memory


def _named(change: Change, field: str, memory_id: UUID) -> Memory:
    try:
        return change.get(memory_id)
    except NotFound as missing:
        raise Invalid.of(field, missing.message) from None
