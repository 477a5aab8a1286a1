"""The text of a proposal: the language model's draft where there is one. Notes come oldest first."""

from collections.abc import Sequence

from memories.llm.merge_drafts import drafted_digest, drafted_merge
from memories.models import Memory

QUOTED_IN_A_DIGEST = 5


def merged_text(notes: Sequence[Memory]) -> str:
    return drafted_merge(notes) or _listed(notes)


def digest_text(tag: str, notes: Sequence[Memory]) -> str:
    first, last = notes[0].saved_at.date(), notes[-1].saved_at.date()
    span = f"all from {first}" if first == last else f"from {first} to {last}"
    body = drafted_digest(notes) or f"The latest:\n{_listed(notes[-QUOTED_IN_A_DIGEST:])}"
    return f"{len(notes)} similar notes on {tag}, {span}. {body}"


def _listed(notes: Sequence[Memory]) -> str:
    """Lists the notes whole, with their titles and dates."""
    return "\n".join(
        f"- {note.saved_at:%Y-%m-%d}: {note.title and f'{note.title}: '}{note.text.strip()}" for note in notes
    )
