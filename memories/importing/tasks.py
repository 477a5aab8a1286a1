import socket
from contextlib import ExitStack, suppress
from datetime import timedelta

from celery import shared_task
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from memories.importing.dates import DateOrderNeeded
from memories.importing.jobs import ImportStopped, advance
from memories.importing.pipeline import check_step, run_step
from memories.importing.rows import TextColumnNeeded
from memories.importing.staging import stage
from memories.importing.sync import TooManyGone
from memories.importing.uploads import opened_upload
from memories.models.imports import UNFINISHED, ImportJob, ImportState
from orgs.errors import KoriumError
from orgs.jobs import JobKind, sole_runner

MAX_ATTEMPTS = 5
LARGE_UPLOAD_CHUNKS = 4
ABANDONED_AFTER = timedelta(days=1)
REPORTS_KEPT = timedelta(days=30)

# How a program answers what the page would ask.
_REMEDIES: dict[type[KoriumError], str] = {
    DateOrderNeeded: " Send date_order=day-first or date_order=month-first. Nothing was imported.",
    TextColumnNeeded: " Or name it with column=text=HEADING. Nothing was imported.",
    TooManyGone: " If that is right, send force=true. Nothing was changed.",
}


def waiting_uploads() -> QuerySet[ImportJob]:
    """Returns the uploads that a worker can move. Syncs of one name wait for each other, oldest first."""
    working = ImportJob.unfinished_uploads().filter(state__in=(ImportState.CHECKING, ImportState.RUNNING))
    ahead = working.filter(
        workspace=OuterRef("workspace"), options__sync=OuterRef("options__sync"), created_at__lt=OuterRef("created_at")
    )
    return working.exclude(Exists(ahead))


def work_on_import(job: ImportJob) -> bool:
    """Takes an upload's next step: staging its file, or previewing or storing one batch."""
    with ExitStack() as locks, suppress(ImportStopped):
        if not all(locks.enter_context(sole_runner("staging", name)) for name in _staging_locks(job)):
            return False
        _attempt(job)
    return True


IMPORT = JobKind("import", waiting=waiting_uploads, step=work_on_import)


def _staging_locks(job: ImportJob) -> list[str]:
    """Names the locks that keep a worker free for others, since reading a file is one step however long it takes.

    An organization stages one file at a time, and a machine one large file.
    """
    if job.is_staged:
        return []
    is_large = job.chunks.filter(number__gte=LARGE_UPLOAD_CHUNKS).exists()
    return [f"organization {job.workspace.organization_id}", *([f"host {socket.gethostname()}"] if is_large else [])]


def _attempt(job: ImportJob) -> None:
    if job.attempts >= MAX_ATTEMPTS:
        job.end(ImportState.FAILED, f"{MAX_ATTEMPTS} workers in a row failed on it. Their logs say why.")
        return
    advance(job, attempts=job.attempts + 1)
    try:
        if not job.is_staged:
            with opened_upload(job) as source:
                stage(job, source)
        elif job.state == ImportState.CHECKING:
            with transaction.atomic():
                check_step(job)
                if job.unattended and job.state == ImportState.READY:
                    job.end(ImportState.PREVIEWED, job.message)
        else:
            run_step(job)
    except ImportStopped:
        raise
    except KoriumError as error:
        if job.unattended:
            job.end(ImportState.FAILED, error.message + _REMEDIES.get(type(error), ""))
        elif isinstance(error, TextColumnNeeded):
            columns = {"names": error.names, "chosen": {}}
            advance(job, state=ImportState.ASKING, message=error.message, summary={"columns": columns})
        elif isinstance(error, DateOrderNeeded):
            advance(job, state=ImportState.ASKING, message=error.message, summary={})
        else:
            job.end(ImportState.FAILED, error.message)


@shared_task
def drop_old_imports() -> None:
    """Ends imports that nobody has come back to, and deletes old reports."""
    now = timezone.now()
    waits_for_a_person = Q(state__in=(ImportState.ASKING, ImportState.READY)) | ~Q(fingerprint="")
    for job in ImportJob.objects.filter(waits_for_a_person, state__in=UNFINISHED, touched_at__lt=now - ABANDONED_AFTER):
        job.end(ImportState.STOPPED, "It was left for a day, so the file was deleted.")
    ImportJob.objects.filter(touched_at__lt=now - REPORTS_KEPT).delete()
