from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import BaseModel, Field

from memories.core.schemas import FromAttributes
from memories.undo.audit_log import shown_details
from memories.undo.reversal import memories_in
from memories.undo.undo import Skip
from orgs.models import AuditEntry

MEMORIES_NAMED = 100


class EntryReply(BaseModel):
    id: int
    created_at: datetime
    action: str
    user: str | None = Field(description="Null for the operator: a command or a job.")
    token: int | None
    token_name: str | None
    session: str
    memory_ids: list[UUID] = Field(description=f"The first {MEMORIES_NAMED} memories that it concerns.")
    memory_count: int
    details: dict[str, Any]
    undone_at: datetime | None

    @classmethod
    def of(cls, entry: AuditEntry) -> "EntryReply":
        memory_ids = memories_in(entry)
        return cls(
            id=entry.id,
            created_at=entry.created_at,
            action=entry.action,
            user=entry.user.email if entry.user else None,
            token=entry.token_id,
            token_name=entry.token.name if entry.token else None,
            session=entry.session,
            memory_ids=list(map(UUID, memory_ids[:MEMORIES_NAMED])),
            memory_count=len(memory_ids),
            details=shown_details(entry),
            undone_at=entry.undone_at,
        )


class UndoLine(FromAttributes):
    entry: int
    action: str
    memory_id: UUID | None
    skipped: Skip | None


class UndoReply(FromAttributes):
    undone_count: int
    skipped_count: int
    already_there_count: int = Field(description="Memories that an import found already stored. They stay.")
    undone: list[UndoLine] = Field(description="The newest 50.")
    skipped: list[UndoLine] = Field(description="The newest 50.")
    finished: bool = Field(description="False while a large session has more to undo: send the request again.")
