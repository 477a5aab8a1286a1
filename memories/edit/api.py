from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories.core.schemas import MemoryReply
from memories.edit.actions import ACTS
from orgs.http.api_views import WorkspaceView


def act_view(name: str) -> type[WorkspaceView]:
    """Builds the view of one action, so that the OpenAPI document gives each action its own body."""
    act = ACTS[name]

    class ActView(WorkspaceView):
        @extend_schema(operation_id=f"{name}_memory", description=act.summary, request=act.shape, responses=MemoryReply)
        def post(self, request: Request, memory_id: UUID, **kwargs: str) -> Response:
            given = self.body(act.shape)
            result = act.perform(self.actor, self.workspace, memory_id, given)
            return Response(MemoryReply.of(result.memory, result.notice, result.raised))

    return ActView
