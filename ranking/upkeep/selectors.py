"""The memories that upkeep may look at."""

from django.db.models import Q

from memories.models import Memory
from memories.models.memory import MemoryQuerySet
from orgs.models import Workspace

# Where `Memory.protected` is false.
UNPROTECTED = Q(pinned_trust=None, approved_at=None) & ~Q(given_importance__gte=0.9)


def current(workspace: Workspace | int) -> MemoryQuerySet:
    return Memory.objects.current_in(workspace)


def unprotected(workspace: Workspace) -> MemoryQuerySet:
    return current(workspace).filter(UNPROTECTED)
