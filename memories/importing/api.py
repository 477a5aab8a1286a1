from uuid import UUID

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories.importing import imports
from memories.importing.schemas import ImportQuery, ImportReply
from orgs.errors import Invalid
from orgs.http.api_views import WorkspaceView


class ImportsView(WorkspaceView):
    @extend_schema(
        operation_id="start_import",
        parameters=[ImportQuery],
        request={"application/octet-stream": OpenApiTypes.BINARY},
        responses={202: ImportReply},
    )
    def post(self, request: Request, **kwargs: str) -> Response:
        """Import or sync a file, a .gz or a zip. The body is the file. Needs a personal token."""
        query = self.query(ImportQuery)
        if request.query_params.get("sync") == "":
            # Most likely a script's variable is unset, and a plain import would store every changed file twice.
            raise Invalid.of("sync", "Give a name, such as docs.")
        if request.content_type.startswith("multipart/"):
            raise Invalid.of("file", "Send the file itself as the body, as curl --data-binary @FILE does, not a form.")
        job = imports.upload_file(self.actor, self.workspace, request.stream, query.name, query, unattended=True)
        reply = ImportReply.of(job)
        return Response(reply, status=202, headers={"Location": reply.url})


class ImportView(WorkspaceView):
    @extend_schema(operation_id="read_import", responses=ImportReply)
    def get(self, request: Request, import_id: UUID, **kwargs: str) -> Response:
        """Read the progress or the report of one of your imports."""
        return Response(ImportReply.of(imports.read_import(self.actor, self.workspace, import_id)))
