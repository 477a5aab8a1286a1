"""Imports that the first release left unfinished."""

from importlib import import_module
from types import SimpleNamespace

from django.db import connection

from memories.core.drafts import Draft
from memories.models import Memory
from memories.models.imports import ImportJob, UploadChunk
from memories.save import save_memory
from tests.memories.importing.uploading import work

convert_jobs = import_module("memories.migrations.0011_restage_unfinished_imports").convert_jobs


def test_an_upload_that_was_running_or_previewed_goes_on_after_the_upgrade(cast):
    def left(**fields):
        survey = {"formats": ["CSV"], "rows": 2, "refused": 0, "samples": [{"text": "First"}], "notices": ["A note."]}
        job = ImportJob.objects.create(workspace=cast.inner, user=cast.member.user, summary=survey, **fields)
        UploadChunk.objects.create(job=job, number=0, content=b"text,date\nFirst,03/04/2024\nSecond,03/04/2024\n")
        job.date_order = "month-first"
        return job

    save_memory(cast.member, cast.inner, Draft(text="First"))
    running, ready, done = jobs = [
        left(file_name="notes.csv", state="running", cursor=1, added=1),
        left(file_name="notes.csv", state="ready"),
        left(file_name="notes.csv", state="done", added=2),
    ]
    old_model = SimpleNamespace(objects=SimpleNamespace(iterator=lambda: jobs))
    convert_jobs(SimpleNamespace(get_model=lambda *_: old_model), connection.schema_editor())

    assert (work(running).state, running.added, running.already_there) == ("done", 1, 1)
    assert Memory.objects.get(text="Second").saved_at.month == 3
    assert work(ready).state == "ready" and "First" not in str(ready.summary)
    assert (work(done).added, done.notices.get().text) == (2, "A note.")
