"""What may still change in a pinned or protected memory. `Change` applies this to every write."""

from memories.models import Memory
from orgs.access import Actor
from orgs.errors import Forbidden

PINNED = "pinned: ask a person."

# These record what happened to a memory, and change nothing that it says.
_BOOKKEEPING = frozenset(
    {"saved_again_at", "labelled_at", "confirmed_at", "approved_at", "conflict_at", "conflicts_won", "conflicts_lost"}
)
# An agent may still replace a memory that is protected but not pinned, since the old version stays in the history.
_RETIRING = frozenset({"status", "replaced_by_id"})


class Protected(Forbidden):
    def __init__(self, actor: Actor, memory: Memory) -> None:
        if not memory.pinned:
            super().__init__("This memory is approved or of high importance, so only a person can change it.")
        else:
            super().__init__(PINNED if actor.agent else "This memory is pinned, so only an admin can change it.")


def guards(memory: Memory, field: str) -> bool:
    """Whether the memory's pin or protection covers a change of this field."""
    return memory.protected and field not in _BOOKKEEPING and (memory.pinned or field not in _RETIRING)
