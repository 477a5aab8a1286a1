"""The outcome of a save, and the words that report it."""

from collections.abc import Callable
from dataclasses import dataclass
from uuid import UUID

from memories.models import Memory
from memories.models.review import Kind, Reason, ReviewItem
from memories.types import Status

_FLAGS: dict[str, str] = {
    Kind.CONFLICT: "It may conflict with {other}.",
    Kind.OVERLAP: "It overlaps {other}.",
    Kind.DUPLICATE: "It probably repeats {other}.",
}
_RETURNED = "This memory is replaced, so it is not searchable. Review now asks whether it should replace {other} again."


@dataclass(frozen=True, slots=True)
class Saved:
    memory: Memory
    created: bool
    raised: tuple[ReviewItem, ...] = ()
    remark: str | None = None
    """Said in place of the usual words. `{other}` in it stands for the memory `other_id`."""
    other_id: UUID | None = None

    @property
    def notice(self) -> str | None:
        """What a program or an agent should know. It names other memories by id."""
        return self._worded(lambda memory_id: f"memory {memory_id}")

    @property
    def message(self) -> str | None:
        """The notice as a page shows it, without ids."""
        return self._worded(lambda _: "another memory")

    def _worded(self, name: Callable[[UUID | None], str]) -> str | None:
        if self.remark:
            return self.remark.replace("{other}", name(self.other_id))
        if self.raised and self.raised[0].reason == Reason.RETURNED:
            return _RETURNED.format(other=name(self.raised[0].other_id))
        if self.memory.status == Status.PENDING:
            return "This memory is pending, so it is not searchable until a person confirms it."
        if self.memory.status != Status.CURRENT:
            return f"This memory is {self.memory.status}, so it is not searchable."
        if self.raised:
            flags = " ".join(_FLAGS[item.kind].format(other=name(item.other_id)) for item in self.raised)
            return f"Saved. {flags} Both are kept, for a person to review."
        return None if self.created else "The workspace already holds this, so it counts as saved again."
