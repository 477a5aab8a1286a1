"""Imports from the page, with the worker's steps taken in the test's own process."""

import io
import zipfile

from memories.importing import imports, tasks
from memories.importing.options import ImportOptions
from tests.support.jobs import finish_jobs

NOTES = b"text\nFirst\nSecond\nThird\n"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def work(job):
    finish_jobs(tasks.IMPORT)
    job.refresh_from_db()
    return job


def uploaded(actor, workspace, content=NOTES, name="notes.csv", **options):
    return imports.upload_file(actor, workspace, io.BytesIO(content), name, ImportOptions(**options))


def checked(actor, workspace, content=NOTES, name="notes.csv", **options):
    return work(uploaded(actor, workspace, content, name, **options))


def imported(actor, workspace, content=NOTES, name="notes.csv", **options):
    job = checked(actor, workspace, content, name, **options)
    imports.start_import(actor, workspace, job.pk)
    return work(job)
