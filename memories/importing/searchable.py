"""Make searchable: having the worker embed whatever a workspace's memories still lack."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from memories.core.changes import changing
from memories.index.entries import entry_vector
from memories.models import Entry, Memory
from orgs.access import Actor, Right, require
from orgs.jobs import wake
from orgs.models import Workspace


def count_unsearchable(actor: Actor, workspace: Workspace) -> int:
    require(actor, workspace, Right.READ)
    return _waiting(workspace).count()


def make_searchable(actor: Actor, workspace: Workspace) -> int:
    """Queues the memories whose index entries lack a vector, and returns how many there are."""
    require(actor, workspace, Right.CURATE)
    entries = Entry.objects.filter(workspace=workspace).alias(vector=entry_vector())
    without_vector = entries.filter(vector__isnull=True).values("memory")
    without_entries = ~Exists(Entry.objects.filter(memory=OuterRef("id")))
    current = Memory.objects.current_in(workspace)
    with changing(actor, workspace, "workspace.made_searchable") as change:
        current.filter(Q(id__in=without_vector) | without_entries).update(indexed=False)
        if count := _waiting(workspace).update(indexing_failed=False):
            change.details["count"] = count
            wake(workspace.organization_id)
    return count


def _waiting(workspace: Workspace) -> QuerySet[Memory]:
    return Memory.objects.current_in(workspace).filter(indexed=False)
