"""Importing a file or a folder on this machine, as the operator's command does."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memories.importing.dates import DateOrder
from memories.importing.jobs import surveyed
from memories.importing.pipeline import Progress, run_import
from memories.importing.rows import Unreadable
from memories.importing.sources import Source, modified_at, open_file, open_folder, printable
from memories.importing.survey import Survey
from memories.models.imports import ImportJob, ImportState
from orgs.access import Actor, Right, require
from orgs.errors import Conflict
from orgs.jobs import sole_runner
from orgs.models import Workspace


@contextmanager
def opened_path(path: Path) -> Iterator[Source]:
    try:
        if path.exists() and not path.is_dir() and not path.is_file():
            raise Unreadable(f"{path} is a pipe or a device. An import reads its file twice, so save it first.")
        file = None if path.is_dir() else path.open("rb")
    except OSError as error:
        raise Unreadable(f"{path} cannot be read: {error.strerror}.") from None
    if file is None:
        yield open_folder(path)
    else:
        with file:
            yield open_file(file, path.name, modified_at(path))


def job_for(actor: Actor, workspace: Workspace, name: str, source: Source, found: Survey) -> ImportJob:
    """The interrupted import of this very content, if there is one, or else a new one."""
    require(actor, workspace, Right.CURATE)
    same = {
        "workspace": workspace,
        "user": actor.user,
        "fingerprint": _fingerprint(source, found.date_order),
        "state": ImportState.RUNNING,
    }
    fields = surveyed(found)
    # A forget drops uploads, but leaves a command's import alone, so this one keeps no text.
    fields["survey"]["samples"] = []
    return ImportJob.objects.filter(**same).first() or ImportJob.objects.create(
        **same, **fields, file_name=printable(name)
    )


def run_here(job: ImportJob, source: Source, progress: Progress | None = None) -> None:
    with sole_runner("import", job.pk) as held:
        if not held:
            raise Conflict("Another process is importing this file into this workspace now.")
        job.refresh_from_db()
        run_import(job, source, progress)


def _fingerprint(source: Source, date_order: DateOrder | None) -> str:
    digest = hashlib.sha256(str(date_order).encode())
    for document in source.documents():
        digest.update(document.name.encode())
        # The survey has already reported any file that cannot be read.
        with suppress(Unreadable), document.binary() as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()
