from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories.language.choice import LanguageChange, change_language, read_language
from memories.language.schemas import LanguageReply
from orgs.http.api_views import WorkspaceView


class LanguageView(WorkspaceView):
    @extend_schema(operation_id="get_language", responses=LanguageReply)
    def get(self, request: Request, **kwargs: str) -> Response:
        """Read the organization's language, and whether its model is in use yet."""
        state = read_language(self.actor, self.workspace)
        return Response(LanguageReply(language=state.language, ready=state.ready))

    @extend_schema(operation_id="change_language", request=LanguageChange, responses=LanguageReply)
    def patch(self, request: Request, **kwargs: str) -> Response:
        """Change it, as an organization admin on the top workspace. The memories are embedded anew by a worker."""
        change_language(self.actor, self.workspace, self.body(LanguageChange))
        return self.get(request)
