from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from orgs.http.api_views import WorkspaceView
from ranking.answers.answers import answer
from ranking.answers.schemas import AnswerReply
from ranking.queries import Query


class AnswerView(WorkspaceView):
    @extend_schema(operation_id="answer", request=Query, responses=AnswerReply)
    def post(self, request: Request, **kwargs: str) -> Response:
        """Answer a question from the best results, with numbered citations."""
        given = answer(self.actor, self.workspace, self.body(Query))
        return Response(
            AnswerReply(
                answer=given.text,
                sources=given.sources,
                quoted=given.quoted,
                search_id=given.search.search_id,
                notice=given.notice,
            )
        )
