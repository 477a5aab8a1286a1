"""Running a sweep: at once, or for many questions as a job that keeps its place in the database."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db import transaction

from orgs.access import Actor
from orgs.errors import NotFound
from orgs.jobs import wake
from orgs.models import Workspace
from ranking.fade.setting import Setting, stored_setting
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
    """Scores every strength, at once or as a job. It never changes the setting."""
    questions = covered_questions(actor, workspace)
    setting = stored_setting(workspace.organization_id)
    if findings := sweep_at_once(actor, questions, setting):
        return findings
    # Read before a worker can see it, so that a new job is always reported as running.
    with transaction.atomic():
        return _job(actor, _start(actor, workspace, questions, setting))


def sweep_at_once(actor: Actor, questions: Sequence[SavedQuestion], setting: Setting) -> Findings | None:
    """Sweeps the questions that have an answer. Returns None if they are too many for one request."""
    answered = [question for question in questions if question.answers]
    if len(answered) > MOST_AT_ONCE:
        return None
    return Findings.of(measure(actor, answered, setting), setting.strength_in_force)


def get_job(actor: Actor, workspace: Workspace, sweep_id: UUID) -> Job:
    if row := Sweep.objects.filter(workspace=workspace, user=actor.user, id=sweep_id).first():
        return _job(actor, row)
    raise NotFound("You have no such sweep here. A sweep is kept for a day; start another.")


def latest_job(actor: Actor, workspace: Workspace, setting: Setting) -> Job | None:
    """Returns the actor's last sweep, read against this setting, unless it did not score that."""
    row = Sweep.objects.filter(workspace=workspace, user=actor.user, model=setting.model).order_by("started_at").last()
    strength = setting.strength_in_force
    return _job(actor, row, strength) if row and strength in strengths_with(row.strength) else None


def _start(actor: Actor, workspace: Workspace, questions: Sequence[SavedQuestion], setting: Setting) -> Sweep:
    whose = {
        "workspace": workspace,
        "user": actor.user,
        "token": actor.token,
        "strength": setting.strength_in_force,
        "model": setting.model,
    }
    waiting = SweptQuestion.objects.filter(ranks=None).values("sweep")
    if running := Sweep.objects.filter(id__in=waiting, **whose).first():
        return running
    row = Sweep.objects.create(**whose)
    SweptQuestion.objects.bulk_create(SweptQuestion(sweep=row, question_id=q.id) for q in questions if q.answers)
    wake(workspace.organization_id)
    return row


def _job(actor: Actor, row: Sweep, strength: float | None = None) -> Job:
    swept = {each.question_id: each for each in row.questions.all()}
    # Read anew, so that a role lost since the start takes its questions with it.
    questions = covered_questions(actor, row.workspace, only=swept)
    today = row.strength if strength is None else strength
    outcomes = []
    for question in questions:
        if (found := swept[question.id].ranks) is not None:
            ranks = dict(zip(strengths_with(row.strength), found, strict=True))
            in_force = ranks[today] if row.model == "fade" else swept[question.id].rank_in_force
            outcomes.append(Outcome(question, ranks, in_force))
    findings = Findings.of(outcomes, today) if len(outcomes) == len(questions) else None
    return Job(row.id, row.started_at, len(outcomes), len(questions), findings)
