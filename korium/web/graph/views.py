from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from korium.web.graph.graph import graph_of
from korium.web.memory_list.views import browse_page
from memories.core.browse import Browse
from memories.models import Memory
from orgs.access import Actor, Right
from orgs.http.page_views import workspace_page
from orgs.models import Workspace


@require_safe
@workspace_page(Right.READ)
def graph_page(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    def drawing(memories: QuerySet[Memory], browse: Browse) -> dict[str, Any]:
        graph = graph_of(workspace, memories, browse)
        return {"shown": graph.subjects, "next_cursor": graph.next_cursor, "graph": asdict(graph)}

    return browse_page(request, actor, workspace, "graph", "korium/web/graph/graph.html", drawing)
