"""A memory as REST and MCP show it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone
from pydantic import BaseModel, ConfigDict, Field

from memories.core.trust import trust_of
from memories.models import Memory, Usage
from memories.models.review import Kind, Reason, ReviewItem
from memories.types import CognitiveType, Durability, MemoryType, Status, durability_of


class TurnReply(BaseModel):
    speaker: str
    text: str
    fresh_from: datetime


class ItemReply(BaseModel):
    id: UUID
    kind: Kind
    memory_id: UUID = Field(description="The newcomer.")
    other_id: UUID | None = Field(description="The existing memory, if there is one.")
    reason: Reason
    explanation: str
    cosine: float | None
    group: UUID = Field(description="The same for related items.")
    created_at: datetime

    @classmethod
    def of(cls, item: ReviewItem) -> "ItemReply":
        return cls(
            id=item.id,
            kind=Kind(item.kind),
            memory_id=item.memory_id,
            other_id=item.other_id,
            reason=Reason(item.reason),
            explanation=item.get_reason_display(),
            cosine=item.cosine,
            group=item.group,
            created_at=item.created_at,
        )


class MemoryReply(BaseModel):
    id: UUID
    workspace: str
    title: str
    key: str
    scope: str
    text: str | None = Field(description="Null for a transcript.")
    turns: list[TurnReply] | None = Field(description="Null for a note.")
    type: MemoryType
    importance: float
    tags: list[str]
    status: Status
    author: str | None
    source: str
    metadata: dict[str, Any]
    saved_at: datetime = Field(description="Its first save.")
    fresh_from: datetime = Field(description="The latest of: first saved, became current, labelled, saved again.")
    indexed: bool = Field(description="False while a long memory is found by words only.")
    replaces: UUID | None
    merges: list[UUID] = Field(description="Every memory that it replaced, if there were several.")
    replaced_by: UUID | None
    links: list[UUID]
    trust: float
    stale: bool
    trust_explanation: str
    pinned: bool
    contradicted_at: datetime | None = Field(description="When a conflict with a newer claim was recorded.")
    durability: Durability
    open: bool
    files: list[str]
    cognitive_type: CognitiveType
    recall_count: int
    last_seen: datetime | None
    notice: str | None = Field(None, description="After a save: anything that the caller should know.")
    review: list[ItemReply] = Field(default_factory=list, description="After a save: the review items that it raised.")

    @classmethod
    def of(
        cls, memory: Memory, notice: str | None = None, raised: Sequence[ReviewItem] = (), *, with_turns: bool = True
    ) -> "MemoryReply":
        trust = trust_of(memory, timezone.now().date())
        usage = getattr(memory, "usage", None) or Usage()
        replaced = [predecessor.id for predecessor in memory.predecessors.all()]
        turns = memory.turns.all() if memory.turn_count and with_turns else []
        return cls(
            id=memory.id,
            workspace=memory.workspace.slug,
            title=memory.title,
            key=memory.key,
            scope=memory.scope,
            text=memory.text or None,
            turns=[TurnReply(speaker=t.speaker, text=t.text, fresh_from=t.fresh_from) for t in turns] or None,
            type=MemoryType(memory.type),
            importance=memory.importance,
            tags=memory.tags,
            status=Status(memory.status),
            author=memory.author.email if memory.author else None,
            source=memory.source,
            metadata=memory.metadata,
            saved_at=memory.saved_at,
            fresh_from=memory.fresh_from,
            indexed=memory.indexed,
            replaces=replaced[0] if replaced else None,
            merges=replaced if len(replaced) > 1 else [],
            replaced_by=memory.replaced_by_id,
            links=[link.target_id for link in memory.links.all()],
            trust=trust.value,
            stale=trust.stale,
            trust_explanation=trust.explanation,
            pinned=memory.pinned,
            contradicted_at=memory.conflict_at,
            durability=durability_of(memory.type, memory.given_durability),
            open=memory.open,
            files=memory.files,
            cognitive_type=CognitiveType(memory.cognitive_type or CognitiveType.SEMANTIC),
            recall_count=usage.recall_count,
            last_seen=usage.last_seen,
            notice=notice,
            review=list(map(ItemReply.of, raised)),
        )


class FromAttributes(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class BatchSaved(BaseModel):
    status: int = Field(description="201 if it is new, 200 if the workspace already held it.")
    memory: MemoryReply


class BatchRefused(BaseModel):
    status: int = Field(description="The status that a single save would have had.")
    errors: dict[str, Any] = Field(description="The body that a single save would have had.")


class BatchReply(BaseModel):
    results: list[BatchSaved | BatchRefused]
