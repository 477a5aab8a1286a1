"""Imports from the page, with the worker's task called directly. test_pages.py has the real worker."""

import os
from datetime import timedelta

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags

from memories.core.drafts import Draft
from memories.forget.forget import forget_memory
from memories.importing import candidates, imports, pipeline, tasks
from memories.importing.jobs import ImportStopped
from memories.importing.searchable import count_unsearchable, make_searchable
from memories.importing.uploads import opened_upload
from memories.index.tasks import EMBEDDING
from memories.models import Memory
from memories.models.imports import ImportJob
from memories.models.index import Embedding
from memories.save import save_memory
from memories.undo.undo import Work, undo
from orgs.errors import Conflict, Forbidden, NotFound, TooLarge
from orgs.models import Role
from orgs.roles import store_role
from tests.memories.importing.uploading import NOTES, checked, imported, uploaded, work, zipped
from tests.support.jobs import finish_jobs


def holds_no_text(job):
    job.refresh_from_db()
    return not job.chunks.exists() and not job.rows.exists() and "First" not in str(job.summary)


def page_of(job):
    return reverse("import-job", kwargs={"job_id": job.pk, **job.workspace.url_kwargs})


def test_an_upload_is_previewed_then_imported_then_deleted(cast):
    job = checked(cast.member, cast.inner)
    assert (job.state, job.rows.count(), Memory.objects.count()) == ("ready", 3, 0)
    imports.start_import(cast.member, cast.inner, job.pk)
    assert (work(job).state, job.added) == ("done", 3)
    assert {memory.author for memory in Memory.objects.all()} == {cast.member.user}
    assert holds_no_text(job)


def test_an_upload_of_several_chunks_comes_back_whole(cast):
    content = os.urandom(2_500_000)
    job = uploaded(cast.member, cast.inner, b"--" + content, "noise")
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
    monkeypatch.setattr(candidates, "BATCH_ROWS", 1)
    job = checked(cast.member, cast.inner)
    imports.start_import(cast.member, cast.inner, job.pk)
    job.refresh_from_db()
    tasks.IMPORT.step(job)
    assert (job.state, job.added) == ("running", 1), "a step is one batch"
    next_batch = pipeline.prepare_batch(job, next(candidates.batches_of(job)))
    imports.stop_import(cast.member, cast.inner, job.pk)
    with pytest.raises(ImportStopped):
        pipeline.store_batch(job, next_batch, {})
    assert holds_no_text(job) and (job.state, job.added, Memory.objects.count()) == ("stopped", 1, 1)


def test_a_file_on_which_workers_keep_failing_is_given_up(cast, monkeypatch):
    def crash(*_):
        raise MemoryError

    monkeypatch.setattr(tasks, "stage", crash)
    job = uploaded(cast.member, cast.inner)
    for _ in range(tasks.MAX_ATTEMPTS):
        with pytest.raises(MemoryError):
            work(job)
    assert work(job).state == "failed" and holds_no_text(job)


def test_an_abandoned_upload_is_deleted_after_a_day_and_its_report_after_thirty(cast):
    job = checked(cast.member, cast.inner)
    for later, has_file, has_report in [(0.9, True, True), (1.1, False, True), (32, False, False)]:
        with time_machine.travel(timezone.now() + timedelta(days=later)):
            tasks.drop_old_imports()
        assert (job.rows.exists(), ImportJob.objects.exists()) == (has_file, has_report)


def test_forgetting_a_memory_erases_it_from_waiting_uploads_and_leaves_their_other_rows(cast):
    job, unrelated = checked(cast.admin, cast.inner), checked(cast.inner_admin, cast.inner, b"text\nOther\n")
    elsewhere = checked(cast.member, cast.top)
    forget_memory(cast.member, cast.inner, save_memory(cast.member, cast.inner, Draft(text="First")).memory.id)
    assert not job.chunks.exists() and "First" not in str(list(job.rows.values()))
    assert unrelated.chunks.exists() and elsewhere.chunks.exists() and work(unrelated).state == "ready"
    imports.start_import(cast.admin, cast.inner, job.pk)
    assert (work(job).added, job.refusals.get().place) == (2, "line 2")

    again = checked(cast.member, cast.inner)
    assert not again.chunks.exists() and "First" not in str(list(again.rows.values()))


def test_forgetting_a_scope_erases_its_rows_and_its_name_from_imports(cast):
    content = b'{"text": "Is vegetarian.", "scope": "user-1"}\n{"text": "Is tall.", "scope": "user-2"}\n'
    mixed, whole = checked(cast.member, cast.inner, content, "a.jsonl"), checked(cast.admin, cast.inner, scope="user-1")
    ImportJob.erase_scope(cast.inner, "user-1")
    stored = str([*ImportJob.objects.values(), *mixed.rows.values()])
    assert "user-1" not in stored and "vegetarian" not in stored and "Is tall." in stored
    assert holds_no_text(whole) and whole.state == "stopped"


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
    Embedding.objects.all().delete()
    with pytest.raises(Forbidden):
        make_searchable(cast.viewer, cast.inner)
    assert make_searchable(cast.member, cast.inner) == count_unsearchable(cast.viewer, cast.inner) == 1
    finish_jobs(EMBEDDING)
    assert Embedding.objects.count() == 1
    assert count_unsearchable(cast.viewer, cast.inner) == 0


def test_a_form_without_a_target_imports_into_the_personal_workspace(cast, client):
    client.force_login(cast.member.user)
    url = reverse("import", kwargs=cast.inner.url_kwargs)
    assert "Choose a file" in client.post(url).text
    client.post(url, {"file": SimpleUploadedFile("notes.csv", NOTES)})
    assert ImportJob.objects.get().workspace == cast.personal(cast.member)


def test_every_refusal_can_be_downloaded(cast, client):
    job = imported(cast.member, cast.inner, b'{"text": "Note", "importance": "high"}\n' * 150, "notes.jsonl")
    client.force_login(cast.member.user)
    listed = client.get(reverse("import-refusals", kwargs={"job_id": job.pk, **cast.inner.url_kwargs})).text
    assert listed.splitlines() == [f"line {number}: importance: Must be a number." for number in range(1, 151)]


def test_the_page_opens_on_the_workspace_that_the_person_came_from(cast, client):
    client.force_login(cast.member.user)
    page = client.get(reverse("import", kwargs=cast.inner.url_kwargs)).text
    assert '<option value="platform" selected>Platform (its members see it)</option>' in page


def test_the_preview_says_what_is_new_already_there_unsearchable_passed_over_and_undated(cast, client):
    save_memory(cast.member, cast.inner, Draft(text="Known."))
    rows = '{"text": "Known."}\n{"text": "New."}\n{"text": "Old.", "status": "archived", "saved_at": "2021-02-03"}\n'
    job = checked(cast.member, cast.inner, zipped({"rows.jsonl": rows, "logo.png": "x"}), "notes.zip")
    client.force_login(cast.member.user)
    page = " ".join(strip_tags(client.get(page_of(job)).text).split())
    for said in ("2 to add 1 already there", "Not searchable1 of them", "logo.png", "3 Feb 2021", "memory without one"):
        assert said in page
    client.post(f"{page_of(job)}act/", {"action": "start", "date": "2999-01-01"})
    assert work(job).state == "ready"
    client.post(f"{page_of(job)}act/", {"action": "start", "date": "2019-07-08"})
    assert work(job).added == 2 and Memory.objects.get(text="New.").saved_at.year == 2019


def test_an_undone_import_does_not_read_as_done(cast, client):
    job = imported(cast.member, cast.inner)
    undo(cast.member, cast.inner, Work(session=job.session))
    client.force_login(cast.member.user)
    for url in (page_of(job), reverse("import", kwargs=cast.inner.url_kwargs)):
        page = client.get(url).text
        assert "Undone" in page and "Finished" not in page and "Undo this import" not in page
