"""One organization's imports do not hold up another's."""

import io
import json

from django.db import connections

from memories.importing import imports, tasks
from memories.importing.candidates import BATCH_ROWS
from memories.importing.options import ImportOptions
from memories.models.imports import ImportJob
from tests.memories.importing.uploading import uploaded
from tests.support.services import wait_until


def test_a_small_import_finishes_while_another_organizations_two_long_ones_run(cast, celery_worker):
    def send(actor, workspace, count):
        rows = "".join(json.dumps({"text": f"Note {n} of {workspace.slug}"}) + "\n" for n in range(count))
        return imports.upload_file(
            actor, workspace, io.BytesIO(rows.encode()), "a.jsonl", ImportOptions(), unattended=True
        )

    long = [send(cast.admin, workspace, 8 * BATCH_ROWS) for workspace in (cast.top, cast.inner)]
    wait_until(ImportJob.objects.filter(state="running").exists, what="a long import runs")
    small = send(cast.outsider, cast.other_top, 3)
    wait_until(ImportJob.objects.filter(pk=small.pk, state="done").exists, 120, "the small import is done")
    assert not ImportJob.objects.filter(pk__in=[job.pk for job in long], state="done").exists()
    for job in long:
        imports.stop_import(cast.admin, job.workspace, job.pk)


def test_an_organization_stages_one_file_at_a_time(cast, monkeypatch):
    first, second = uploaded(cast.member, cast.inner), uploaded(cast.member, cast.top)
    other = uploaded(cast.outsider, cast.other_top)
    asked = []

    def while_staging(job, source):
        # Another worker is another connection.
        elsewhere = connections.create_connection("default")
        with monkeypatch.context() as patch:
            patch.setattr("orgs.jobs.connection", elsewhere)
            patch.setattr(tasks, "_attempt", lambda job: None)
            asked.extend(tasks.IMPORT.step(waiting) for waiting in (second, other))
        elsewhere.close()

    monkeypatch.setattr(tasks, "stage", while_staging)
    tasks.IMPORT.step(first)
    assert asked == [False, True]
