"""The import page in a browser, with a real worker."""

import json
import os
from datetime import UTC, datetime

from django.urls import reverse
from playwright.sync_api import expect

from korium.tasks import jobs
from memories.importing.candidates import BATCH_ROWS
from memories.models import Memory
from memories.models.imports import ImportJob, UploadChunk
from memories.models.index import Embedding
from orgs.models import AuditEntry
from tests.memories.importing.uploading import work, zipped
from tests.support.browser import PHONE
from tests.support.services import wait_until


def upload(browse, cast, path, target=None, sync=None, **options):
    page = browse(cast.member, reverse("import", kwargs=cast.inner.url_kwargs), **options)
    page.get_by_label("File", exact=True).set_input_files(path)
    if target:
        page.get_by_label("Import into").select_option(target)
    if sync:
        page.get_by_text("Keep in step, and other options").click()
        page.get_by_label("Keep in step under the name").fill(sync)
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
    page = upload(browse, cast, backup, target="me")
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
    table = written("notes.csv", "text;importance;date\nKept;0,5;03/04/2024\nRefused;0,5;;one too many\n")
    page = upload(browse, cast, table, java_script_enabled=False, viewport=PHONE)
    for state, button in [("asking", "Day first"), ("ready", "Import 1 memory")]:
        page.goto(url_of(wait_for(state)))
        with page.expect_navigation():
            page.get_by_role("button", name=button).click()
    page.goto(url_of(wait_for("done")))
    expect(page.get_by_role("row", name="line 3 Has more cells")).to_be_visible()
    assert Memory.objects.get().saved_at.month == 4


def test_an_import_survives_a_killed_worker(browse, cast, celery_worker, written, assert_accessible):
    count = 3 * BATCH_ROWS
    notes = written(
        "notes.jsonl",
        "".join(json.dumps({"text": f"Note {number}", "saved_at": "2024-03-28"}) + "\n" for number in range(count)),
    )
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
    assert Memory.objects.count() == Embedding.objects.count() == count
    assert set(AuditEntry.objects.filter(action="memory.imported").values_list("session", flat=True)) == {job.session}
    assert not UploadChunk.objects.exists()


def press(page, button):
    """Presses a button, takes the worker's steps, and reloads."""
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=True).click()
    finish(page)


def finish(page):
    work(ImportJob.objects.latest("created_at"))
    page.reload()


def test_a_file_is_dated_by_its_own_time_and_a_tables_columns_can_be_chosen(browse, cast, written, assert_accessible):
    def aged(path):
        os.utime(path, (0, datetime(2021, 6, 15, 12, tzinfo=UTC).timestamp()))
        return path

    page = upload(browse, cast, aged(written("ttl.md", "The TTL is 300.")))
    finish(page)
    expect(page.get_by_text("by the file's time")).to_be_visible()
    press(page, "Import 1 memory")
    assert (Memory.objects.get().workspace, Memory.objects.get().saved_at.year) == (cast.inner, 2021)

    page = upload(browse, cast, aged(written("log.csv", "Who,Finding\nOps,The disk is full.\n")), viewport=PHONE)
    finish(page)
    assert_accessible(page)
    page.get_by_label("Text").select_option("Finding")
    press(page, "Use these columns")
    page.get_by_text("Choose the columns").click()
    page.get_by_label("Title").select_option("Who")
    press(page, "Preview with these columns")
    expect(page.get_by_label("Date for the memory without one")).to_have_value("2021-06-15")
    assert_accessible(page)
    press(page, "Import 1 memory")
    memory = Memory.objects.get(title="Ops")
    assert (memory.text, memory.saved_at) == ("The disk is full.", datetime(2021, 6, 15, tzinfo=UTC))


def test_a_sync_that_would_archive_most_of_its_files_waits_for_a_tick(browse, cast, written, assert_accessible):
    def previewed(count):
        files = {f"{n}.md": f"---\ndate: 2024-03-28\n---\nNote {n}." for n in range(count)}
        page = upload(browse, cast, written("docs.zip", zipped(files)), sync="docs")
        finish(page)
        return page

    press(previewed(13), "Sync")
    page = previewed(1)
    expect(page.get_by_text("would archive 12 of the 13")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Archive them all").check()
    press(page, "Sync")
    expect(page.locator(".stat")).to_have_text(
        ["0 added", "0 changed", "0 moved", "12 archived", "1 unchanged", "0 refused"]
    )
