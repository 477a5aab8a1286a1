"""Which searches a workspace's admins may learn of."""

from collections.abc import Sequence

from orgs.models import Workspace
from ranking.models import SearchRecord


def without_personal(workspace: Workspace, records: Sequence[SearchRecord]) -> list[SearchRecord]:
    """Leaves out each search that also covered a personal workspace, since its query may be about what that holds."""
    if workspace.is_personal:
        return []
    also = {other for record in records for other in record.options["also"]}
    shared = set(Workspace.objects.filter(id__in=also, owner=None).values_list("id", flat=True))
    return [record for record in records if shared.issuperset(record.options["also"])]
