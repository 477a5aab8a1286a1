"""New versions of notes: a rewording, or a merge."""

from collections.abc import Sequence
from datetime import datetime

from memories.core.changes import Change
from memories.core.drafts import Draft
from memories.core.history import inherit, replace
from memories.core.sentences import holds
from memories.core.unsaved import Unsaved
from memories.models import Memory
from memories.types import outranks
from orgs.errors import Conflict
from orgs.inputs import parse


def reworded(memory: Memory, text: str, *, replaces: bool = False, saved_at: datetime | None = None) -> Draft:
    """A draft with this text, and everything else as the memory has it."""
    if memory.turn_count:
        raise Conflict("A transcript is a record of what was said, so it cannot be edited. Replace it with a note.")
    fields = {
        "text": text,
        "title": memory.title,
        "key": memory.key,
        "scope": memory.scope,
        "type": memory.type,
        "importance": memory.given_importance,
        "tags": memory.tags,
        "source": memory.source,
        "metadata": memory.metadata,
        "durability": memory.given_durability or None,
        "cognitive_type": memory.cognitive_type or None,
        "open": memory.open,
        "files": memory.files,
        "replaces": memory.id if replaces else None,
        "saved_at": saved_at,
    }
    return parse(Draft, fields)


def merge_overlap(change: Change, new: Memory, old: Memory) -> Memory:
    """One note that replaces both. It has the fuller one's text and author, so no sentence is lost."""
    fuller = new if holds(new.text, old.text) else old
    draft = reworded(fuller, fuller.text, saved_at=max(new.fresh_from, old.fresh_from))
    unsaved = Unsaved.of(change.actor, change.workspace, draft)
    merged = unsaved.memory
    merged.author_id, merged.by_agent = fuller.author_id, fuller.by_agent
    merged.confirmed_at, merged.approved_at = fuller.confirmed_at, fuller.approved_at
    merged.conflict_at = old.conflict_at or new.conflict_at
    merged.type = old.type if outranks(old.type, new.type) else new.type
    if new.given_importance is not None or old.given_importance is not None:
        merged.given_importance = max(new.importance, old.importance)
    change.create(unsaved)
    absorb(change, merged, [old, new])
    return merged


def absorb(change: Change, merged: Memory, members: Sequence[Memory]) -> None:
    for member in members:
        replace(change, member, merged)
        inherit(change, member, merged)
    for member in members:
        change.unlink(merged, member)


def count_conflict(change: Change, winner: Memory, loser: Memory) -> None:
    change.update(winner, conflicts_won=winner.conflicts_won + 1)
    change.update(loser, conflicts_lost=loser.conflicts_lost + 1)
