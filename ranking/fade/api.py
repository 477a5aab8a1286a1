from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from orgs.http.api_views import WorkspaceView
from ranking.fade.changes import FadeChange, change_fade, read_setting
from ranking.fade.schemas import FadeReply


class FadeView(WorkspaceView):
    @extend_schema(operation_id="get_fade", responses=FadeReply)
    def get(self, request: Request, **kwargs: str) -> Response:
        """Read the organization's Memories Fade setting."""
        seen = read_setting(self.actor, self.workspace)
        return Response(
            FadeReply(
                enabled=seen.setting.enabled,
                strength=seen.setting.strength,
                inherited=seen.inherited,
                can_edit=seen.can_edit,
                set_by=seen.set_by,
                version=seen.setting.version,
            )
        )

    @extend_schema(operation_id="change_fade", request=FadeChange, responses=FadeReply)
    def patch(self, request: Request, **kwargs: str) -> Response:
        """Change it, as an organization admin on the top workspace."""
        change = self.body(FadeChange)
        change_fade(self.actor, self.workspace, change)
        return self.get(request)
