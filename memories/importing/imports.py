"""Uploading a file and steering its import, from the page or over REST."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from memories.importing import pipeline
from memories.importing.jobs import ImportStopped, advance
from memories.importing.options import ImportOptions
from memories.importing.sources import printable
from memories.importing.uploads import Readable, keep_upload
from memories.models.imports import ImportJob, ImportState
from orgs.access import Actor, Right, require
from orgs.errors import Conflict, Invalid, NotFound
from orgs.inputs import parse
from orgs.jobs import wake
from orgs.models import Workspace

MAX_UNFINISHED_UPLOADS = 5


def upload_file(
    actor: Actor,
    workspace: Workspace,
    file: Readable,
    name: str,
    options: ImportOptions,
    *,
    modified: datetime | None = None,
    unattended: bool = False,
) -> ImportJob:
    """Keeps the file for a worker to check. Unless it is `unattended`, nothing is imported until `start_import`."""
    require(actor, workspace, Right.CURATE)
    if ImportJob.unfinished_uploads().filter(user=actor.user).count() >= MAX_UNFINISHED_UPLOADS:
        raise Conflict(f"You have {MAX_UNFINISHED_UPLOADS} unfinished imports. Finish or cancel one of them first.")
    with transaction.atomic():
        job = ImportJob.objects.create(
            workspace=workspace,
            user=actor.user,
            token=actor.token,
            file_name=printable(name),
            file_modified=modified,
            options=options.stored(),
            unattended=unattended,
        )
        if not keep_upload(job, file):
            raise Invalid.of("file", "The file is empty.")
        wake(workspace.organization_id)
    return job


def own_imports(actor: Actor) -> QuerySet[ImportJob]:
    """Returns the actor's imports, newest first. Nobody else sees them, as a preview shows text not yet shared."""
    return ImportJob.objects.filter(user=actor.user).select_related("workspace__organization").order_by("-created_at")


def read_import(actor: Actor, workspace: Workspace, job_id: UUID) -> ImportJob:
    require(actor, workspace, Right.READ)
    if not (job := own_imports(actor).filter(workspace=workspace, pk=job_id).first()):
        raise NotFound("You have no such import in this workspace. Reports are kept for 30 days.")
    return job


@transaction.atomic
def read_again(actor: Actor, workspace: Workspace, job_id: UUID, **options: Any) -> None:
    """Has the file staged again with other options, such as a date order or a choice of columns."""
    job = _waiting_import(actor, workspace, job_id, (ImportState.ASKING, ImportState.READY), options)
    if not job.chunks.exists():
        raise ImportStopped("The file is no longer kept. Cancel this import, and upload the file again.")
    advance(job, state=ImportState.CHECKING, cursor=0, is_staged=False, message="", options=job.options)
    wake(workspace.organization_id)


@transaction.atomic
def start_import(actor: Actor, workspace: Workspace, job_id: UUID, **options: Any) -> None:
    """Starts a previewed import. `options` are the last answers: `date` and `force`."""
    pipeline.start(_waiting_import(actor, workspace, job_id, (ImportState.READY,), options))
    wake(workspace.organization_id)


def stop_import(actor: Actor, workspace: Workspace, job_id: UUID) -> None:
    read_import(actor, workspace, job_id).end(ImportState.STOPPED, "You stopped it, and the file was deleted.")


def _waiting_import(
    actor: Actor, workspace: Workspace, job_id: UUID, states: tuple[ImportState, ...], options: dict[str, Any]
) -> ImportJob:
    """Returns a job that waits for its person, with their answers merged into its options."""
    require(actor, workspace, Right.CURATE)
    job = read_import(actor, workspace, job_id)
    if job.state not in states:
        raise ImportStopped(f"Nothing was changed, as this import has moved on: {job.get_state_display().lower()}.")
    job.options = parse(ImportOptions, job.options | options).stored()
    return job
