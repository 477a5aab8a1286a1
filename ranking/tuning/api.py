from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from orgs.http.api_views import Paged, WorkspaceView
from orgs.http.paging import PageQuery, paginate
from orgs.inputs import Write
from orgs.models import Workspace
from orgs.public_urls import public_url
from ranking.fade.setting import stored_setting
from ranking.tuning.diagnosis import diagnose
from ranking.tuning.jobs import Job, get_job, sweep
from ranking.tuning.preview import Trial, preview
from ranking.tuning.questions import NewQuestion, as_saved, get_question, own_questions, remove_question, save_question
from ranking.tuning.schemas import (
    DiagnosisReply,
    PreviewedQuestion,
    PreviewReply,
    QuestionReply,
    SweepProgress,
    SweepReply,
)
from ranking.tuning.sweep import Findings

_SWEEP_OR_PROGRESS = {200: SweepReply, 202: SweepProgress}


class QuestionsView(WorkspaceView):
    @extend_schema(operation_id="list_questions", parameters=[PageQuery], responses=Paged[QuestionReply])
    def get(self, request: Request, **kwargs: str) -> Response:
        """List the workspace's saved questions, oldest first."""
        query = self.query(PageQuery)
        page = paginate(own_questions(self.actor, self.workspace), ("id",), query.cursor, query.limit)
        saved = {question.id: question for question in as_saved(page.results, [self.workspace])}
        return self.page_reply(page, lambda row: QuestionReply.of(saved[row.id]))

    @extend_schema(
        operation_id="save_question", request=NewQuestion, responses={201: QuestionReply, 200: QuestionReply}
    )
    def post(self, request: Request, **kwargs: str) -> Response:
        """Save a question with its right answers. A query that is saved already gains them."""
        question, created = save_question(self.actor, self.workspace, self.body(NewQuestion))
        return Response(QuestionReply.of(question), 201 if created else 200)


class QuestionView(WorkspaceView):
    @extend_schema(operation_id="remove_question", parameters=[Write], responses={204: None})
    def delete(self, request: Request, question_id: int, **kwargs: str) -> Response:
        """Remove a saved question."""
        session = self.query(Write).session
        remove_question(self.actor.in_session(session), self.workspace, question_id)
        return Response(status=204)


class DiagnosisView(WorkspaceView):
    @extend_schema(operation_id="diagnose_question", responses=DiagnosisReply)
    def get(self, request: Request, question_id: int, **kwargs: str) -> Response:
        """Say why a question's answer is not first today, and whether another strength would help."""
        question = get_question(self.actor, self.workspace, question_id)
        setting = stored_setting(self.workspace.organization_id)
        return Response(DiagnosisReply.of(diagnose(self.actor, question, setting)))


class PreviewView(WorkspaceView):
    @extend_schema(operation_id="preview_setting", request=Trial, responses=PreviewReply)
    def post(self, request: Request, **kwargs: str) -> Response:
        """Show each saved question's results now and with other settings. Nothing is saved."""
        compared = preview(self.actor, self.workspace, self.body(Trial))
        return Response(PreviewReply(questions=list(map(PreviewedQuestion.of, compared))))


class SweepView(WorkspaceView):
    @extend_schema(operation_id="sweep_strengths", request=Write, responses=_SWEEP_OR_PROGRESS)
    def post(self, request: Request, **kwargs: str) -> Response:
        """Score every strength on the saved questions. More than 200 run as a job."""
        self.body(Write)
        return _sweep_reply(self.workspace, sweep(self.actor, self.workspace))


class SweepJobView(WorkspaceView):
    @extend_schema(operation_id="get_sweep", responses=_SWEEP_OR_PROGRESS)
    def get(self, request: Request, sweep_id: UUID, **kwargs: str) -> Response:
        """Read a sweep that runs as a job."""
        return _sweep_reply(self.workspace, get_job(self.actor, self.workspace, sweep_id))


def _sweep_reply(workspace: Workspace, swept: Findings | Job) -> Response:
    if isinstance(swept, Findings):
        return Response(SweepReply.of(swept))
    if swept.findings:
        return Response(SweepReply.of(swept.findings))
    url = public_url("api-sweep-job", sweep_id=str(swept.id), **workspace.url_kwargs)
    return Response(SweepProgress(id=swept.id, done=swept.done, total=swept.total, url=url), 202)
