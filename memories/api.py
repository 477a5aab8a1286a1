from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories.core.drafts import Draft
from memories.core.schemas import MemoryReply
from memories.core.selectors import Browse, get_memory, history_of, list_memories
from memories.edit.workspace_copy import Destination, copy_memory
from memories.forget.forget import forget_memory
from memories.save import Saved, save_memory
from orgs.http.api_views import Paged, WorkspaceView
from orgs.inputs import Write


class MemoriesView(WorkspaceView):
    @extend_schema(operation_id="list_memories", parameters=[Browse], responses=Paged[MemoryReply])
    def get(self, request: Request, **kwargs: str) -> Response:
        """List memories, newest first."""
        return self.page_reply(list_memories(self.actor, self.workspace, self.query(Browse)), MemoryReply.of)

    @extend_schema(operation_id="save_memory", request=Draft, responses={200: MemoryReply, 201: MemoryReply})
    def post(self, request: Request, **kwargs: str) -> Response:
        """Save a note or a transcript: 201 if it is new, 200 if the workspace already held it."""
        draft = self.body(Draft)
        return _saved_reply(save_memory(self.actor, self.workspace, draft))


class MemoryView(WorkspaceView):
    @extend_schema(operation_id="get_memory", responses=MemoryReply)
    def get(self, request: Request, memory_id: UUID, **kwargs: str) -> Response:
        """Read a memory, whatever its status."""
        return Response(MemoryReply.of(get_memory(self.actor, self.workspace, memory_id)))

    @extend_schema(operation_id="forget_memory", parameters=[Write], responses={204: None})
    def delete(self, request: Request, memory_id: UUID, **kwargs: str) -> Response:
        """Forget a memory and every copy of it, with no undo. `copies` lists them first."""
        self.query(Write)
        forget_memory(self.actor, self.workspace, memory_id)
        return Response(status=204)


class CopyView(WorkspaceView):
    @extend_schema(operation_id="copy_memory", request=Destination, responses={200: MemoryReply, 201: MemoryReply})
    def post(self, request: Request, memory_id: UUID, **kwargs: str) -> Response:
        """Copy a memory to another workspace, with its dates."""
        destination = self.body(Destination)
        return _saved_reply(copy_memory(self.actor, self.workspace, memory_id, destination))


class HistoryView(WorkspaceView):
    @extend_schema(operation_id="get_history", responses=Paged[MemoryReply])
    def get(self, request: Request, memory_id: UUID, **kwargs: str) -> Response:
        """Read every version of a memory, oldest first."""
        versions = history_of(self.actor, self.workspace, memory_id)
        return Response(Paged[MemoryReply](results=list(map(MemoryReply.of, versions)), next=None))


def _saved_reply(saved: Saved) -> Response:
    return Response(MemoryReply.of(saved.memory, saved.notice, saved.raised), 201 if saved.created else 200)
