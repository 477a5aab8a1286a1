"""How the Review page words and lays out an item."""

from dataclasses import dataclass

from django.db import connection
from django.db.models.functions import Left

from memories.models import Memory
from memories.models.review import Kind, Reason, ReviewItem
from memories.review.queue import OPENING_CHARACTERS, existing_of
from memories.review.verdicts import Verdict, verdicts_for, verdicts_for_admins
from memories.review.word_diff import marked_pair

_BLOCK_BYTES = 6000
# As bytes, which are cut without counting characters. OFFSET 0 has each text converted only once.
_AROUND_FIRST_DIFFERENCE = """
    SELECT substr(old, start, 3 * %(block)s), substr(new, start, 3 * %(block)s) FROM (
        SELECT convert_to(o.text, 'UTF8') AS old, convert_to(n.text, 'UTF8') AS new
        FROM memories_memory o, memories_memory n WHERE o.id = %(old)s AND n.id = %(new)s OFFSET 0
    ) texts, LATERAL (
        SELECT greatest(1, min(at) - %(block)s) AS start
        FROM generate_series(1, greatest(length(old), length(new)), %(block)s) at
        WHERE substr(old, at, %(block)s) <> substr(new, at, %(block)s)
    ) first_difference"""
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
    old = vars(item)["other_opening"] if other.id == item.other_id else _opening(other)
    long = max(len(old), len(new)) >= OPENING_CHARACTERS
    before, after = marked_pair(*(_around_first_difference(other, item.memory) if long else (old, new)))
    existing, proposed = _HEADINGS.get(item.kind, ("Existing fact", "Proposed correction"))
    return [Side(existing, other, old, before), Side(proposed, item.memory, new, after)]


def _opening(memory: Memory) -> str:
    return Memory.objects.filter(id=memory.id).values_list(Left("text", OPENING_CHARACTERS), flat=True).first() or ""


def _around_first_difference(old: Memory, new: Memory) -> tuple[str, str]:
    """Reads, of two texts that may be a megabyte each, the block in which they first differ and its neighbours."""
    with connection.cursor() as cursor:
        cursor.execute(_AROUND_FIRST_DIFFERENCE, {"old": old.id, "new": new.id, "block": _BLOCK_BYTES})
        before, after = cursor.fetchone() or (b"", b"")
    # A block may begin or end within a character.
    return bytes(before).decode(errors="ignore"), bytes(after).decode(errors="ignore")


def _effect(item: ReviewItem, other: Memory | None) -> str:
    if item.kind == Kind.STALE:
        return "Confirm says that it still holds."
    if item.reason == Reason.MERGE:
        return "Confirm replaces them with it."
    if other is None:
        return "Confirm makes it searchable."
    effect = "Confirm merges them into one note" if item.kind == Kind.OVERLAP else "Confirm replaces the existing one"
    return f"{effect}, and keeps the pin." if other.pinned else f"{effect}."
