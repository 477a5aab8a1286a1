from contextlib import suppress
from datetime import timedelta

from celery import shared_task
from django.db.models import Q
from django.utils import timezone

from memories.importing.dates import DateOrderNeeded
from memories.importing.jobs import ImportStopped, advance, date_order_of, sole_runner, surveyed
from memories.importing.pipeline import run_import
from memories.importing.survey import survey
from memories.importing.uploads import opened_upload
from memories.models.imports import UNFINISHED, ImportJob, ImportState
from orgs.errors import KoriumError
from orgs.jobs import enqueue

MAX_ATTEMPTS = 5
ABANDONED_AFTER = timedelta(days=1)
REPORTS_KEPT = timedelta(days=30)
_FOR_A_WORKER = (ImportState.CHECKING, ImportState.RUNNING)


@shared_task
def work_on_import(job_id: str) -> None:
    """Checks an upload or imports it, from wherever the last worker got to. Safe to run twice at once."""
    jobs = ImportJob.unfinished_uploads().filter(pk=job_id, state__in=_FOR_A_WORKER)
    if not (seen := jobs.first()):
        return
    with sole_runner(seen) as held, suppress(ImportStopped):
        if held and (job := jobs.filter(state=seen.state).first()):
            _attempt(job)


def _attempt(job: ImportJob) -> None:
    if job.attempts >= MAX_ATTEMPTS:
        job.end(ImportState.FAILED, f"{MAX_ATTEMPTS} workers in a row failed on it. Their logs say why.")
        return
    advance(job, attempts=job.attempts + 1)
    try:
        with opened_upload(job) as source:
            if job.state == ImportState.RUNNING:
                run_import(job, source)
            else:
                advance(job, state=ImportState.READY, **surveyed(survey(source, date_order_of(job))))
    except DateOrderNeeded as question:
        advance(job, state=ImportState.ASKING, message=question.message)
    except ImportStopped:
        raise
    except KoriumError as error:
        job.end(ImportState.FAILED, error.message)


@shared_task
def resume_imports() -> None:
    """Takes up what a killed worker or a lost message left, and deletes what people have walked away from."""
    now = timezone.now()
    waits_for_a_person = Q(state__in=(ImportState.ASKING, ImportState.READY)) | ~Q(fingerprint="")
    for job in ImportJob.objects.filter(waits_for_a_person, state__in=UNFINISHED, touched_at__lt=now - ABANDONED_AFTER):
        job.end(ImportState.STOPPED, "It was left for a day, so the file was deleted.")
    ImportJob.objects.filter(touched_at__lt=now - REPORTS_KEPT).delete()
    for job_id in ImportJob.unfinished_uploads().filter(state__in=_FOR_A_WORKER).values_list("pk", flat=True):
        enqueue(work_on_import, str(job_id))
