"""Memories that Korium itself suggests. Each is pending, in the scope of its sources, and records them."""

import uuid
from collections.abc import Sequence
from uuid import UUID

from django.db.models import Exists, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce, Left

from memories.core.changes import changing
from memories.core.credentials import credential_in, texts_of
from memories.core.drafts import Draft
from memories.core.repeats import find_repeats
from memories.core.tombstones import forgotten_among
from memories.core.unsaved import Unsaved
from memories.models import Memory, Turn
from memories.models.review import Kind, Origin, Outcome, Reason, ReviewItem
from memories.review.queue import raise_item
from memories.types import Status
from orgs.access import Actor, Right, require
from orgs.models import Workspace

QUEUED_AT_ONCE = 500
EXCERPT_CHARACTERS = 300

_RELATIONS = {
    Reason.EXTRACTED: Origin.Relation.FACT,
    Reason.DIGEST: Origin.Relation.DIGEST,
    Reason.MERGE: Origin.Relation.MERGE,
}


def propose_fact(
    actor: Actor, workspace: Workspace, draft: Draft, source_id: UUID | None = None, turn: int | None = None
) -> Memory | None:
    """Proposes a fact, unless it is stored in any status, holds a credential, or it or its source was forgotten."""
    if credential_in(texts_of(draft)):
        return None
    return _propose(actor, workspace, draft, [source_id] if source_id else [], Kind.PENDING, Reason.EXTRACTED, turn)


def propose_digest(actor: Actor, workspace: Workspace, draft: Draft, member_ids: Sequence[UUID]) -> Memory | None:
    """Proposes a summary, which is linked to its members once it is confirmed."""
    return _propose(actor, workspace, draft, member_ids, Kind.DIGEST, Reason.DIGEST)


def propose_merge(
    actor: Actor, workspace: Workspace, draft: Draft, member_ids: Sequence[UUID], kind: Kind = Kind.OVERLAP
) -> Memory | None:
    """Proposes a note that replaces its members once it is confirmed."""
    return _propose(actor, workspace, draft, member_ids, kind, Reason.MERGE)


def origins_with_words() -> QuerySet[Origin]:
    """Returns origins annotated with `source_title` and `excerpt`, the opening of the source's turn or text."""
    turn = Turn.objects.filter(memory=OuterRef("source"), number=OuterRef("turn")).values("text")
    words = Coalesce(Subquery(turn), "source__text")
    return Origin.objects.annotate(source_title=F("source__title"), excerpt=Left(words, EXCERPT_CHARACTERS)).order_by(
        "id"
    )


def queue_pending(actor: Actor, workspace: Workspace) -> None:
    """Gives an item to each pending memory that has none, as after an import."""
    require(actor, workspace, Right.SAVE)
    asked = ReviewItem.objects.filter(memory=OuterRef("id"), outcome=Outcome.OPEN)
    unasked = Memory.objects.filter(~Exists(asked), workspace=workspace, status=Status.PENDING).only("id")
    reasons: dict[str, Reason] = {relation: reason for reason, relation in _RELATIONS.items()}
    group = uuid.uuid4()
    while True:
        with changing(actor, workspace, "review.raised") as change:
            memories = list(unasked[:QUEUED_AT_ONCE])
            relations = dict(Origin.objects.filter(memory__in=memories).values_list("memory", "relation"))
            for memory in memories:
                reason = reasons.get(relations.get(memory.id, ""), Reason.IMPORTED)
                kind = Kind.DIGEST if reason in (Reason.DIGEST, Reason.MERGE) else Kind.PENDING
                raise_item(change, kind, reason, memory.id, group=group)
        if len(memories) < QUEUED_AT_ONCE:
            return


def _propose(
    actor: Actor,
    workspace: Workspace,
    draft: Draft,
    source_ids: Sequence[UUID],
    kind: Kind,
    reason: Reason,
    turn: int | None = None,
) -> Memory | None:
    require(actor, workspace, Right.SAVE)
    scopes = set(Memory.objects.filter(workspace=workspace, id__in=source_ids).values_list("scope", flat=True))
    if len(scopes) > 1:
        return None
    unsaved = Unsaved.of(actor, workspace, draft.model_copy(update={"scope": next(iter(scopes), "") or draft.scope}))
    memory = unsaved.memory
    memory.status = Status.PENDING.value
    with changing(actor.in_session(draft.session), workspace, "memory.proposed") as change:
        among = Memory.objects.filter(workspace=workspace)
        sources = list(among.filter(id__in=source_ids).defer("text", "metadata").order_by("saved_at"))
        if len(sources) < len(set(source_ids)) or forgotten_among(workspace, [unsaved]):
            return None
        if reason == Reason.MERGE:
            # A merge may have the very words of the fullest of its members.
            among = among.exclude(id__in=source_ids)
        if (
            find_repeats(workspace, [unsaved])
            if unsaved.turns
            else among.filter(wording_digest=memory.wording_digest).exists()
        ):
            return None
        change.create(unsaved)
        for source in sources:
            change.derive(memory, source, _RELATIONS[reason], turn)
        group = sources[0].id if sources else uuid.uuid5(uuid.NAMESPACE_OID, f"{change.actor.session}")
        raise_item(change, kind, reason, memory.id, group=group, link_ids=draft.links)
    return memory
