from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from orgs.http.api_views import WorkspaceView
from ranking.fade.changes import read_setting
from ranking.formulas.model_choice import ModelChoice, choose_model
from ranking.formulas.registry import MODELS
from ranking.formulas.schemas import RankingReply


class RankingView(WorkspaceView):
    @extend_schema(operation_id="get_ranking", responses=RankingReply)
    def get(self, request: Request, **kwargs: str) -> Response:
        """Read the organization's ranking model."""
        seen = read_setting(self.actor, self.workspace)
        return Response(
            RankingReply(
                model=seen.setting.model,
                models=list(MODELS),
                inherited=seen.inherited,
                can_edit=seen.can_edit,
                set_by=seen.set_by,
                version=seen.setting.version,
            )
        )

    @extend_schema(operation_id="change_ranking", request=ModelChoice, responses=RankingReply)
    def patch(self, request: Request, **kwargs: str) -> Response:
        """Change it, as an organization admin on the top workspace."""
        choose_model(self.actor, self.workspace, self.body(ModelChoice))
        return self.get(request)
