"""Choosing the workspace in which a question typed on the Settings page is asked."""

from django.db.models import QuerySet

from memories.models import IndexState
from orgs.access import Actor
from orgs.models import Workspace
from ranking.queries import MAX_ALSO, Query
from ranking.search.search import retrieve

MOST_OFFERED = 8
# Each move of the slider searches them again.
MOST_SEARCHED = 40


def workspaces_that_answer(actor: Actor, covered: QuerySet[Workspace], query: str) -> list[Workspace]:
    """Returns those that hold a result which is not weak, the closest first. Only the fullest are searched."""
    filled = IndexState.objects.filter(workspace__in=covered, entry_count__gt=0).order_by("-entry_count", "pk")
    searched, found = list(covered.filter(pk__in=filled.values("pk")[:MOST_SEARCHED])), []
    by_id = {workspace.id: workspace for workspace in searched}
    for start in range(0, len(searched), MAX_ALSO + 1):
        first, *others = searched[start : start + MAX_ALSO + 1]
        retrieval = retrieve(actor, first, Query(query=query, also=[other.slug for other in others]))
        found += [candidate for candidate in retrieval.candidates if not candidate.weak]
    # A fused score is a share of its own search's best, so the cosine is added to compare across searches.
    found.sort(key=lambda candidate: -(candidate.fused_score + candidate.hit.cosine))
    return list(dict.fromkeys(by_id[candidate.hit.workspace_id] for candidate in found))[:MOST_OFFERED]
