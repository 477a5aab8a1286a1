"""One memory as a line of a brief or a recall."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.utils.functional import cached_property

from memories.core.credentials import mask_credentials
from memories.index.matching import matched_spans
from ranking.brief.excerpts import excerpt_around
from ranking.brief.quoted_data import quoted

CUT_MARK = " (cut; korium_reconstruct has the rest)"
NAME_CHARACTERS = 120
CONFLICTS_NAMED = 2


@dataclass(frozen=True)
class Entry:
    id: UUID
    type: str
    saved_at: datetime
    author: str | None
    title: str
    text: str
    whole: bool
    """False if `text` is only a part of the memory or turn."""
    pinned: bool = False
    heading: str | None = None
    turn: int | None = None
    workspace: str = ""
    """Set only for a memory of another workspace than the one that was asked."""
    scope: str = ""
    """Set only for another scope than the one that was asked."""
    stale: bool = False
    newer: UUID | None = None
    conflicts: tuple[UUID, ...] = ()
    query: str = ""
    """The words to keep if the text is shortened."""

    def line(self, width: int) -> str:
        """Writes the entry with credentials masked. `width` limits the quoted text, escapes included."""
        length = width
        while (excess := len(quoted(text := excerpt_around(self._masked_text, self._matches, length))) - width) > 0:
            length = max(1, length - max(1, excess // 6))
        return f"- {self._label}: {quoted(text)}{'' if self.whole and text == self._masked_text else CUT_MARK}"

    @cached_property
    def _masked_text(self) -> str:
        return mask_credentials(self.text)

    @cached_property
    def _matches(self) -> list[tuple[int, int]]:
        return matched_spans(self._masked_text, self.query) if self.query else []

    @cached_property
    def _label(self) -> str:
        facts = [
            self.title and _name(self.title),
            self.heading and self.heading != self.title and f"section {_name(self.heading)}",
            f"{self.type} {self.id}",
            self.turn and f"turn {self.turn}",
            f"{self.saved_at:%Y-%m-%d}",
            f"by {self.author}" if self.author else "no author",
            self.workspace and f"in {self.workspace}",
            self.scope and f"scope {_name(self.scope)}",
            self.stale and "stale",
            self.newer and f"probably updated by {self.newer}",
            self._conflicts_in_words(),
        ]
        return ", ".join(fact for fact in facts if isinstance(fact, str) and fact)

    def _conflicts_in_words(self) -> str:
        names = ["that one" if other == self.newer else str(other) for other in self.conflicts[:CONFLICTS_NAMED]]
        if more := len(self.conflicts) - len(names):
            names.append(f"{more} more")
        return f"conflicts with {' and '.join(names)}" if names else ""


def _name(name: str) -> str:
    name = mask_credentials(name)
    return quoted(name if len(name) <= NAME_CHARACTERS else name[:NAME_CHARACTERS] + "…")
