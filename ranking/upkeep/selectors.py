"""The memories that upkeep may look at."""

from django.db.models import QuerySet

from memories.models import Memory
from orgs.models import Workspace


def current(workspace: Workspace) -> QuerySet[Memory]:
    return Memory.objects.current_in(workspace)


def unprotected(workspace: Workspace) -> QuerySet[Memory]:
    """The current ones for which `Memory.protected` is false."""
    return current(workspace).filter(pinned_trust=None, approved_at=None).exclude(given_importance__gte=0.9)
