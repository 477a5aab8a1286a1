from dataclasses import replace
from datetime import timedelta

from celery import shared_task
from django.db import transaction
from django.utils import timezone

from orgs.access import Actor
from orgs.errors import Forbidden, NotFound
from orgs.jobs import JobKind
from ranking.fade.setting import stored_setting
from ranking.models.tuning import Sweep, SweptQuestion
from ranking.tuning.questions import covered_questions
from ranking.tuning.sweep import measure

QUESTIONS_A_STEP = 25
KEPT_FOR = timedelta(days=1)


def _step(sweep: Sweep) -> bool:
    try:
        _ask_next_questions(sweep)
    except (Forbidden, NotFound):
        # Whoever started it may no longer read the workspace.
        sweep.delete()
    return True


@transaction.atomic
def _ask_next_questions(sweep: Sweep) -> None:
    rows = {row.question_id: row for row in sweep.questions.filter(ranks=None)[:QUESTIONS_A_STEP]}
    actor = Actor.stored(sweep.user, sweep.token)
    answered = [question for question in covered_questions(actor, sweep.workspace, only=rows) if question.answers]
    setting = replace(stored_setting(sweep.workspace.organization_id), model=sweep.model)
    if setting.strength_in_force != sweep.strength:
        setting = replace(setting, enabled=True, strength=sweep.strength)
    for outcome in measure(actor, answered, setting):
        row = rows[outcome.question.id]
        row.ranks, row.rank_in_force = list(outcome.ranks.values()), outcome.rank_in_force
    SweptQuestion.objects.bulk_update(rows.values(), ["ranks", "rank_in_force"])
    sweep.questions.filter(id__in=[row.id for row in rows.values() if row.ranks is None]).delete()


SWEEP = JobKind(
    "sweep",
    waiting=lambda: Sweep.objects.filter(id__in=SweptQuestion.objects.filter(ranks=None).values("sweep")),
    step=_step,
)


@shared_task
def drop_old_sweeps() -> None:
    Sweep.objects.filter(started_at__lt=timezone.now() - KEPT_FOR).delete()
