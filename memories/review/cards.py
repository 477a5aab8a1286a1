"""How the Review page words and lays out an item."""

from dataclasses import dataclass

from memories.models import Memory
from memories.models.review import Kind, Reason, ReviewItem
from memories.review.queue import existing_of
from memories.review.verdicts import Verdict, verdicts_for, verdicts_for_admins
from memories.review.word_diff import marked_pair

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
        """The text that an edit starts from. For an overlap it is the fuller one, so that no sentence is dropped."""
        texts = [side.memory.text for side in self.sides]
        return max(texts, key=len) if self.item.kind == Kind.OVERLAP else self.item.memory.text

    @classmethod
    def of(cls, item: ReviewItem, may_change_pinned: bool) -> "Card":
        other = existing_of(item)
        verdicts, effect = verdicts_for(item, other), _effect(item, other)
        if not may_change_pinned:
            verdicts = [verdict for verdict in verdicts if verdict not in verdicts_for_admins(item, other)]
            if other and other.pinned:
                effect = "The existing one is pinned, so only an admin can confirm this."
        labels = {Verdict.CONFIRM: "Confirm", Verdict.REJECT: "Reject", Verdict.ARCHIVE: "Archive"}
        if other:
            labels |= {Verdict.KEEP_BOTH: "Keep both", Verdict.CONFLICT: "Mark as conflict"}
        elif item.kind == Kind.STALE:
            labels[Verdict.KEEP_BOTH] = "Leave it"
        buttons = [Button(verdict, labels[verdict], _KEYS[verdict]) for verdict in verdicts if verdict in labels]
        return cls(item, _sides(item, other), buttons, Verdict.EDIT in verdicts, effect)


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
    effect = "Confirm merges them into one note" if item.kind == Kind.OVERLAP else "Confirm replaces the existing one"
    return f"{effect}, and keeps the pin." if other.pinned else f"{effect}."
