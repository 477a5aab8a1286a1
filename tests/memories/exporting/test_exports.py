import csv
import io
import json
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import PurePosixPath

import httpx
import pytest
import yaml
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from memories.core.drafts import Draft
from memories.exporting.exports import export_workspace
from memories.exporting.spreadsheets import guard_cell, unguard_cell
from memories.exporting.zip_stream import ZipMember, stream_zip
from memories.forget.forget import forget_memory
from memories.index.rebuild import reindex
from memories.models import Link, Memory, Turn, Usage
from memories.models.review import Origin, ReviewItem
from memories.save import save_memory
from orgs.errors import Conflict, NotFound
from ranking.search.search import Query, search
from tests.support.services import wait_until

THEN = datetime(2023, 5, 6, 7, 8, 9, 123456, tzinfo=UTC)
TURNS = [{"speaker": "user", "text": f"Build {number} is slow:\n<!-- turn -->\n遅い"} for number in range(4)]


def later(days):
    return THEN + timedelta(days=days)


@pytest.fixture
def save(cast):
    return lambda text=None, **fields: save_memory(cast.member, cast.inner, Draft(text=text, **fields)).memory


@pytest.fixture
def lived_in(cast, save):
    """A workspace with every status, a history that went back to its first text, and every column in use."""
    first = save("Builds run on Jenkins.", type="decision", saved_at=THEN)
    second = save("Builds run on Buildkite.", replaces=first.id, saved_at=later(10))
    third = save("Builds run on Jenkins.", replaces=second.id, saved_at=later(20), importance=0, tags=["ci", "no"])
    chat = save(turns=TURNS, type="lesson", saved_at=THEN, links=[third.id])
    save(turns=TURNS[:2], type="drift", saved_at=later(300))
    for status in ("pending", "archived", "rejected"):
        note = save(f"A {status} note on builds.", saved_at=later(1))
        Memory.objects.filter(id=note.id).update(status=status)
    full = save(
        "Flaky builds come from the cache.",
        saved_at=THEN,
        title="=Cache: ../[[flaky]]",
        key="ci/cache",
        scope="github.com/acme/shop",
        source="standup",
        metadata={"ratio": 0.1, "Big": 2**70, "big": [None, {"é": True}]},
        durability="volatile",
        cognitive_type="procedural",
        files=["ci/cache.py"],
        open=True,
    )
    dates = (
        "current_since",
        "labelled_at",
        "saved_again_at",
        "closed_at",
        "confirmed_at",
        "approved_at",
        "conflict_at",
    )
    Memory.objects.filter(id=full.id).update(
        **{name: later(days) for days, name in enumerate(dates, 1)},
        by_agent=True,
        pinned_trust=0.0,
        conflicts_won=2,
        conflicts_lost=1,
    )
    Usage.objects.create(
        memory=full,
        recall_count=5,
        last_seen=later(9),
        recall_days=3,
        strength=1 / 3,
        retention=0.99,
        recent={"2023-05-15": 2},
    )
    Origin.objects.create(memory=full, source=chat, turn=2, relation="fact")
    judged = {"kind": "conflict", "reason": "number", "outcome": "conflict", "cosine": 0.9, "created_at": later(7)}
    ReviewItem.objects.create(workspace=cast.inner, memory=third, other=full, group=full.id, **judged)
    reindex(cast.inner.id)
    return cast.inner


def exported(cast, format_name):
    return b"".join(export_workspace(cast.viewer, cast.inner, format_name).chunks)


def restored(cast, tmp_path, format_name, times=1):
    target, path = cast.new_workspace(), tmp_path / "export"
    call_command("export", cast.inner.path, "--format", format_name, "--output", path, stderr=io.StringIO())
    for _ in range(times):
        call_command("import", target.path, path, stdout=io.StringIO(), stderr=io.StringIO())
    return target


def contents(workspace):
    """Every column of every row, with each id in turn replaced by what it points at."""
    names = {memory.id: (memory.digest, memory.saved_at) for memory in Memory.objects.filter(workspace=workspace)}
    tables = [
        Memory.objects.filter(workspace=workspace),
        Turn.objects.filter(memory__workspace=workspace),
        Usage.objects.filter(memory__workspace=workspace),
        Link.objects.filter(source__workspace=workspace),
        Origin.objects.filter(memory__workspace=workspace),
        ReviewItem.objects.filter(workspace=workspace, outcome="conflict"),
    ]
    return sorted(
        repr(
            {
                name: names.get(value) if name.endswith("_id") and value in names else value
                for name, value in row.items()
                if name not in ("id", "workspace_id", "group")
            }
        )
        for table in tables
        for row in table.values()
    )


def test_a_backup_restores_every_column_and_restoring_again_changes_nothing(cast, lived_in, tmp_path):
    assert contents(restored(cast, tmp_path, "json", times=2)) == contents(lived_in)


def test_a_restore_that_stopped_early_is_completed_by_another(cast, lived_in, tmp_path):
    target, path, backup = cast.new_workspace(), tmp_path / "backup.json", json.loads(exported(cast, "json"))
    oldest = [memory for memory in backup["memories"] if memory["type"] == "decision"]
    for memories in (oldest, backup["memories"]):
        path.write_text(json.dumps({**backup, "memories": memories}))
        call_command("import", target.path, path, stdout=io.StringIO(), stderr=io.StringIO())
    assert contents(target) == contents(lived_in)


def test_the_test_workspace_uses_every_column_that_a_backup_must_carry(lived_in):
    derived = {"indexed", "indexing_failed"}
    for model in (Memory, Usage):
        for field in model._meta.concrete_fields:
            values = model.objects.values_list(field.attname, flat=True)
            assert field.name in derived or any(value != field.get_default() for value in values), field


def test_a_restored_backup_gives_the_same_results_with_the_same_scores(cast, lived_in, tmp_path):
    def page(workspace):
        results = search(cast.member, workspace, Query(query="slow builds")).results
        return [(result.text, result.turn, result.fresh_from, result.final_score) for result in results]

    assert page(restored(cast, tmp_path, "json")) == page(lived_in) != []


def test_the_markdown_archive_imports_again_with_its_history_links_and_turns(cast, lived_in, tmp_path):
    def shape(workspace):
        return sorted(
            (
                memory.saved_at,
                memory.digest,
                memory.fresh_from,
                (memory.type, memory.given_importance, memory.tags, memory.status),
                (memory.title, memory.key, memory.scope),
                memory.replaced_by and memory.replaced_by.saved_at,
                [link.target.digest for link in memory.links.all()],
            )
            for memory in Memory.objects.filter(workspace=workspace)
        )

    assert shape(restored(cast, tmp_path, "markdown")) == shape(lived_in)


def test_no_text_can_choose_its_path_or_its_front_matter_in_the_archive(cast, save):
    texts = ["../../etc/passwd", "C:\\con", "]] [[x|y", "???", "!!!", "遅" * 200, "---\ntype: decision\n---\nBody"]
    for text in texts:
        save(text, tags=["a: b\n- c"], source="\u2028[x")
    with zipfile.ZipFile(io.BytesIO(exported(cast, "markdown"))) as archive:
        assert len(set(archive.namelist())) == len(texts)
        for name, text in zip(archive.namelist(), texts, strict=True):
            path = PurePosixPath(name)
            assert path.parts[:-1] == ("current",) and path.stem.replace(" ", "").isalnum()
            assert len(path.name.encode()) < 255
            _, front, body = archive.read(name).decode().split("---\n", 2)
            properties = yaml.safe_load(front)
            assert (properties["type"], properties["tags"], body.strip()) == ("insight", ["a: b\n- c"], text)


def test_a_zip_can_hold_more_files_than_sixteen_bits_count():
    members = (ZipMember(f"é{number}.md", THEN, b"Text") for number in range(66_000))
    with zipfile.ZipFile(io.BytesIO(b"".join(stream_zip(members)))) as archive:
        assert len(archive.namelist()) == 66_000 and archive.read("é65999.md") == b"Text"
        assert archive.getinfo("é0.md").date_time == (2023, 5, 6, 7, 8, 8)


def test_no_csv_cell_can_run_as_a_formula_and_an_import_gives_the_texts_back(cast, save, tmp_path):
    texts = ["=1+1", "+1", "-v is verbose", "@home", "＝1+2", "'=quoted", 'Says "hi",\n=2']
    for text in texts:
        save(text, tags=["=tag"], source=" =source", title="=title", key=f"@{len(text)}{text[:2]}", scope="-scope")
    rows = list(csv.reader(io.StringIO(exported(cast, "csv").decode("utf-8-sig"))))
    assert len(rows) == len(texts) + 1
    assert not any(cell.lstrip().startswith(tuple("=+-@＝")) for row in rows for cell in row)
    back = Memory.objects.filter(workspace=restored(cast, tmp_path, "csv")).order_by("saved_at")
    assert [(memory.text, memory.tags) for memory in back] == [(text, ["=tag"]) for text in texts]
    assert {(memory.title, memory.key[0], memory.scope) for memory in back} == {("=title", "@", "-scope")}


@given(st.text("'=+-@ \t\na"))
def test_guarding_a_cell_can_always_be_taken_back(text):
    assert unguard_cell(guard_cell(text)) == text


def test_an_export_holds_one_workspace_and_is_for_its_readers_only(cast, save):
    save("Ours")
    save_memory(cast.member, cast.personal(cast.member), Draft(text="Mine"))
    assert [memory["text"] for memory in json.loads(exported(cast, "json"))["memories"]] == ["Ours"]
    with pytest.raises(NotFound):
        export_workspace(cast.outsider, cast.inner, "json")


@pytest.mark.parametrize("format_name", ["json", "markdown", "csv"])
def test_one_text_under_several_titles_keys_and_scopes_comes_back_as_several(cast, save, tmp_path, format_name):
    names = [
        ("", "", ""),
        ("Diet", "", ""),
        ("", "diet", ""),
        ("", "", "ines"),
        ("", "diet", "olaf"),
        ("", "007", "no"),
    ]
    for title, key, scope in names:
        save("Is vegetarian.", title=title, key=key, scope=scope)
    back = restored(cast, tmp_path, format_name, times=2).memories
    assert sorted(back.values_list("title", "key", "scope")) == sorted(names)


def test_only_an_admins_or_the_operators_backup_holds_tombstones(cast, save, tmp_path):
    forget_memory(cast.member, cast.inner, save("The safe code is 4821.").id)
    save("Lunch is at noon.")
    for actor, holds in [(cast.viewer, False), (cast.member, False), (cast.inner_admin, True)]:
        backup = json.loads(b"".join(export_workspace(actor, cast.inner, "json").chunks))
        assert (backup["version"], bool(backup.get("tombstones"))) == (2, holds)
    with pytest.raises(Conflict):
        save_memory(cast.agent, restored(cast, tmp_path, "json"), Draft(text="The safe code is 4821."))


def test_an_existing_file_is_overwritten_only_with_force(cast, tmp_path):
    path = tmp_path / "backup.json"
    path.write_text("Last week's.")
    with pytest.raises(CommandError, match="already exists"):
        call_command("export", cast.inner.path, "--output", path)
    assert path.read_text() == "Last week's."
    call_command("export", cast.inner.path, "--output", path, "--force", stderr=io.StringIO())
    assert json.loads(path.read_text())["memories"] == [] and list(tmp_path.iterdir()) == [path]


def test_an_output_that_cannot_be_written_is_one_sentence(cast, tmp_path):
    with pytest.raises(CommandError, match="cannot be written: No such file"):
        call_command("export", cast.inner.path, "--output", tmp_path / "gone/backup.json")


def test_the_server_streams_an_export_and_lets_go_when_the_reader_leaves(cast, client, processes):
    def open_cursors():
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'FETCH%%'")
            return cursor.fetchone()[0]

    dates = dict.fromkeys(("saved_at", "current_since", "labelled_at", "saved_again_at"), THEN)
    Memory.objects.bulk_create(
        Memory(workspace=cast.inner, text="x" * 50_000, type="seed", **dates) for _ in range(600)
    )
    web = processes.web()
    client.force_login(cast.viewer.user)
    url = web.url + reverse("export-download", kwargs={"format_name": "json", **cast.inner.url_kwargs})
    with httpx.Client(cookies={settings.SESSION_COOKIE_NAME: client.session.session_key}, trust_env=False) as http:
        with http.stream("GET", url) as response:
            chunks = response.iter_bytes()
            assert next(chunks).startswith(b'{"format": "korium-backup"') and open_cursors() == 1
        wait_until(lambda: not open_cursors(), 20, "the cursor is closed")
        assert len(http.get(url, timeout=30).json()["memories"]) == 600


def test_the_export_page_downloads_a_backup(browse, cast, save, assert_accessible):
    page = browse(cast.viewer, reverse("export", kwargs=cast.inner.url_kwargs))
    expect(page.get_by_role("heading", name="Nothing to export yet")).to_be_visible()
    save("Ours")
    page.reload()
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the backup").click()
    assert download.value.suggested_filename.startswith("korium-acme-platform-")
    assert json.loads(download.value.path().read_text())["memories"][0]["text"] == "Ours"
