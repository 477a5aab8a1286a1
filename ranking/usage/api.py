from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from orgs.http.api_views import WorkspaceView
from ranking.usage.feedback import Feedback, give_feedback
from ranking.usage.report import read_usage
from ranking.usage.schemas import UsageReport


class UsageView(WorkspaceView):
    @extend_schema(operation_id="get_usage", responses=UsageReport)
    def get(self, request: Request, **kwargs: str) -> Response:
        """Read the last 30 days of use. For the workspace's admins, and at most a minute behind."""
        return Response(read_usage(self.actor, self.workspace))


class FeedbackView(WorkspaceView):
    @extend_schema(operation_id="give_feedback", request=Feedback, responses={204: None})
    def post(self, request: Request, search_id: UUID, **kwargs: str) -> Response:
        """Say whether one of your searches helped. It moves no rank and no trust."""
        give_feedback(self.actor, self.workspace, search_id, self.body(Feedback))
        return Response(status=204)
