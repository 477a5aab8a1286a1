from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from orgs.http.api_views import WorkspaceView
from ranking.brief.brief import Brief, BriefRequest, write_brief
from ranking.brief.recall import Recall, RecallRequest, write_recall


class BriefView(WorkspaceView):
    @extend_schema(operation_id="get_brief", parameters=[BriefRequest], responses=Brief)
    def get(self, request: Request, **kwargs: str) -> Response:
        """What an agent should know when it starts work."""
        return Response(write_brief(self.actor, self.workspace, self.query(BriefRequest)))


class RecallView(WorkspaceView):
    @extend_schema(operation_id="recall", request=RecallRequest, responses=Recall)
    def post(self, request: Request, **kwargs: str) -> Response:
        """Search, and get only the relevant results, as short plain text for a model."""
        return Response(write_recall(self.actor, self.workspace, self.body(RecallRequest)))
