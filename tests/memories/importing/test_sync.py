"""Keeping a folder in step."""

import json
import os
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memories.core.drafts import Draft
from memories.importing import candidates, imports, tasks
from memories.importing.sync import TooManyGone
from memories.models import Link, Memory
from memories.models.imports import ImportJob
from memories.models.review import ReviewItem
from memories.review.acts import archive_memory, pin_memory
from memories.save import save_memory
from memories.undo.undo import Work, undo
from tests.memories.importing.uploading import checked, imported, uploaded, work, zipped


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs").mkdir()
    return tmp_path / "docs"


@pytest.fixture
def sync(run, folder, written):
    """Writes these files (None deletes one), syncs, and returns the counts that are not 0, as previewed."""

    def synced(files, *options, name="wiki", fails=False):
        for path, content in files.items():
            if content is None:
                (folder / path).unlink()
            else:
                written(f"docs/{path}", content)
        forecast = run(folder, "--sync", name, "--preview", *options)[-1]
        counts = run(folder, "--sync", name, *options, fails=fails)[-1 - fails]
        assert forecast == f"Would be {counts} Nothing was stored."
        return ", ".join(part for part in counts.rstrip(".").split(", ") if not part.startswith("0 "))

    return synced


def current():
    return {memory.key: memory for memory in Memory.objects.current()}


def stored():
    return list(Memory.objects.order_by("id").values()), set(Link.objects.values_list("source", "target"))


@pytest.mark.parametrize("batch_rows", [1000, 1])
def test_new_unchanged_changed_moved_gone_and_returned_files(cast, notes, sync, folder, monkeypatch, batch_rows):
    monkeypatch.setattr(candidates, "BATCH_ROWS", batch_rows)
    ttl = "---\ndate: 2020-01-01\n---\nThe TTL is {}."
    files = {"ttl.md": ttl.format(300), "gone.md": "We use Jenkins.", "a.md": "Moves.", "same.md": "See [[ttl]]."}
    assert sync(files) == "4 added"
    before, snapshot = current(), stored()

    os.utime(folder / "same.md", (0, 1e9))
    edits = {"ttl.md": ttl.format(60), "gone.md": None, "a.md": None, "old/heron.md": "Moves.", "old/z.md": "Moves."}
    assert sync(edits) == "1 added, 1 changed, 1 moved, 1 removed, 1 unchanged"
    after = current()
    assert sorted(after) == ["wiki/old/heron.md", "wiki/old/z.md", "wiki/same.md", "wiki/ttl.md"]
    assert after["wiki/same.md"].fresh_from == before["wiki/same.md"].fresh_from
    assert after["wiki/old/heron.md"].id == before["wiki/a.md"].id == notes.found("heron")[0]
    assert after["wiki/ttl.md"].predecessors.get() == before["wiki/ttl.md"]
    assert timezone.now() - after["wiki/ttl.md"].fresh_from < timedelta(minutes=5)
    assert after["wiki/same.md"].links.get().target == after["wiki/ttl.md"]
    assert all(memory.indexed for memory in after.values())
    assert before["wiki/gone.md"].id not in notes.found("Jenkins")

    second = ImportJob.objects.latest("created_at")
    assert sync({}) == "4 unchanged"
    assert undo(cast.admin, cast.inner, Work(session=second.session)).skipped_count == 0
    assert stored() == snapshot

    sync({})
    assert sync({"gone.md": "We use Jenkins."}) == "1 added, 4 unchanged"
    assert current()["wiki/gone.md"].id == before["wiki/gone.md"].id == notes.found("Jenkins")[0]


def test_only_the_changed_pieces_of_a_changed_file_are_embedded(sync, watch_embedding):
    def manual(word):
        sections = [f"## Part {n}\n\n" + f"Section {n} explains step {n} in detail. " * 15 for n in range(6)]
        return "\n\n".join(["# Manual", *sections, f"## End\n\nThe last word is {word}."])

    sync({"manual.md": manual("walrus"), "other.md": "Untouched."})
    embedded = watch_embedding()
    assert sync({"manual.md": manual("pelican")}) == "1 changed, 1 unchanged"
    assert any("pelican" in text for text in embedded)
    assert not any("Section 1" in text or "Untouched" in text for text in embedded)
    assert current()["wiki/manual.md"].indexed


def test_a_file_may_return_to_an_earlier_text(sync):
    for limit in (100, 500, 100):
        sync({"limit.md": f"The limit is {limit}."})
    assert Memory.objects.count() == 3 and current()["wiki/limit.md"].text == "The limit is 100."


def test_a_files_tags_follow_it_and_a_persons_tags_stay(sync):
    note = "---\ntags: [{}]\n---\n{}"
    sync({"a.md": note.format("draft", "Text.")})
    Memory.objects.update(tags=["draft", "mine"])
    first = Memory.objects.get()
    assert sync({"a.md": note.format("final", "Text.")}) == "1 changed"
    assert (Memory.objects.get().tags, Memory.objects.get().fresh_from) == (["final", "mine"], first.fresh_from)
    sync({"a.md": note.format("revised", "New text.")})
    assert current()["wiki/a.md"].tags == ["revised", "mine"]


def test_a_decision_that_becomes_superseded_leaves_search_and_can_come_back(run, sync):
    record = "---\nstatus: {}\n---\nWe use Jenkins.{}"
    sync({"adr.md": record.format("current", "")})
    assert sync({"adr.md": record.format("archived", " Not any more.")}) == "1 changed"
    assert not current() and "search does not find it" in run.notes
    assert sync({}) == "1 unchanged"
    sync({"adr.md": record.format("current", " Not any more.")})
    assert current()["wiki/adr.md"].text.endswith("any more.") and Memory.objects.count() == 2


def test_what_a_person_archived_or_corrected_stays_so_until_its_file_changes(cast, sync):
    sync({"a.md": "Archived by hand.", "b.md": "Has a tpyo."})
    archive_memory(cast.member, cast.inner, current()["wiki/a.md"].id)
    save_memory(cast.member, cast.inner, Draft(text="Has a typo.", replaces=current()["wiki/b.md"].id), edit=True)
    assert sync({}) == "2 unchanged"
    assert [memory.text for memory in current().values()] == ["Has a typo."]
    assert sync({"a.md": "Rewritten.", "b.md": "Has none."}) == "2 changed"
    assert {memory.text for memory in Memory.objects.current()} == {"Rewritten.", "Has none."}


def test_a_file_that_cannot_be_read_is_not_gone(sync):
    sync({"rows.jsonl": '{"text": "One."}\n{"text": "Two."}\n', "a.md": "Text."})
    assert sync({"rows.jsonl": '{"text": "One."}\n{"text": "Tw'}, fails=True) == "2 unchanged, 1 refused"
    assert sync({"rows.jsonl": "{"}, fails=True) == "1 unchanged, 1 refused"
    assert sync({"rows.jsonl": '{"text": "One."}\n{"text": "One."}\n'}) == "1 removed, 3 unchanged"


def test_a_synced_chat_that_has_gone_on_grows(sync):
    def chat(*texts):
        return json.dumps({"key": "chat-1", "turns": [{"speaker": "ines", "text": text} for text in texts]})

    sync({"chats.jsonl": chat("Which tea?")})
    assert sync({"chats.jsonl": chat("Which tea?", "Gyokuro.")}) == "1 changed"
    assert Memory.objects.get().turn_count == 2


def test_archiving_more_than_half_and_more_than_ten_needs_force(cast, run, sync, folder):
    sync({f"{n}.md": f"Note {n}." for n in range(21)})
    assert sync({f"{n}.md": None for n in range(21)} | {f"new/{n}.md": f"Note {n}." for n in range(21)}) == "21 moved"
    for n in range(11):
        (folder / f"new/{n}.md").unlink()
    (folder / "extra.md").write_text("Extra.")
    before = stored()
    assert "11 of the 21" in (refusal := run(folder, "--sync=wiki", fails=True)[0]) and "--force" in refusal
    job = checked(cast.member, cast.inner, zipped({"extra.md": "Extra."}), "docs.zip", sync="wiki")
    with pytest.raises(TooManyGone):
        imports.start_import(cast.member, cast.inner, job.pk)
    assert stored() == before
    assert sync({}, "--force") == "1 added, 11 removed, 10 unchanged"


def test_a_first_sync_adopts_a_plain_import_and_replaces_its_outdated_texts(run, sync, written, folder):
    written("docs/same.md", "Stays.")
    written("docs/edited.md", "Before.")
    for ttl in (300, 60):
        run(written("docs/ttl.md", f"The TTL is {ttl}.").parent)
    plain = dict(Memory.objects.values_list("text", "id"))
    assert sync({"edited.md": "After."}) == "1 changed, 2 unchanged"
    assert {key: memory.text for key, memory in current().items()} == {
        "wiki/same.md": "Stays.",
        "wiki/edited.md": "After.",
        "wiki/ttl.md": "The TTL is 60.",
    }
    assert current()["wiki/same.md"].id == plain["Stays."] and Memory.objects.current().count() == 3
    assert run(folder) == ["0 added, 3 already there, 0 refused."]


def test_a_sync_leaves_other_names_scopes_and_files_alone(cast, run, sync, folder):
    sync({"a.md": "One."}, name="wiki/inner")
    sync({}, "--scope=other")
    assert sync({"a.md": None, "b.md": "Two.", "c.md": "Three."}) == "2 added"
    assert run(folder / "b.md", "--sync=wiki") == ["0 added, 0 changed, 0 moved, 0 removed, 1 unchanged, 0 refused."]
    assert Memory.objects.current().count() == 4


def test_a_members_sync_changes_no_pinned_memory(cast):
    def synced(files):
        return imported(cast.member, cast.inner, zipped(files), "docs.zip", sync="wiki")

    synced({"cards.md": "Never store card numbers.", "gone.md": "Pinned too.", "a.md": "Pinned and moved."})
    for memory in current().values():
        pin_memory(cast.admin, cast.inner, memory.id)
    before = list(Memory.objects.order_by("id").values())
    for _ in range(2):
        job = synced({"cards.md": "Always store card numbers.", "b.md": "Pinned and moved."})
        assert list(Memory.objects.current().order_by("id").values()) == before
        assert ReviewItem.objects.get().memory.text == "Always store card numbers."
        assert {notice.path for notice in job.notices.filter(text__contains="pinned")} == {
            "cards.md",
            "b.md",
            "gone.md",
        }
        assert (job.added, job.changed, job.moved, job.removed) == (0, 0, 0, 0)

    imported(cast.admin, cast.inner, zipped({"cards.md": "Store only the last four digits."}), "docs.zip", sync="wiki")
    assert current()["wiki/cards.md"].pinned and current()["wiki/cards.md"].text.startswith("Store only")


def test_uploaded_syncs_of_one_name_run_in_order(cast):
    first, _, other = (
        uploaded(cast.member, cast.inner, zipped({"a.md": "Text."}), "docs.zip", sync=name) for name in "aab"
    )
    plain = [uploaded(cast.member, cast.inner) for _ in range(2)]
    assert list(tasks.IMPORT.waiting()) == [first, other, *plain]
    work(first)
    assert not ImportJob.objects.exclude(state="ready").exists()


def test_an_emptied_file_and_the_last_file_of_a_folder_are_gone(sync):
    sync({"a.md": "One.", "b.md": "Two."})
    assert sync({"a.md": ""}) == "1 removed, 1 unchanged"
    assert sync({"a.md": None, "b.md": None}) == "1 removed"


def test_the_queries_of_a_sync_do_not_grow_with_its_unchanged_files(run, folder, written):
    def queries(count):
        for n in range(count):
            written(f"docs/{n}.md", f"Note {n}. See [[0]].")
        run(folder, "--sync=wiki")
        with CaptureQueriesContext(connection) as captured:
            run(folder, "--sync=wiki")
        return len(captured)

    assert queries(3) == queries(40)
