"""Has the language model draft one text from several notes, for a person to confirm."""

from collections.abc import Sequence

from pydantic import BaseModel

from memories.llm.client import ModelFailed, ask, enabled_for
from memories.llm.grounding import Written, grounded
from memories.models import Memory

MAX_CHARACTERS = 8000

_MERGE = "Merge these notes into one that keeps every fact, name and number. Where they disagree, keep both, dated."
_SUM_UP = "Sum up these similar notes in two or three sentences. Say only what they say."


class _Draft(BaseModel):
    text: Written


def drafted_merge(notes: Sequence[Memory]) -> str | None:
    """Returns the model's merge, or None if it failed or lost a figure or most words of a note."""
    text = _draft(_MERGE, notes)
    return text if text and all(grounded(note.text, text) for note in notes) else None


def drafted_digest(notes: Sequence[Memory]) -> str | None:
    return _draft(_SUM_UP, notes)


def _draft(task: str, notes: Sequence[Memory]) -> str | None:
    organization_id = notes[0].workspace.organization_id
    dated = [{"saved": f"{note.saved_at:%Y-%m-%d}", "text": note.text} for note in notes]
    source = "\n".join(value for note in dated for value in note.values())
    if len(source) > MAX_CHARACTERS or not enabled_for(organization_id):
        return None
    try:
        text = ask(organization_id, task, {"notes": dated}, _Draft).text
    except ModelFailed:
        return None
    return text if grounded(text, source) else None
