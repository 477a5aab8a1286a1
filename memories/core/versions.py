"""Making new memories from stored ones: a copy, a rewording or a merge."""

from collections.abc import Sequence
from typing import Any

from memories.core.changes import Change
from memories.core.drafts import Draft
from memories.core.history import KEPT_BY_A_NEW_VERSION, keep_trust, succeed
from memories.core.sentences import holds
from memories.core.unsaved import Unsaved
from memories.models import Memory
from memories.types import outranks
from orgs.errors import Conflict
from orgs.inputs import parse


def draft_of(memory: Memory, **changes: Any) -> Draft:
    """Returns a draft that would save the memory as it is, apart from `changes`."""
    fields = {
        "text": memory.text or None,
        "turns": list(memory.turns.values("speaker", "text")) if memory.turn_count else None,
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
    }
    return parse(Draft, fields | changes)


def reworded(note: Memory, text: str, **changes: Any) -> Draft:
    """Returns a draft of the note with another text."""
    if note.turn_count:
        raise Conflict("A transcript is a record of what was said, so it cannot be edited. Replace it with a note.")
    return draft_of(note, text=text, **changes)


def merge_overlap(change: Change, new: Memory, old: Memory) -> Memory:
    """Replaces both notes with one that has the fuller one's text and author, so no sentence is lost."""
    fuller = new if holds(new.text, old.text) else old
    draft = draft_of(fuller, saved_at=max(new.fresh_from, old.fresh_from))
    unsaved = Unsaved.of(change.actor, change.workspace, draft)
    merged = unsaved.memory
    merged.author_id, merged.by_agent = fuller.author_id, fuller.by_agent
    merged.conflict_at = old.conflict_at or new.conflict_at
    change.create(unsaved)
    absorb(change, merged, [old, new])
    return merged


def absorb(change: Change, merged: Memory, members: Sequence[Memory]) -> None:
    """Replaces memories with one that says the same. It takes the highest type, importance and trust among them."""
    for member in members:
        if change.may_alter(merged):
            change.update(merged, **_higher(merged, member))
        succeed(change, member, merged, also=KEPT_BY_A_NEW_VERSION)
        keep_trust(change, member, merged)
    for member in members:
        change.unlink(merged, member)


def count_conflict(change: Change, winner: Memory, loser: Memory) -> None:
    change.update(winner, conflicts_won=winner.conflicts_won + 1)
    change.update(loser, conflicts_lost=loser.conflicts_lost + 1)


def _higher(merged: Memory, member: Memory) -> dict[str, Any]:
    fields: dict[str, Any] = {"open": merged.open or member.open}
    if outranks(member.type, merged.type):
        fields["type"] = member.type
    if merged.given_importance is not None or member.given_importance is not None:
        fields["given_importance"] = max(merged.importance, member.importance)
    return fields
