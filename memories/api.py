from uuid import UUID

from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from memories.core.browse import Browse
from memories.core.drafts import Batch, Draft, Scope
from memories.core.reply_size import count_fitting
from memories.core.saved import Saved
from memories.core.schemas import BatchRefused, BatchReply, BatchSaved, MemoryReply
from memories.core.scopes import ScopeReply, list_scopes
from memories.core.selectors import HistoryQuery, get_memory, list_memories, list_versions, matching_memories
from memories.edit.details import Details, change_details
from memories.edit.workspace_copy import Destination, copy_memory
from memories.forget.forget import forget_memory, forget_scope
from memories.forget.plan import Choice
from memories.save import save_batch, save_memory
from orgs.errors import KoriumError
from orgs.http.api_errors import error_body
from orgs.http.api_views import Paged, WorkspaceView
from orgs.http.paging import PageQuery
from orgs.inputs import Write

_TURNS_LEFT_OUT = "Its turns are left out, to keep this reply small. Read the memory to get them."


class MemoryList(Paged[MemoryReply]):
    count: int = Field(description="How many memories pass the filters, on all pages.")


class NamedScope(Write):
    scope: Scope = Field(description="The scope to forget.")


class MemoriesView(WorkspaceView):
    @extend_schema(operation_id="list_memories", parameters=[Browse], responses=MemoryList)
    def get(self, request: Request, **kwargs: str) -> Response:
        """List memories, newest first unless `order` says otherwise."""
        browse = self.query(Browse)
        page = list_memories(self.actor, self.workspace, browse)
        count = matching_memories(self.actor, self.workspace, browse).count()
        results = list(map(MemoryReply.of, page.results))
        return Response(MemoryList(results=results, next=self.next_url(page.next_cursor), count=count))

    @extend_schema(operation_id="save_memory", request=Draft, responses={200: MemoryReply, 201: MemoryReply})
    def post(self, request: Request, **kwargs: str) -> Response:
        """Save a note or a transcript: 201 if it is new, 200 if the workspace already held it."""
        draft = self.body(Draft)
        return _saved_reply(save_memory(self.actor, self.workspace, draft))


class BatchView(WorkspaceView):
    @extend_schema(operation_id="save_memories", request=Batch, responses=BatchReply)
    def post(self, request: Request, **kwargs: str) -> Response:
        """Save up to 100 memories, in order. One that is refused does not affect the others."""
        batch = self.body(Batch)
        return Response(_batch_reply(save_batch(self.actor, self.workspace, batch)))


class MemoryView(WorkspaceView):
    @extend_schema(operation_id="get_memory", responses=MemoryReply)
    def get(self, request: Request, memory_id: UUID, **kwargs: str) -> Response:
        """Read a memory, whatever its status."""
        return Response(MemoryReply.of(get_memory(self.actor, self.workspace, memory_id)))

    @extend_schema(operation_id="change_memory", request=Details, responses=MemoryReply)
    def patch(self, request: Request, memory_id: UUID, **kwargs: str) -> Response:
        """Set a memory's title, tags, metadata, source or importance. It does not become fresh."""
        details = self.body(Details)
        return Response(MemoryReply.of(change_details(self.actor, self.workspace, memory_id, details)))

    @extend_schema(operation_id="forget_memory", parameters=[Choice], responses={204: None})
    def delete(self, request: Request, memory_id: UUID, **kwargs: str) -> Response:
        """Forget a memory and every copy of it, with no undo. `copies` lists them first."""
        choice = self.query(Choice)
        forget_memory(self.actor, self.workspace, memory_id, choice=choice)
        return Response(status=204)


class CopyView(WorkspaceView):
    @extend_schema(operation_id="copy_memory", request=Destination, responses={200: MemoryReply, 201: MemoryReply})
    def post(self, request: Request, memory_id: UUID, **kwargs: str) -> Response:
        """Copy a memory to another workspace, with its dates."""
        destination = self.body(Destination)
        return _saved_reply(copy_memory(self.actor, self.workspace, memory_id, destination))


class HistoryView(WorkspaceView):
    @extend_schema(operation_id="get_history", parameters=[HistoryQuery], responses=Paged[MemoryReply])
    def get(self, request: Request, memory_id: UUID, **kwargs: str) -> Response:
        """Read every version of a memory, oldest first."""
        page = list_versions(self.actor, self.workspace, memory_id, self.query(HistoryQuery))
        return self.page_reply(page, MemoryReply.of)


class ScopesView(WorkspaceView):
    @extend_schema(operation_id="list_scopes", parameters=[PageQuery], responses=Paged[ScopeReply])
    def get(self, request: Request, **kwargs: str) -> Response:
        """List the scopes that memories have, by name."""
        page = list_scopes(self.actor, self.workspace, self.query(PageQuery))
        return self.page_reply(page, ScopeReply.model_validate)

    @extend_schema(operation_id="forget_scope", parameters=[NamedScope], responses={204: None})
    def delete(self, request: Request, **kwargs: str) -> Response:
        """Forget every memory of one scope, with no undo. It takes an admin."""
        scope = self.query(NamedScope).scope
        forget_scope(self.actor, self.workspace, scope)
        return Response(status=204)


def _saved_result(saved: Saved, with_turns: bool = True) -> BatchSaved:
    notice = saved.notice if with_turns else f"{saved.notice or 'Saved.'} {_TURNS_LEFT_OUT}"
    memory = MemoryReply.of(saved.memory, notice, saved.raised, with_turns=with_turns)
    return BatchSaved(status=201 if saved.created else 200, memory=memory)


def _saved_reply(saved: Saved) -> Response:
    result = _saved_result(saved)
    return Response(result.memory, result.status)


def _batch_reply(outcomes: list[Saved | KoriumError]) -> BatchReply:
    # One opening turn can repeat a stored transcript of thousands, so the request's size does not bound the reply's.
    chats = [each for each in outcomes if isinstance(each, Saved) and each.memory.turn_count]
    too_many = {id(saved) for saved in chats[count_fitting([saved.memory for saved in chats]) :]}
    return BatchReply(
        results=[
            BatchRefused(status=each.status, errors=error_body(each))
            if isinstance(each, KoriumError)
            else _saved_result(each, with_turns=id(each) not in too_many)
            for each in outcomes
        ]
    )
