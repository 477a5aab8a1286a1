"""A memory as the tools show it: what an agent needs to judge it, in few characters."""

from django.db.models import QuerySet
from django.utils import timezone

from korium.mcp.reply_size import TEXT_WIDTHS, Reply
from memories.core.trust import trust_of
from memories.models import Memory
from ranking.brief.openings import opening_of, with_openings


def facts_of(memory: Memory) -> Reply:
    trust = trust_of(memory, timezone.now().date())
    facts: Reply = {name: value for name in ("title", "key", "scope") if (value := getattr(memory, name))}
    facts |= {
        "memory_id": str(memory.id),
        "type": memory.type,
        "status": memory.status,
        "author": memory.author.email if memory.author else None,
        "saved_at": memory.saved_at.isoformat(timespec="seconds"),
        "importance": memory.importance,
        "tags": memory.tags,
        "trust": round(trust.value, 2),
        "stale": trust.stale,
        "pinned": memory.pinned,
    }
    if trust.stale:
        facts["trust_explanation"] = trust.explanation
    if memory.replaced_by_id:
        facts["replaced_by"] = str(memory.replaced_by_id)
    if memory.turn_count:
        facts["turn_count"] = memory.turn_count
    return facts


def for_previews(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    return with_openings(memories, TEXT_WIDTHS[0])


def preview_of(memory: Memory) -> Reply:
    """Returns the facts and the start of the text of a memory that was loaded by `for_previews`."""
    text, whole = opening_of(memory, TEXT_WIDTHS[0])
    return facts_of(memory) | {"text": text, "truncated": not whole}
