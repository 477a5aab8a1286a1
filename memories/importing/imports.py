"""What a person does on the import page."""

from uuid import UUID

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet

from memories.importing.dates import DateOrder
from memories.importing.jobs import ImportStopped, advance
from memories.importing.sources import printable, require_within_limit
from memories.importing.uploads import keep_upload
from memories.models.imports import ImportJob, ImportState
from orgs.access import Actor, Right, require
from orgs.errors import Conflict, Invalid, NotFound
from orgs.jobs import wake
from orgs.models import Workspace

MAX_UNFINISHED_UPLOADS = 5


def upload_file(actor: Actor, workspace: Workspace, file: UploadedFile) -> ImportJob:
    """Keeps the file and has it checked. Nothing is imported until `start_import`."""
    require(actor, workspace, Right.CURATE)
    if not file.size:
        raise Invalid.of("file", "The file is empty.")
    require_within_limit(file.size)
    if ImportJob.unfinished_uploads().filter(user=actor.user).count() >= MAX_UNFINISHED_UPLOADS:
        raise Conflict(f"You have {MAX_UNFINISHED_UPLOADS} unfinished imports. Start or cancel one of them first.")
    with transaction.atomic():
        job = ImportJob.objects.create(workspace=workspace, user=actor.user, file_name=printable(file.name or ""))
        keep_upload(job, file)
        wake(workspace.organization_id)
    return job


def own_imports(actor: Actor) -> QuerySet[ImportJob]:
    """A preview shows text that is not shared yet, so an import is seen only by whoever uploaded it."""
    return ImportJob.objects.filter(user=actor.user).select_related("workspace__organization").order_by("-created_at")


def read_import(actor: Actor, workspace: Workspace, job_id: UUID) -> ImportJob:
    require(actor, workspace, Right.READ)
    if not (job := own_imports(actor).filter(workspace=workspace, pk=job_id).first()):
        raise NotFound("You have no such import in this workspace. Reports are kept for 30 days.")
    return job


def choose_date_order(actor: Actor, workspace: Workspace, job_id: UUID, order: DateOrder) -> None:
    _hand_to_worker(actor, workspace, job_id, ImportState.ASKING, state=ImportState.CHECKING, date_order=order)


def start_import(actor: Actor, workspace: Workspace, job_id: UUID) -> None:
    _hand_to_worker(actor, workspace, job_id, ImportState.READY, state=ImportState.RUNNING)


def stop_import(actor: Actor, workspace: Workspace, job_id: UUID) -> None:
    read_import(actor, workspace, job_id).end(ImportState.STOPPED, "You stopped it, and the file was deleted.")


def _hand_to_worker(actor: Actor, workspace: Workspace, job_id: UUID, expected: ImportState, **changes: str) -> None:
    require(actor, workspace, Right.CURATE)
    job = read_import(actor, workspace, job_id)
    if job.state != expected:
        raise ImportStopped(f"Nothing was changed, as this import has moved on: {job.get_state_display().lower()}.")
    advance(job, message="", **changes)
    wake(workspace.organization_id)
