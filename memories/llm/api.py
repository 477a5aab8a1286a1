from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories.llm.setting import LanguageModelChange, LanguageModelReply, change_language_model, read_language_model
from orgs.http.api_views import WorkspaceView


class LanguageModelView(WorkspaceView):
    @extend_schema(operation_id="get_language_model", responses=LanguageModelReply)
    def get(self, request: Request, **kwargs: str) -> Response:
        """Read whether the organization uses the language model, and whether its latest call failed."""
        return Response(read_language_model(self.actor, self.workspace))

    @extend_schema(operation_id="change_language_model", request=LanguageModelChange, responses=LanguageModelReply)
    def patch(self, request: Request, **kwargs: str) -> Response:
        """Turn it on or off, as an organization admin on the top workspace."""
        change = self.body(LanguageModelChange)
        change_language_model(self.actor, self.workspace, change)
        return self.get(request)
