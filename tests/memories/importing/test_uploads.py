"""Imports from the page, with the worker's task called directly. test_pages.py has the real worker."""

import os
from datetime import timedelta

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from memories.core.drafts import Draft
from memories.forget.forget import forget_memory
from memories.importing import imports, pipeline, tasks
from memories.importing.jobs import ImportStopped
from memories.importing.searchable import count_unsearchable, make_searchable
from memories.importing.uploads import opened_upload
from memories.index.tasks import EMBEDDING
from memories.models import Entry, Memory
from memories.models.imports import ImportJob
from memories.save import save_memory
from orgs.errors import Conflict, Forbidden, NotFound, TooLarge
from orgs.models import Role
from orgs.roles import store_role
from tests.support.jobs import finish_jobs

NOTES = b"text\nFirst\nSecond\nThird\n"


def work(job):
    finish_jobs(tasks.IMPORT)
    job.refresh_from_db()
    return job


def checked(actor, workspace, content=NOTES):
    return work(imports.upload_file(actor, workspace, SimpleUploadedFile("notes.csv", content)))


def imported(actor, workspace, content=NOTES):
    job = checked(actor, workspace, content)
    imports.start_import(actor, workspace, job.pk)
    return work(job)


def holds_no_text(job):
    job.refresh_from_db()
    return not job.chunks.exists() and "First" not in str(job.survey)


def test_an_upload_is_previewed_then_imported_then_deleted(cast):
    job = checked(cast.member, cast.inner)
    assert (job.state, job.survey["samples"][0]["text"], Memory.objects.count()) == ("ready", "First", 0)
    imports.start_import(cast.member, cast.inner, job.pk)
    assert (work(job).state, job.added) == ("done", 3)
    assert {memory.author for memory in Memory.objects.all()} == {cast.member.user}
    assert holds_no_text(job)


def test_an_upload_of_several_chunks_comes_back_whole(cast):
    content = os.urandom(2_500_000)
    job = imports.upload_file(cast.member, cast.inner, SimpleUploadedFile("noise", b"--" + content))
    with opened_upload(job) as source, next(source.documents()).binary() as stream:
        assert stream.read() == b"--" + content


def test_a_file_that_cannot_be_read_fails_with_its_cause_and_is_deleted(cast):
    job = checked(cast.member, cast.inner, "text\nFirst café\n".encode("cp1252"))
    assert job.state == "failed" and "not UTF-8" in job.message and holds_no_text(job)


def test_an_upload_past_the_limit_is_not_kept(cast, settings):
    settings.KORIUM_IMPORT_MAX_BYTES = 10
    with pytest.raises(TooLarge, match="10 bytes"):
        checked(cast.member, cast.inner)
    assert not ImportJob.objects.exists()


def test_one_person_cannot_pile_up_uploads(cast):
    for _ in range(imports.MAX_UNFINISHED_UPLOADS):
        checked(cast.member, cast.inner)
    with pytest.raises(Conflict, match="unfinished"):
        checked(cast.member, cast.top)


def test_a_viewer_imports_only_into_their_personal_workspace(cast):
    with pytest.raises(Forbidden):
        checked(cast.viewer, cast.inner)
    assert imported(cast.viewer, cast.personal(cast.viewer)).added == 3


def test_nobody_else_sees_or_starts_an_upload(cast):
    job = checked(cast.member, cast.inner)
    for act in (imports.read_import, imports.start_import, imports.stop_import):
        with pytest.raises(NotFound):
            act(cast.admin, cast.inner, job.pk)


def test_an_import_stops_when_its_owner_loses_the_right_to_save(cast):
    job = checked(cast.member, cast.inner)
    imports.start_import(cast.member, cast.inner, job.pk)
    store_role(cast.member.user, cast.inner, Role.VIEWER)
    assert work(job).state == "failed" and "member role" in job.message
    assert not Memory.objects.exists() and holds_no_text(job)


def test_stopping_a_running_import_keeps_whole_batches_and_adds_no_more(cast, monkeypatch):
    monkeypatch.setattr(pipeline, "BATCH_ITEMS", 1)
    job = checked(cast.member, cast.inner)
    imports.start_import(cast.member, cast.inner, job.pk)
    job.refresh_from_db()
    with opened_upload(job) as source, pytest.raises(ImportStopped):
        pipeline.run_import(job, source, lambda _: imports.stop_import(cast.member, cast.inner, job.pk))
    assert holds_no_text(job) and (job.state, job.added, Memory.objects.count()) == ("stopped", 1, 1)


def test_a_file_on_which_workers_keep_failing_is_given_up(cast, monkeypatch):
    def crash(*_):
        raise MemoryError

    monkeypatch.setattr(tasks, "survey", crash)
    job = imports.upload_file(cast.member, cast.inner, SimpleUploadedFile("notes.csv", NOTES))
    for _ in range(tasks.MAX_ATTEMPTS):
        with pytest.raises(MemoryError):
            work(job)
    assert work(job).state == "failed" and holds_no_text(job)


def test_an_abandoned_upload_is_deleted_after_a_day_and_its_report_after_thirty(cast):
    job = checked(cast.member, cast.inner)
    for later, has_file, has_report in [(0.9, True, True), (1.1, False, True), (32, False, False)]:
        with time_machine.travel(timezone.now() + timedelta(days=later)):
            tasks.drop_old_imports()
        assert (job.chunks.exists(), ImportJob.objects.exists()) == (has_file, has_report)


def test_forgetting_a_memory_deletes_its_workspaces_uploads_and_no_others(cast):
    job, other = checked(cast.member, cast.inner), checked(cast.member, cast.top)
    memory = save_memory(cast.member, cast.inner, Draft(text="First")).memory
    assert forget_memory(cast.member, cast.inner, memory.id).traces["uploaded files"] == 1
    assert not job.chunks.exists() and other.chunks.exists()
    assert work(job).state == "stopped" and "First" not in str(job.survey)
    again = imported(cast.member, cast.inner)
    assert (again.added, again.refusals.get().place) == (2, "line 2") and holds_no_text(again)


@pytest.mark.parametrize("importer", ["inner_admin", "member"])
def test_authors_pins_and_approvals_survive_only_an_admins_import(cast, samples, importer):
    actor = getattr(cast, importer)
    backup = (samples / "backup-v1.json").read_bytes().replace(b"admin@example.com", b"Admin@acme.example")
    imported(actor, cast.inner, backup)
    memory = Memory.objects.get(tags=["ci"])
    expected = (cast.admin.user, True, True) if actor is cast.inner_admin else (actor.user, False, False)
    assert (memory.author, memory.pinned, bool(memory.approved_at)) == expected


def test_a_backup_cannot_name_an_author_from_another_organization(cast, samples):
    backup = (samples / "backup-v1.json").read_bytes().replace(b"admin@example.com", b"admin@globex.example")
    imported(cast.admin, cast.inner, backup)
    assert Memory.objects.get(tags=["ci"]).author is None


def test_make_searchable_rebuilds_a_missing_embedding(cast):
    save_memory(cast.member, cast.inner, Draft(text="The printer is upstairs."))
    Entry.objects.update(embedding=None)
    with pytest.raises(Forbidden):
        make_searchable(cast.viewer, cast.inner)
    assert make_searchable(cast.member, cast.inner) == count_unsearchable(cast.viewer, cast.inner) == 1
    finish_jobs(EMBEDDING)
    assert Entry.objects.filter(embedding__isnull=False).count() == 1
    assert count_unsearchable(cast.viewer, cast.inner) == 0


def test_a_form_without_a_target_imports_into_the_personal_workspace(cast, client):
    client.force_login(cast.member.user)
    url = reverse("import", kwargs=cast.inner.url_kwargs)
    assert "Choose a file" in client.post(url).text
    client.post(url, {"file": SimpleUploadedFile("notes.csv", NOTES)})
    assert ImportJob.objects.get().workspace == cast.personal(cast.member)


def test_every_refusal_can_be_downloaded(cast, client):
    job = imported(cast.member, cast.inner, b"text,importance\n" + b"Note,high\n" * 150)
    client.force_login(cast.member.user)
    listed = client.get(reverse("import-refusals", kwargs={"job_id": job.pk, **cast.inner.url_kwargs})).text
    assert listed.splitlines() == [f"line {number}: importance: Must be a number." for number in range(2, 152)]
