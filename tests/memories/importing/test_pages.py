"""The import page in a browser, with a real worker."""

import json

from django.urls import reverse
from playwright.sync_api import expect

from korium.tasks import jobs
from memories.importing.pipeline import BATCH_ITEMS
from memories.models import Entry, Memory
from memories.models.imports import ImportJob, UploadChunk
from orgs.models import AuditEntry
from tests.support.browser import PHONE
from tests.support.services import wait_until


def upload(browse, cast, path, **options):
    page = browse(cast.member, reverse("import", kwargs=cast.inner.url_kwargs), **options)
    page.get_by_label("File", exact=True).set_input_files(path)
    with page.expect_navigation():
        page.get_by_role("button", name="Upload and preview").click()
    return page


def url_of(job):
    return reverse("import-job", kwargs={"job_id": job.pk, **job.workspace.url_kwargs})


def wait_for(state):
    return wait_until(lambda: ImportJob.objects.filter(state=state).first(), what=f"the import is {state}")


def test_an_uploaded_backup_is_previewed_and_restored_into_the_personal_workspace(
    browse, cast, celery_worker, samples, assert_accessible
):
    backup = samples / "backup-v1.json"
    backup.write_text(backup.read_text().replace("Jenkins", "<img src=x>"))
    page = upload(browse, cast, backup)
    wait_for("ready")
    expect(page.get_by_text("Korium backup")).to_be_visible()
    expect(page.get_by_text("Builds run on <img src=x>.")).to_be_visible()
    assert_accessible(page)
    assert not Memory.objects.exists()

    page.get_by_role("button", name="Import 3 memories").click()
    expect(page.get_by_role("heading", name="Finished")).to_be_visible()
    expect(page.locator(".stat")).to_have_text(["3 added", "0 already there", "0 refused"])
    assert_accessible(page)
    assert {memory.workspace for memory in Memory.objects.all()} == {cast.personal(cast.member)}
    assert Memory.objects.get(status="replaced").replaced_by.text == "Builds run on Buildkite."

    page.get_by_role("button", name="Scan for duplicates").click()
    page.wait_for_url("**/review/**")
    page.goto(reverse("import", kwargs=cast.inner.url_kwargs))
    expect(page.get_by_role("link", name="backup-v1.json")).to_be_visible()
    assert_accessible(page)


def test_without_javascript_the_order_of_dates_is_asked_and_refusals_are_listed(browse, cast, celery_worker, written):
    table = written("notes.csv", "text;importance;date\nKept;0,5;03/04/2024\nRefused;high;\n")
    page = upload(browse, cast, table, java_script_enabled=False, viewport=PHONE)
    for state, button in [("asking", "Day first"), ("ready", "Import 1 memory")]:
        page.goto(url_of(wait_for(state)))
        with page.expect_navigation():
            page.get_by_role("button", name=button).click()
    page.goto(url_of(wait_for("done")))
    expect(page.get_by_role("row", name="line 3 importance: Must be a number.")).to_be_visible()
    assert Memory.objects.get().saved_at.month == 4


def test_an_import_survives_a_killed_worker(browse, cast, celery_worker, written, assert_accessible):
    count = 3 * BATCH_ITEMS
    notes = written("notes.jsonl", "".join(json.dumps({"text": f"Note {number}"}) + "\n" for number in range(count)))
    page = upload(browse, cast, notes)
    wait_for("ready")
    page.get_by_role("button", name=f"Import {count:,} memories").click()
    wait_until(Memory.objects.exists, what="the first batch is stored")
    celery_worker.kill()

    job = ImportJob.objects.get()
    assert job.state == "running" and 0 < job.added < count
    expect(page.get_by_text(f"{job.added:,} of {count:,} rows")).to_be_visible()
    assert_accessible(page)

    celery_worker.start()
    jobs.wake_waiting_organizations()
    wait_for("done")
    expect(page.locator(".stat")).to_have_text([f"{count:,} added", "0 already there", "0 refused"])
    assert Memory.objects.count() == Entry.objects.filter(embedding__isnull=False).count() == count
    assert set(AuditEntry.objects.filter(action="memory.imported").values_list("session", flat=True)) == {job.session}
    assert not UploadChunk.objects.exists()
