from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from orgs.http.api_views import WorkspaceView
from ranking.queries import Query
from ranking.search.schemas import SearchReply
from ranking.search.search import search


class SearchView(WorkspaceView):
    @extend_schema(operation_id="search", request=Query, responses=SearchReply)
    def post(self, request: Request, **kwargs: str) -> Response:
        """Search by words and meaning. Every result shows the parts of its score."""
        return Response(search(self.actor, self.workspace, self.body(Query)))
