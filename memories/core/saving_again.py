"""Applying a save to the stored memory that it repeats."""

from typing import Any

from memories.core import tombstones
from memories.core.changes import Change
from memories.core.drafts import MAX_FILES, MAX_TAGS, Draft, within_metadata_limits
from memories.core.unsaved import Unsaved
from memories.models import Memory
from memories.types import outranks
from orgs.errors import Invalid


def save_again(change: Change, held: Memory, unsaved: Unsaved, draft: Draft) -> bool:
    """Freshens the memory and applies what the draft adds. Returns False if its protection kept anything out."""
    moment = unsaved.memory.saved_at
    fields = {name: value for name, value in _stated(held, draft).items() if value != getattr(held, name)}
    applies = not fields or change.may_alter(held)
    if not applies:
        fields = {}
    if draft.type in (None, fields.get("type", held.type)):
        # Every turn counts its freshness from the label too, so this freshens a whole transcript.
        fields["labelled_at"] = max(held.labelled_at, moment)
    if unsaved.turns:
        change.freshen_turns(held, len(unsaved.turns), moment)
    # Before the update, which may give the memory an importance that protects it.
    if added := unsaved.turns[held.turn_count :]:
        change.grow(held, added)
        # A forgotten transcript's opening may be stored, and must not grow back into it.
        tombstones.lift_or_refuse(change, Unsaved(held, unsaved.turns))
    change.update(held, saved_again_at=max(held.saved_again_at, moment), **fields)
    return applies


def _stated(held: Memory, draft: Draft) -> dict[str, Any]:
    """Returns the fields that the draft sets or adds to."""
    fields = {
        "type": str(draft.type) if draft.type and not outranks(held.type, draft.type) else None,
        "given_importance": draft.importance,
        "given_durability": draft.durability and str(draft.durability),
        "cognitive_type": draft.cognitive_type and str(draft.cognitive_type),
        "open": draft.open or None,
        "source": draft.source or None,
        "metadata": _merged(held.metadata, draft.metadata) if draft.metadata else None,
        "tags": _joined("tags", held.tags, draft.tags, MAX_TAGS),
        "files": _joined("files", held.files, draft.files, MAX_FILES),
    }
    return {name: value for name, value in fields.items() if value is not None}


def _merged(stored: dict[str, Any], sent: dict[str, Any]) -> dict[str, Any]:
    try:
        return within_metadata_limits(stored | sent)
    except ValueError:
        raise Invalid.of(
            "metadata", "The memory is already saved, and this would take its metadata past 16 KB."
        ) from None


def _joined(field: str, stored: list[str], sent: list[str], limit: int) -> list[str]:
    joined = list(dict.fromkeys(stored + sent))
    if len(joined) > limit:
        raise Invalid.of(field, f"The memory is already saved, and these would take it past {limit} {field}.")
    return joined
