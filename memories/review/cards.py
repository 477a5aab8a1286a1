"""How the Review page words and lays out an item."""

from dataclasses import dataclass

from memories.models import Memory
from memories.models.review import Kind, Reason, ReviewItem
from memories.review.queue import OPENING_CHARACTERS, existing_of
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
    text: str
    """Its opening, if it is long."""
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
    takes_edit: bool
    effect: str
    """What Confirm will do."""

    @property
    def draft(self) -> str:
        """The text that an edit starts from. For an overlap it is the fuller one, so that no sentence is dropped."""
        texts = [side.text for side in self.sides]
        return max(texts, key=len) if self.item.kind == Kind.OVERLAP else texts[-1]

    @property
    def is_editable(self) -> bool:
        return self.takes_edit and len(self.draft) < OPENING_CHARACTERS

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
    new = vars(item)["memory_opening"]
    if other is None:
        return [Side("Is this still true?" if item.kind == Kind.STALE else "Proposed memory", item.memory, new)]
    old = vars(item)["other_opening"] if other.id == item.other_id else _whole_text(other)[:OPENING_CHARACTERS]
    if max(len(old), len(new)) < OPENING_CHARACTERS:
        before, after = marked_pair(old, new)
    else:
        before, after = marked_pair(_whole_text(other), _whole_text(item.memory))
    existing, proposed = _HEADINGS.get(item.kind, ("Existing fact", "Proposed correction"))
    return [Side(existing, other, old, before), Side(proposed, item.memory, new, after)]


def _whole_text(memory: Memory) -> str:
    """Reads the text without keeping it on the memory, so that a page holds one long pair at a time."""
    return Memory.objects.filter(id=memory.id).values_list("text", flat=True).first() or ""


def _effect(item: ReviewItem, other: Memory | None) -> str:
    if item.kind == Kind.STALE:
        return "Confirm says that it still holds."
    if item.reason == Reason.MERGE:
        return "Confirm replaces them with it."
    if other is None:
        return "Confirm makes it searchable."
    effect = "Confirm merges them into one note" if item.kind == Kind.OVERLAP else "Confirm replaces the existing one"
    return f"{effect}, and keeps the pin." if other.pinned else f"{effect}."
