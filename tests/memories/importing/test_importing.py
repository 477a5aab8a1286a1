"""The import command, against the real database and model."""

import json
from datetime import UTC, datetime
from io import StringIO

import pytest
from django.core.management import call_command
from django.db import connection

from memories.core.drafts import Draft
from memories.core.tombstones import FORGOTTEN
from memories.importing import candidates, local_files
from memories.importing.local_files import checked_import
from memories.importing.options import ImportOptions
from memories.importing.pipeline import run_to_end
from memories.importing.report import undo_state
from memories.index.graph import graph_name
from memories.models import IndexState, Link, Memory
from memories.models.imports import ImportJob, ImportKey, ImportRelation, ImportRow
from memories.models.review import ReviewItem
from memories.review.tasks import DUPLICATE_SCAN
from memories.save import save_memory
from memories.undo.undo import Work, undo
from orgs.access import OPERATOR
from orgs.models import AuditEntry
from ranking.search.search import Query, search
from tests.support.jobs import finish_jobs


def found(cast, query):
    return [result.text for result in search(cast.member, cast.inner, Query(query=query)).results]


def linked():
    return {
        (link.source.text[:20], link.target.text[:20])
        for link in Link.objects.all()
        if link.source.text < link.target.text
    }


def stored():
    changes = AuditEntry.objects.exclude(action="memory.already_there")
    return list(Memory.objects.order_by("id").values()), Link.objects.count(), changes.count()


def test_imported_memories_keep_their_dates_and_are_found_by_meaning_on_return(cast, run, samples):
    assert run(samples / "notes.jsonl") == ["4 added, 0 already there, 0 refused."]
    assert found(cast, "coffee shop internet")[0] == "The café's Wi-Fi drops SSH sessions."
    memory = Memory.objects.get(type="drift")
    assert memory.indexed and memory.saved_at == memory.fresh_from == datetime(2023, 11, 4, 15, tzinfo=UTC)


def test_an_expired_row_is_stored_as_archived_and_never_found(cast, run, samples):
    run(samples / "notes.jsonl")
    archived = Memory.objects.get(status="archived")
    assert archived.text not in found(cast, archived.text)


@pytest.mark.parametrize("name", ["notes.jsonl", "mcp-memory.jsonl", "second-brain.json", "backup-v1.json", "vault"])
def test_repeating_an_import_changes_nothing(run, samples, name):
    added = run(samples / name)[-1].split()[0]
    before = stored()
    assert run(samples / name) == [f"0 added, {added} already there, 0 refused."]
    assert stored() == before


def test_an_import_neither_freshens_nor_revives_what_is_already_there(cast, run, lines):
    save_memory(cast.member, cast.inner, Draft(text="Use tabs.", type="drift", saved_at="2020-01-01"))
    run(lines({"text": "Use spaces.", "status": "archived"}))
    before = stored()
    rows = [{"text": " Use  tabs.", "type": "decision", "tags": ["style"]}, {"text": "Use spaces."}]
    assert run(lines(*rows)) == ["0 added, 2 already there, 0 refused."]
    assert stored() == before


def test_good_rows_are_kept_when_others_are_refused_and_the_command_fails(run, lines):
    output = run(
        lines({"text": "One"}, {"text": "Two", "importance": 2}, {"text": "One"}, {"text": "Three"}), fails=True
    )
    assert output[0].startswith("Refused line 2: importance: ")
    assert output[1] == "2 added, 1 already there, 1 refused."
    assert set(Memory.objects.values_list("text", flat=True)) == {"One", "Three"}


def test_an_ambiguous_date_stores_nothing_until_the_order_is_given(run, written):
    path = written("notes.csv", "text,date\nFirst,2024-01-01\nSecond,03/04/2024\n")
    assert "--date-order day-first" in run(path, fails=True)[0]
    assert not Memory.objects.exists()
    run(path, "--date-order=month-first")
    assert Memory.objects.get(text="Second").saved_at == datetime(2024, 3, 4, tzinfo=UTC)


def test_a_preview_stores_nothing(run, samples):
    assert run(samples / "notes.csv", "--preview") == [
        "Would be 3 added, 0 already there, 0 refused. Nothing was stored."
    ]
    assert not Memory.objects.exists() and not ImportJob.objects.exists()


def test_a_missing_file_is_one_sentence(run, tmp_path):
    assert run(tmp_path / "gone.csv", fails=True) == [f"{tmp_path}/gone.csv cannot be read: No such file or directory."]


def test_a_row_can_replace_and_link_to_stored_memories_as_a_save_can(cast, run, lines):
    old, other = (save_memory(cast.member, cast.inner, Draft(text=text)).memory for text in ("Port 5432.", "Postgres."))
    elsewhere = save_memory(cast.member, cast.top, Draft(text="Elsewhere.")).memory
    output = run(
        lines(
            {"text": "Port 5433.", "replaces": str(old.id), "links": [str(other.id)]},
            {"text": "Port 5434.", "replaces": str(old.id)},
            {"text": "Across.", "links": [str(elsewhere.id)]},
            {"text": "Across."},
        ),
        fails=True,
    )
    assert "line 2" in output[0] and "already replaced" in output[0]
    assert "line 3" in output[1] and "no memory" in output[1]
    assert output[2] == "2 added, 0 already there, 2 refused."
    old.refresh_from_db()
    assert old.replaced_by.text == "Port 5433." and "Port 5432." not in found(cast, "port")
    assert linked() == {("Port 5433.", "Postgres.")}


def test_wiki_links_outside_code_become_links_by_name_or_alias(run, samples):
    (samples / "vault/projects/Checkout.md").write_text("---\naliases: The till\n---\nCheckout, not `[[Catalogue]]`")
    run(samples / "vault")
    assert linked() == {("Agreed to postpone [", "Checkout, not `[[Cat")}


def test_a_relation_links_to_entities_that_come_later_in_the_file(run, samples):
    run(samples / "mcp-memory.jsonl")
    assert linked() == {
        ("Billing API writes t", "Billing API: Speaks "),
        ("Billing API writes t", "Ledger: database"),
        ("Billing API: Retries", "Billing API: Speaks "),
    }


def test_a_superseded_entry_goes_into_history_and_out_of_search(cast, run, samples):
    run(samples / "second-brain.json")
    old = Memory.objects.get(text__contains="Tuesdays")
    assert (old.status, old.replaced_by.text, old.usage.recall_count) == ("replaced", "Releases go out on Thursdays", 4)
    assert old.text not in found(cast, "releases on Tuesdays")


def test_edges_that_would_fork_or_loop_a_history_become_links(run, written):
    edges = [{"source_id": new, "target_id": old, "type": "supersedes"} for new, old in ("ba", "ab", "ca", "cc")]
    entries = [{"id": name, "content": name} for name in "abc"]
    run(written("brain.json", json.dumps({"version": 2, "entries": entries, "edges": edges})))
    assert dict(Memory.objects.values_list("text", "replaced_by__text")) == {"a": "b", "b": None, "c": None}
    assert linked() == {("a", "b"), ("a", "c")}


def test_a_chat_that_has_gone_on_grows_without_freshening_its_opening(cast, run, written):
    messages = [
        {"sender": "human", "text": "Which tea?", "created_at": "2023-01-15T00:00:00Z"},
        {"sender": "assistant", "text": "Try gyokuro.", "created_at": "2024-01-15T00:00:00Z"},
    ]
    for count in (1, 2):
        run(written("conversations.json", json.dumps([{"chat_messages": messages[:count]}])))
    assert [turn.fresh_from.year for turn in Memory.objects.get().turns.all()] == [2023, 2024]
    assert "gyokuro" in found(cast, "gyokuro")[0]


def test_an_interrupted_import_resumes_as_one_session_without_parsing_or_embedding_again(
    cast, run, lines, monkeypatch, watch_embedding
):
    def interrupt(job):
        raise KeyboardInterrupt

    monkeypatch.setattr(candidates, "BATCH_ROWS", 4)
    path = lines({"text": ""}, *({"text": f"Note {number}"} for number in range(10)))
    with pytest.raises(KeyboardInterrupt), checked_import(OPERATOR, cast.inner, path, ImportOptions()) as job:
        run_to_end(job, interrupt)
    assert Memory.objects.count() == 4

    embedded = watch_embedding()
    monkeypatch.setattr(local_files, "stage", lambda *_: pytest.fail("the file was parsed again"))
    assert run(path, fails=True)[:2] == [
        "Refused line 1: text: Must not be empty.",
        "10 added, 0 already there, 1 refused.",
    ]
    assert set(embedded) == {f"Note {number}" for number in range(4, 10)}
    sessions = AuditEntry.objects.filter(action="memory.imported").values_list("session", flat=True)
    assert list(sessions) == [ImportJob.objects.get().session] * 3


def test_a_finished_import_keeps_only_its_report(run, samples):
    run(samples / "vault")
    assert not ImportKey.objects.exists() and not ImportRelation.objects.exists() and not ImportRow.objects.exists()
    assert "catalogue" not in json.dumps(ImportJob.objects.get().summary).lower()


def test_one_file_is_not_imported_by_two_processes_at_once(cast, processes, samples):
    path = samples / "notes.csv"
    with checked_import(OPERATOR, cast.inner, path, ImportOptions()):
        refused = processes.command("import", cast.inner.path, path)
    assert refused.returncode == 1 and "Another process" in refused.stderr
    done = processes.command("import", cast.inner.path, path)
    assert (done.returncode, done.stdout) == (0, "3 added, 0 already there, 0 refused.\n")
    assert "3/3" in done.stderr


@pytest.mark.django_db(transaction=True)
def test_a_large_import_returns_with_the_vector_index_built(cast, run, lines, settings):
    def graph():
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT to_regclass(%s)::oid", [graph_name(cast.inner.id, IndexState.objects.get().model_id)]
            )
            return cursor.fetchone()[0]

    settings.KORIUM_EXACT_SCAN_LIMIT = 20
    run(lines(*({"text": f"Note {number}"} for number in range(30))))
    first = graph()
    run(lines({"text": "One more"}))
    assert first and graph() == first
    run(lines(*({"text": f"Remark {number}"} for number in range(30))))
    assert graph() not in (None, first) and IndexState.objects.get().graph_dimensions


def test_a_forgotten_text_is_refused_after_its_tombstone_has_travelled_in_a_backup(cast, run, samples, written):
    run(samples / "backup-v1.json")
    second = cast.new_workspace()
    call_command("export", cast.inner.path, "--output", samples / "again.json", stderr=StringIO())
    call_command("import", second.path, samples / "again.json", stdout=StringIO(), stderr=StringIO())
    cast.inner = second
    written("vault/The alarm code is 4711.md", "The alarm code is 4711.")
    output = run(written("vault/Other.md", "The alarm code has changed.").parent, fails=True)
    assert output[:2] == [f"Refused a file: {FORGOTTEN}", "1 added, 0 already there, 1 refused."]
    assert not Memory.objects.filter(text__contains="4711").exists()


def test_a_row_imported_as_pending_waits_in_review(run, lines):
    run(lines({"text": "Perhaps.", "status": "Pending"}))
    assert ReviewItem.objects.get(outcome="open").memory.text == "Perhaps."


@pytest.mark.parametrize("name", ["second-brain.json", "backup-v1.json", "vault"])
def test_undoing_an_imports_session_leaves_what_was_there_before(cast, run, samples, name):
    before = save_memory(cast.member, cast.inner, Draft(text="The changelog is written by hand")).memory
    run(samples / name)
    undo(cast.admin, cast.inner, Work(session=ImportJob.objects.get().session))
    assert list(Memory.objects.all()) == [before] and not Link.objects.exists()
    assert found(cast, "builds releases checkout") == [before.text]


def test_duplicates_are_flagged_only_by_the_scan_afterwards(cast, run, lines):
    path = lines({"text": "The database listens on port 5432."}, {"text": "The database is listening on port 5432."})
    run(path)
    assert not ReviewItem.objects.exists()
    run(path, "--scan")
    finish_jobs(DUPLICATE_SCAN)
    assert ReviewItem.objects.count() == 1


@pytest.fixture(params=[1000, 1], ids=["one batch", "a batch for each row"])
def any_batch_size(request, monkeypatch):
    monkeypatch.setattr(candidates, "BATCH_ROWS", request.param)


def previewed_and_run(run, path, *options):
    """Returns the import's counts, once the preview has given the same."""
    [forecast], [counts] = run(path, "--preview", *options), run(path, *options)
    assert forecast == f"Would be {counts} Nothing was stored."
    return counts


def test_different_files_and_table_rows_with_one_body_stay_apart(run, written, any_batch_size):
    for folder in ("billing", "mail"):
        written(f"docs/{folder}/status.md", "All is well.")
    table = written("docs/checks.csv", "text,date,host\nOK,2024-01-01,a\nOK,2024-01-02,a\nOK,,b\nOK,2024-01-01,a\n")
    assert previewed_and_run(run, table.parent) == "5 added, 1 already there, 0 refused."
    assert previewed_and_run(run, table.parent) == "0 added, 6 already there, 0 refused."
    written("docs/accounts/status.md", "All is well.")
    assert previewed_and_run(run, table.parent) == "1 added, 6 already there, 0 refused."


def test_an_earlier_untitled_import_gains_titles_and_adds_nothing(cast, run, written, any_batch_size):
    for name, text in [("Kestrel", "Agreed at 40k."), ("Osprey", "Slips to autumn.")]:
        save_memory(cast.member, cast.inner, Draft(text=text, metadata={"file": f"{name}.md"}))
        folder = written(f"docs/{name}.md", text).parent
    assert previewed_and_run(run, folder) == "0 added, 2 already there, 0 refused."
    assert set(Memory.objects.values_list("title", "indexed")) == {("Kestrel", True), ("Osprey", True)}
    assert found(cast, "kestrel")[0] == "Agreed at 40k."
    written("docs/Heron.md", "Agreed at 40k.")
    assert previewed_and_run(run, folder) == "1 added, 2 already there, 0 refused."


def test_a_known_path_with_new_text_is_added_and_points_to_sync(run, written):
    run(written("docs/ttl.md", "The TTL is 300.").parent)
    assert "--sync" not in run.notes
    assert run(written("docs/ttl.md", "The TTL is 60.").parent) == ["1 added, 0 already there, 0 refused."]
    assert "--sync NAME" in run.notes and "ttl.md" in run.notes


def test_the_last_row_of_a_key_is_current_however_often_the_file_is_imported(run, lines, any_batch_size):
    path = lines({"text": "The limit is 100.", "key": "limit"}, {"text": "The limit is 500.", "key": "limit"})
    assert run(path) == ["1 added, 1 changed, 0 already there, 0 refused."]
    assert run(path) == ["0 added, 2 already there, 0 refused."]
    assert Memory.objects.get(status="replaced").replaced_by.text == "The limit is 500."
    assert run(lines({"text": "The limit is 100.", "key": "limit"})) == [
        "0 added, 1 changed, 0 already there, 0 refused."
    ]
    assert Memory.objects.current().get().text == "The limit is 100."


def test_type_tag_scope_and_date_apply_only_to_rows_that_state_none(run, lines):
    own = {"type": "drift", "tags": ["own"], "scope": "mine", "saved_at": "2020-01-01"}
    path = lines({"text": "Bare."}, {"text": "Stated.", **own})
    run(path, "--type=lesson", "--tag=a", "--tag=b", "--scope=repo", "--date=2022-05-06")
    assert list(Memory.objects.order_by("text").values_list("type", "tags", "scope", "saved_at__year")) == [
        ("lesson", ["a", "b"], "repo", 2022),
        ("drift", ["own"], "mine", 2020),
    ]
    assert "dated today" not in run.notes
    run(lines({"text": "Undated."}))
    assert "dated today" in run.notes


def test_a_file_that_is_passed_over_is_named_and_is_no_refusal(run, written):
    written("docs/logo.png", b"\x89PNG")
    assert run(written("docs/note.md", "A note.").parent) == ["1 added, 0 already there, 0 refused."]
    assert "Passed over" in run.notes and "logo.png" in run.notes


def test_undoing_one_import_leaves_the_notes_that_a_later_one_also_held(cast, run, lines):
    run(lines({"text": "Only in the first."}, {"text": "In both."}))
    run(lines({"text": "In both."}, {"text": "Only in the second."}))
    first, second = ImportJob.objects.order_by("created_at")
    undo(cast.admin, cast.inner, Work(session=first.session))
    assert set(Memory.objects.values_list("text", flat=True)) == {"In both.", "Only in the second."}
    assert (undo_state(first), undo_state(second)) == ("partly undone", "undoable")
    for job in (second, first):
        undo(cast.admin, cast.inner, Work(session=job.session))
    assert not Memory.objects.exists() and undo_state(first) == undo_state(second) == "undone"


def test_a_row_still_matches_the_memory_that_the_upgrade_titled_from_its_metadata(run, lines):
    path = lines({"text": "Agreed at 40k.", "metadata": {"Title": "Kestrel"}})
    run(path)
    Memory.objects.update(title="Kestrel")
    assert run(path) == ["0 added, 1 already there, 0 refused."]


def test_what_is_set_aside_is_reported_with_its_line(run, written):
    assert run(written("notes.csv", "text,importance\nOne,0.5\nTwo,high\n")) == ["2 added, 0 already there, 0 refused."]
    assert "notes.csv (line 3)" in run.notes


def test_a_folder_with_nothing_to_read_says_why(run, written):
    assert "logo.png: " in run(written("docs/logo.png", "x").parent, fails=True)[0]


@pytest.mark.parametrize("name", ["export.json", "export.zip", "export.csv"])
def test_importing_an_export_into_its_own_workspace_adds_nothing(cast, notes, run, written, tmp_path, name):
    notes.save("Untitled.")
    notes.save("Titled.", title="Kestrel", scope="user-1")
    run(written("docs/ttl.md", "The TTL is 300.").parent, "--sync=wiki")
    run(written("docs/ttl.md", "The TTL is 60.").parent, "--sync=wiki")
    call_command("export", cast.inner.path, "--output", tmp_path / name, stderr=StringIO())
    assert run(tmp_path / name) == ["0 added, 4 already there, 0 refused."]


def test_a_restored_backup_is_still_in_step_with_its_folder(cast, run, written, tmp_path):
    for ttl in (300, 60, 300):
        run(folder := written("docs/ttl.md", f"The TTL is {ttl}.").parent, "--sync=wiki")
    call_command("export", cast.inner.path, "--output", tmp_path / "backup.json", stderr=StringIO())
    cast.inner = cast.new_workspace()
    assert run(tmp_path / "backup.json") == ["3 added, 0 already there, 0 refused."]
    assert run(folder, "--sync=wiki") == ["0 added, 0 changed, 0 moved, 0 removed, 1 unchanged, 0 refused."]
