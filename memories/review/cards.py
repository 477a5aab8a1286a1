"""How the Review page words and lays out an item."""

from dataclasses import dataclass

from memories.models import Memory
from memories.models.review import Kind, Reason, ReviewItem
from memories.review.verdicts import Verdict, verdicts_for
from memories.review.word_diff import marked_pair
from memories.types import Status

_KEYS = {
    Verdict.CONFIRM: "c",
    Verdict.REJECT: "r",
    Verdict.KEEP_BOTH: "b",
    Verdict.CONFLICT: "f",
    Verdict.ARCHIVE: "a",
}
_HEADINGS: dict[str, tuple[str, str]] = {
    Kind.OVERLAP: ("Existing note", "New note"),
    Kind.DUPLICATE: ("Existing note", "Probable duplicate"),
}


@dataclass(frozen=True, slots=True)
class Side:
    heading: str
    memory: Memory
    marked: str | None = None


@dataclass(frozen=True, slots=True)
class Button:
    verdict: Verdict
    label: str
    key: str


@dataclass(frozen=True, slots=True)
class Card:
    item: ReviewItem
    sides: list[Side]
    buttons: list[Button]
    editable: bool
    effect: str
    """What Confirm will do."""

    @property
    def draft(self) -> str:
        """Where an edit starts. For an overlap it is the fuller text, so that no sentence is dropped unseen."""
        texts = [side.memory.text for side in self.sides]
        return max(texts, key=len) if self.item.kind == Kind.OVERLAP else self.item.memory.text

    @classmethod
    def of(cls, item: ReviewItem) -> "Card":
        other = item.other if item.other and item.other.status == Status.CURRENT else None
        verdicts = verdicts_for(item)
        labels = {Verdict.CONFIRM: "Confirm", Verdict.REJECT: "Reject", Verdict.ARCHIVE: "Archive"}
        if other:
            labels |= {Verdict.KEEP_BOTH: "Keep both", Verdict.CONFLICT: "Mark as conflict"}
        elif item.kind == Kind.STALE:
            labels[Verdict.KEEP_BOTH] = "Leave it"
        buttons = [Button(verdict, labels[verdict], _KEYS[verdict]) for verdict in verdicts if verdict in labels]
        return cls(item, _sides(item, other), buttons, Verdict.EDIT in verdicts, _effect(item, other))


def _sides(item: ReviewItem, other: Memory | None) -> list[Side]:
    if other is None:
        return [Side("Is this still true?" if item.kind == Kind.STALE else "Proposed memory", item.memory)]
    existing, proposed = _HEADINGS.get(item.kind, ("Existing fact", "Proposed correction"))
    before, after = marked_pair(other.text, item.memory.text)
    return [Side(existing, other, before), Side(proposed, item.memory, after)]


def _effect(item: ReviewItem, other: Memory | None) -> str:
    if item.kind == Kind.STALE:
        return "Confirm says that it still holds."
    if item.reason == Reason.MERGE:
        return "Confirm replaces them with it."
    if other is None:
        return "Confirm makes it searchable."
    return "Confirm merges them into one note." if item.kind == Kind.OVERLAP else "Confirm replaces the existing one."
