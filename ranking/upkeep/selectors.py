"""The memories that upkeep may look at."""

from memories.models import Memory
from memories.models.memory import MemoryQuerySet
from orgs.models import Workspace


def current(workspace: Workspace) -> MemoryQuerySet:
    return Memory.objects.current_in(workspace)


def unprotected(workspace: Workspace) -> MemoryQuerySet:
    """Selects the current memories for which `Memory.protected` is false."""
    return current(workspace).filter(pinned_trust=None, approved_at=None).exclude(given_importance__gte=0.9)
