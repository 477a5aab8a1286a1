from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories.forget.forget import plan_forgetting
from memories.forget.schemas import ForgettingReply
from orgs.http.api_views import WorkspaceView


class CopiesView(WorkspaceView):
    @extend_schema(operation_id="list_copies", responses=ForgettingReply)
    def get(self, request: Request, memory_id: UUID, **kwargs: str) -> Response:
        """List all that forgetting this memory would remove."""
        return Response(ForgettingReply.of(plan_forgetting(self.actor, self.workspace, memory_id)))
