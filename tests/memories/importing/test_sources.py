import gzip
import io
import zipfile

import pytest

from memories.importing.local_files import opened_path
from memories.importing.rows import Unreadable
from memories.importing.survey import survey
from orgs.errors import TooLarge


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def surveyed(path):
    with opened_path(path) as source:
        return survey(source)


@pytest.mark.parametrize("name", ["notes.jsonl", "notes.csv", "second-brain.json"])
def test_gzip_is_opened_whatever_the_file_is_called(samples, written, name):
    packed = written("download", gzip.compress((samples / name).read_bytes()))
    assert surveyed(packed) == surveyed(samples / name)


def test_a_chat_export_is_found_among_the_other_files_of_its_zip(samples, written):
    files = {
        "conversations.json": (samples / "chatgpt.json").read_text(),
        "user.json": '{"id": "user-1"}',
        "message_feedback.json": "[]",
        "chat.html": "<html>",
        "__MACOSX/._conversations.json": b"\x00\x05\x16\x07",
    }
    found = surveyed(written("export.zip", zipped(files)))
    assert (found.formats, found.rows, found.refused) == (["ChatGPT export"], 1, 0)
    assert any(notice.startswith("user.json") for notice in found.notices)


@pytest.mark.parametrize("name", ["../note.md", "a/../../note.md", "/etc/note.md", "..\\note.md", "C:\\note.md"])
def test_a_zip_that_names_a_path_outside_itself_is_refused(written, name):
    with pytest.raises(Unreadable, match="outside itself"):
        surveyed(written("vault.zip", zipped({"fine.md": "Fine", name: "Text"})))


@pytest.mark.parametrize(
    "pack",
    [
        bytes,
        gzip.compress,
        lambda content: zipped({"a.md": content[:60_000], "b.md": content[60_000:]}),
        lambda content: zipped({"notes.jsonl.gz": gzip.compress(content)}),
    ],
    ids=["plain", "gzip", "zip", "gzip in a zip"],
)
def test_what_unpacks_past_the_limit_is_refused(written, settings, pack):
    settings.KORIUM_IMPORT_MAX_BYTES = 100 * 1024
    with pytest.raises(TooLarge, match=r"100\.0 KB at most"):
        surveyed(written("large", pack(b"x" * 110_000)))


def test_a_zip_that_understates_a_size_is_not_read_past_it(written):
    packed = zipped({"note.md": "x" * 110_000}).replace((110_000).to_bytes(4, "little"), (10).to_bytes(4, "little"))
    found = surveyed(written("vault.zip", packed))
    assert (found.rows, found.refusals[0].place) == (0, "note.md") and "damaged" in found.refusals[0].cause


def test_a_zip_with_too_long_a_list_of_files_is_refused_before_it_is_listed(written, monkeypatch):
    monkeypatch.setattr("memories.importing.sources._MAX_ZIP_LISTING_BYTES", 100_000)
    with pytest.raises(TooLarge, match="too many files"):
        surveyed(written("vault.zip", zipped({f"{number}.md": "" for number in range(3000)})))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(b'{"text": "one"}\n' * 1000)[:-12], "damaged"),
        (zipped({"note.md": "Text"})[:-10], "damaged"),
        (zipped({"note.md": "Text"}, zipfile.ZIP_BZIP2), "unusual way"),
        (zipped({"[Content_Types].xml": "<Types/>"}), "Save it as CSV"),
        (zipped({"photo.png": "x"}), "no file in it"),
    ],
    ids=["cut gzip", "cut zip", "bzip2", "xlsx", "nothing to read"],
)
def test_an_archive_that_cannot_be_used_names_the_cause(written, content, cause):
    with pytest.raises(Unreadable, match=cause):
        surveyed(written("download", content))


def test_a_folder_is_not_left_through_a_symbolic_link(written, tmp_path):
    written("vault/inside.md", "Inside")
    (tmp_path / "vault/outside.md").symlink_to(written("outside.md", "Outside"))
    assert [sample.text for sample in surveyed(tmp_path / "vault").samples] == ["Inside"]
