from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories.forget.plan import Choice, preview_forgetting, relatives_of
from memories.forget.schemas import ForgettingReply
from orgs.http.api_views import WorkspaceView


class CopiesView(WorkspaceView):
    @extend_schema(operation_id="list_copies", parameters=[Choice], responses=ForgettingReply)
    def get(self, request: Request, memory_id: UUID, **kwargs: str) -> Response:
        """List what forgetting this memory with the same parameters would erase, and what would stay."""
        choice = self.query(Choice)
        relatives = relatives_of(self.actor, self.workspace, memory_id)
        return Response(ForgettingReply.of(preview_forgetting(self.actor, self.workspace, relatives, choice)))
