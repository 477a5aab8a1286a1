from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from korium.hook.chats import KeptChat, RunningChat, keep_chat
from orgs.http.api_views import WorkspaceView


class ChatsView(WorkspaceView):
    @extend_schema(operation_id="keep_chat", request=RunningChat, responses=KeptChat)
    def post(self, request: Request, **kwargs: str) -> Response:
        """Keep a chat so far as a transcript that grows. Credentials in it are masked, where a save refuses them."""
        chat = self.body(RunningChat)
        return Response(keep_chat(self.actor, self.workspace, chat))
