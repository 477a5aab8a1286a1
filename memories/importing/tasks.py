from contextlib import suppress
from datetime import timedelta

from celery import shared_task
from django.db.models import Q
from django.utils import timezone

from memories.importing.dates import DateOrderNeeded
from memories.importing.jobs import ImportStopped, advance, date_order_of, surveyed
from memories.importing.pipeline import run_import
from memories.importing.survey import survey
from memories.importing.uploads import opened_upload
from memories.models.imports import UNFINISHED, ImportJob, ImportState
from orgs.errors import KoriumError
from orgs.jobs import JobKind

MAX_ATTEMPTS = 5
ABANDONED_AFTER = timedelta(days=1)
REPORTS_KEPT = timedelta(days=30)


def work_on_import(job: ImportJob) -> bool:
    """Checks an upload or imports it, from wherever the last worker got to."""
    with suppress(ImportStopped):
        _attempt(job)
    return True


IMPORT = JobKind(
    "import",
    waiting=lambda: ImportJob.unfinished_uploads().filter(state__in=(ImportState.CHECKING, ImportState.RUNNING)),
    step=work_on_import,
)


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
def drop_old_imports() -> None:
    """Deletes abandoned uploads and old reports."""
    now = timezone.now()
    waits_for_a_person = Q(state__in=(ImportState.ASKING, ImportState.READY)) | ~Q(fingerprint="")
    for job in ImportJob.objects.filter(waits_for_a_person, state__in=UNFINISHED, touched_at__lt=now - ABANDONED_AFTER):
        job.end(ImportState.STOPPED, "It was left for a day, so the file was deleted.")
    ImportJob.objects.filter(touched_at__lt=now - REPORTS_KEPT).delete()
