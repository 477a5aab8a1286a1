"""Importing a file or a folder on this machine, as the operator's command does."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memories.importing.options import ImportOptions
from memories.importing.pipeline import check_step
from memories.importing.sources import Source, open_path, printable
from memories.importing.staging import stage
from memories.models.imports import UNFINISHED, ImportJob, ImportState
from orgs.access import Actor, Right, require
from orgs.errors import Conflict
from orgs.jobs import sole_runner
from orgs.models import Workspace


@contextmanager
def checked_import(actor: Actor, workspace: Workspace, path: Path, options: ImportOptions) -> Iterator[ImportJob]:
    """Yields the path's import, ready to run or previewed, while this process holds its lock.

    It is the interrupted import of the same content and options if there is one, and that is not parsed again.
    """
    require(actor, workspace, Right.CURATE)
    with open_path(path) as source:
        fingerprint = _fingerprint(path, source, options)
        what = f"sync {options.sync}" if options.sync and not options.preview else fingerprint
        with sole_runner("import", f"{workspace.pk} {what}") as held:
            if not held:
                raise Conflict("Another process is running this import into this workspace now.")
            job = _interrupted(workspace, fingerprint, options)
            if job is None:
                job = ImportJob.objects.create(
                    workspace=workspace,
                    user=actor.user,
                    file_name=printable(path.resolve().name),
                    fingerprint=fingerprint,
                    options=options.stored(),
                    unattended=True,
                )
                _check(job, source)
            try:
                yield job
            finally:
                if options.preview:
                    job.delete()


def _interrupted(workspace: Workspace, fingerprint: str, options: ImportOptions) -> ImportJob | None:
    if options.preview:
        return None
    unfinished = ImportJob.objects.filter(workspace=workspace, state__in=UNFINISHED).exclude(fingerprint="")
    job = unfinished.filter(fingerprint=fingerprint, state=ImportState.RUNNING).first()
    if options.sync:
        # Resumed after this one, an older sync would skip files that this one has changed.
        for older in unfinished.filter(options__sync=options.sync, state=ImportState.RUNNING):
            if older != job:
                older.end(ImportState.STOPPED, "A later sync took its place.")
    return job


def _check(job: ImportJob, source: Source) -> None:
    try:
        stage(job, source)
        while job.state == ImportState.CHECKING:
            check_step(job)
    except BaseException:
        # No memory is stored yet, so there is nothing to resume or to report.
        job.delete()
        raise


def _fingerprint(path: Path, source: Source, options: ImportOptions) -> str:
    """Digests the options with a file's bytes, or with the names and times of a folder's files."""
    digest = hashlib.sha256(json.dumps([str(path.resolve()), options.stored()], sort_keys=True).encode())
    if path.is_dir():
        for document in source.documents():
            digest.update(f"{document.name} {document.modified}".encode())
    else:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
