import gzip
import zipfile

import pytest

from memories.importing.rows import Unreadable
from orgs.errors import TooLarge
from tests.memories.importing.findings import read, zipped


@pytest.mark.parametrize("name", ["notes.jsonl", "notes.csv", "second-brain.json"])
def test_gzip_is_opened_whatever_the_file_is_called(samples, written, name):
    packed = written("download", gzip.compress((samples / name).read_bytes()))
    assert read(packed).drafts == read(samples / name).drafts


def test_a_chat_export_is_found_among_the_other_files_of_its_zip(samples, written):
    files = {
        "conversations.json": (samples / "chatgpt.json").read_text(),
        "user.json": '{"id": "user-1"}',
        "message_feedback.json": "[]",
        "chat.html": "<html>",
        "file-Zx81Qa-budget.csv": "item,notes\nRent,Too high",
        "0a1b/uploads/letter.md": "A letter that was attached to a chat.",
        "file-Zx81Qb-code.zip": zipped({"README.md": "Attached too."}),
        "__MACOSX/._conversations.json": b"\x00\x05\x16\x07",
    }
    found = read(written("export.zip", zipped(files)))
    assert (found.formats, len(found.rows), found.refusals) == (["ChatGPT export"], 1, [])
    assert set(found.passed_over) == {*list(files)[1:-1], "__MACOSX/"}


@pytest.mark.parametrize("name", ["../note.md", "a/../../note.md", "/etc/note.md", "..\\note.md", "C:\\note.md"])
def test_a_zip_that_names_a_path_outside_itself_is_refused(written, name):
    with pytest.raises(Unreadable, match="outside itself"):
        read(written("vault.zip", zipped({"fine.md": "Fine", name: "Text"})))


@pytest.mark.parametrize(
    "pack",
    [
        bytes,
        gzip.compress,
        lambda content: zipped({"a.md": content[:60_000], "b.md": content[60_000:]}),
        lambda content: zipped({"notes.jsonl.gz": gzip.compress(content)}),
        lambda content: zipped({"inner.zip": zipped({"a.md": content})}),
        lambda content: zipped({"inner.zip": zipped({"a.png": content * 2}, zipfile.ZIP_STORED)}),
    ],
    ids=["plain", "gzip", "zip", "gzip in a zip", "zip in a zip", "zip that swells"],
)
def test_what_unpacks_past_the_limit_is_refused(written, settings, pack):
    settings.KORIUM_IMPORT_MAX_BYTES = 100 * 1024
    with pytest.raises(TooLarge, match=r"100\.0 KB at most"):
        read(written("large", pack(b"x" * 110_000)))


def test_a_zip_that_understates_a_size_is_not_read_past_it(written):
    packed = zipped({"note.md": "x" * 110_000}).replace((110_000).to_bytes(4, "little"), (10).to_bytes(4, "little"))
    found = read(written("vault.zip", packed))
    assert not found.rows and found.refusals[0].startswith("note.md: The compressed data is damaged")


def test_a_zip_with_too_long_a_list_of_files_is_refused_before_it_is_listed(written, monkeypatch):
    monkeypatch.setattr("memories.importing.zips._MAX_LISTING_BYTES", 100_000)
    with pytest.raises(TooLarge, match="too many files"):
        read(written("vault.zip", zipped({f"{number}.md": "" for number in range(3000)})))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(b'{"text": "one"}\n' * 1000)[:-12], "damaged"),
        (zipped({"note.md": "Text"})[:-10], "damaged"),
        (zipped({"note.md": "Text"}, zipfile.ZIP_BZIP2), "unusual way"),
        (zipped({"[Content_Types].xml": "<Types/>"}), "Save it as CSV"),
    ],
    ids=["cut gzip", "cut zip", "bzip2", "xlsx"],
)
def test_an_archive_that_cannot_be_used_names_the_cause(written, content, cause):
    with pytest.raises(Unreadable, match=cause):
        read(written("download", content))


def test_a_folder_is_not_left_through_a_symbolic_link(written, tmp_path):
    written("vault/inside.md", "Inside")
    (tmp_path / "vault/outside.md").symlink_to(written("outside.md", "Outside"))
    assert read(tmp_path / "vault").texts == ["Inside"]


def test_notions_parts_are_opened_as_one_tree(written):
    home, page = f"Home {'a' * 32}.md", f"Home/Rota {'b' * 32}.md"
    parts = {
        "Export-1f-Part-1.zip": zipped({home: f"See the [rota]({page.replace(' ', '%20')})."}),
        "Export-1f-Part-2.zip": zipped({page: "One week each."}),
    }
    found = read(written("export.zip", zipped(parts)))
    assert ([draft.title for draft in found.drafts], found.links) == (["Home", "Rota"], [(home, page)])


def test_openais_privacy_export_gives_its_chats_alone(samples, written):
    chats = zipped({"conversations-000.json": (samples / "chatgpt.json").read_text(), "notes.md": "Attached."})
    files = {
        "User Online Activity/Conversations__u-chatgpt-0001.zip": chats,
        "User Online Activity/Files__u-files-0001.zip": zipped({"plan.md": "Uploaded."}),
        "Financial/Invoices.csv": "amount,notes\n20,Paid",
    }
    assert [draft.title for draft in read(written("export.zip", zipped(files))).drafts] == ["Sourdough"]


def test_an_inner_zip_that_is_broken_or_too_deep_costs_only_itself(written):
    deep = zipped({"c.zip": zipped({"d.zip": zipped({"lost.md": "Lost"})}), "b.md": "Inner"})
    found = read(written("a.zip", zipped({"a.md": "Outer", "b.zip": deep, "cut.zip": deep[:-9]})))
    assert [row.path for row in found.rows] == ["a.md", "b.zip/b.md"]
    too_deep, cut = found.refusals
    assert too_deep.startswith("b.zip/c.zip/d.zip: Zips are opened 3 deep")
    assert cut == "cut.zip: The zip is damaged or cut short."


def test_media_does_not_count_toward_the_limit(written, settings, tmp_path):
    settings.KORIUM_IMPORT_MAX_BYTES = 1000
    files = {"note.md": "Kept", "film.mp4": "x" * 5000}
    for name, content in files.items():
        written(f"vault/{name}", content)
    stored = zipped(files, zipfile.ZIP_STORED)
    nested = zipped({"inner.zip": stored}, zipfile.ZIP_STORED)
    for path in (tmp_path / "vault", written("vault.zip", stored), written("nested.zip", nested)):
        assert read(path).texts == ["Kept"]


@pytest.mark.parametrize("is_zipped", [False, True])
def test_what_nobody_meant_as_memory_is_passed_over_by_name(written, tmp_path, is_zipped):
    passed_over = {
        ".idea/notes.md": ".idea/",
        ".obsidian/app.json": ".obsidian/",
        "Templates/Meeting.md": "Templates/Meeting.md",
        "logseq/bak/pages/Rota/old.md": "logseq/bak/",
        "logseq/version-files/local/Rota.md": "logseq/version-files/",
        "app/session/tool-results/out.txt": "app/session/tool-results/",
        "requirements.txt": "requirements.txt",
        "Sketch.excalidraw.md": "Sketch.excalidraw.md",
        "photo.png": "photo.png",
    }
    files = dict.fromkeys([*passed_over, "pages/Rota.md"], "Text")
    for name, content in files.items():
        written(f"vault/{name}", content)
    found = read(written("vault.zip", zipped(files)) if is_zipped else tmp_path / "vault")
    assert [row.path for row in found.rows] == ["pages/Rota.md"]
    assert set(found.passed_over) == set(passed_over.values())


def test_a_hidden_folder_that_was_zipped_on_purpose_is_read(written):
    assert read(written("notes.zip", zipped({".notes/a.md": "Kept", ".notes/.git/b.md": "Not"}))).texts == ["Kept"]


def test_a_name_that_macos_zipped_without_the_utf8_flag_is_read_as_utf8(written):
    packed = zipped({"CafXX.md": "Text"}).replace(b"CafXX", "Café".encode())
    assert read(written("vault.zip", packed)).drafts[0].title == "Café"
