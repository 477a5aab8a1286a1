from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from orgs.http.api_views import WorkspaceView, reply
from ranking.brief.brief import Brief, BriefRequest, write_brief


class BriefView(WorkspaceView):
    @extend_schema(operation_id="get_brief", parameters=[BriefRequest], responses=Brief)
    def get(self, request: Request, **kwargs: str) -> HttpResponse:
        """What an agent should know when it starts work."""
        return reply(write_brief(self.actor, self.workspace, self.query(BriefRequest)))
