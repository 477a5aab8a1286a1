"""Running a sweep: at once, or for many questions as a job that keeps its place in the database."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from orgs.access import Actor
from orgs.errors import NotFound
from orgs.jobs import wake
from orgs.models import Workspace
from ranking.fade.setting import stored_setting
from ranking.models.tuning import Sweep, SweptQuestion
from ranking.tuning.questions import SavedQuestion, covered_questions
from ranking.tuning.retrievals import strengths_with
from ranking.tuning.sweep import Findings, Outcome, measure

MOST_AT_ONCE = 200


@dataclass(frozen=True, slots=True)
class Job:
    id: UUID
    started_at: datetime
    done: int
    total: int
    findings: Findings | None
    """Once it is done."""


def sweep(actor: Actor, workspace: Workspace) -> Findings | Job:
    """It never changes the setting."""
    questions = covered_questions(actor, workspace)
    strength = stored_setting(workspace.organization_id).strength_in_force
    return sweep_at_once(actor, questions, strength) or _job(actor, _start(actor, workspace, questions, strength))


def sweep_at_once(actor: Actor, questions: Sequence[SavedQuestion], strength: float) -> Findings | None:
    """None if they are too many. A question that needs a new answer is left out."""
    answered = [question for question in questions if question.answers]
    if len(answered) > MOST_AT_ONCE:
        return None
    today = timezone.now().date()
    return Findings.of([measure(actor, question, strength, today) for question in answered], strength)


def get_job(actor: Actor, workspace: Workspace, sweep_id: UUID) -> Job:
    if row := Sweep.objects.filter(workspace=workspace, user=actor.user, id=sweep_id).first():
        return _job(actor, row)
    raise NotFound("You have no such sweep here. A sweep is kept for a day; start another.")


def latest_job(actor: Actor, workspace: Workspace, strength: float) -> Job | None:
    """The actor's last sweep, read against this strength, if it scored it."""
    row = Sweep.objects.filter(workspace=workspace, user=actor.user).order_by("started_at").last()
    return _job(actor, row, strength) if row and strength in strengths_with(row.strength) else None


@transaction.atomic
def _start(actor: Actor, workspace: Workspace, questions: Sequence[SavedQuestion], strength: float) -> Sweep:
    whose = {"workspace": workspace, "user": actor.user, "token": actor.token, "strength": strength}
    waiting = SweptQuestion.objects.filter(ranks=None).values("sweep")
    if running := Sweep.objects.filter(id__in=waiting, **whose).first():
        return running
    row = Sweep.objects.create(**whose)
    SweptQuestion.objects.bulk_create(SweptQuestion(sweep=row, question_id=q.id) for q in questions if q.answers)
    wake(workspace.organization_id)
    return row


def _job(actor: Actor, row: Sweep, strength: float | None = None) -> Job:
    ranks = dict(row.questions.values_list("question_id", "ranks"))
    # Asked anew, so that a role lost since the start takes its questions with it.
    questions = covered_questions(actor, row.workspace, only=ranks)
    outcomes = [
        Outcome(question, dict(zip(strengths_with(row.strength), found, strict=True)))
        for question in questions
        if (found := ranks[question.id]) is not None
    ]
    today = row.strength if strength is None else strength
    findings = Findings.of(outcomes, today) if len(outcomes) == len(questions) else None
    return Job(row.id, row.started_at, len(outcomes), len(questions), findings)
