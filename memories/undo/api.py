from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories.undo import undo
from memories.undo.audit_log import LogQuery, list_entries
from memories.undo.schemas import EntryReply, UndoReply
from orgs.http.api_views import Paged, WorkspaceView


class AuditView(WorkspaceView):
    @extend_schema(operation_id="list_audit", parameters=[LogQuery], responses=Paged[EntryReply])
    def get(self, request: Request, **kwargs: str) -> Response:
        """List the audit log, newest first."""
        return self.page_reply(list_entries(self.actor, self.workspace, self.query(LogQuery)), EntryReply.of)


class UndoView(WorkspaceView):
    # `self.actor` is evaluated before the input, so the `session` to undo does not become this request's session.
    @extend_schema(operation_id="preview_undo", parameters=[undo.Work], responses=UndoReply)
    def get(self, request: Request, **kwargs: str) -> Response:
        """Preview what undoing a session, or one entry, would take back and what it would skip."""
        preview = undo.preview_undo(self.actor, self.workspace, self.query(undo.Work))
        return Response(UndoReply.model_validate(preview))

    @extend_schema(operation_id="undo", request=undo.Work, responses=UndoReply)
    def post(self, request: Request, **kwargs: str) -> Response:
        """Undo a session, or one entry. Memories that it created are deleted."""
        return Response(UndoReply.model_validate(undo.undo(self.actor, self.workspace, self.body(undo.Work))))
