import gzip
import json
import re

import pytest

from memories.importing.rows import Unreadable
from tests.memories.importing.findings import day, read, said, zipped

FORMATS = {
    "notes.jsonl": "JSON Lines",
    "notes.csv": "CSV",
    "mem0.json": "mem0",
    "mcp-memory.jsonl": "MCP memory server",
    "chatgpt.json": "ChatGPT export",
    "claude.json": "Claude export",
    "claude-code.jsonl": "Claude Code log",
    "codex.jsonl": "Codex log",
    "jira.csv": "Jira CSV",
    "keep.json": "Google Keep export",
    "openmemory.json": "OpenMemory export",
    "slack-day.json": "Slack export",
    "second-brain.json": "Second Brain backup",
    "backup-v1.json": "Korium backup",
    "vault/projects/Checkout.md": "Markdown",
}


def drafts(path, date_order=None):
    return read(path, date_order).drafts


def refusals(path):
    return read(path).refusals


@pytest.mark.parametrize(("name", "expected"), FORMATS.items())
def test_a_format_is_recognised_from_its_content_alone(samples, written, name, expected):
    found = read(written("download", (samples / name).read_bytes()))
    assert (found.formats, found.refusals) == ([expected], [])


def test_a_row_that_asks_for_extraction_is_kept_and_told_that_none_is_done(written):
    found = read(written("notes.jsonl", '{"text": "We decided to ship.", "extract": true}\n'))
    assert (len(found.rows), found.refusals) == (1, [])
    assert "extracts no facts" in found.notices[0]


RESAVES = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n"),
    "no last line end": str.rstrip,
    "upper-case names": lambda text: re.sub(
        r'"(?!trip|user")\w+":|^\w+:|^text,.*', lambda name: name[0].upper(), text, flags=re.MULTILINE
    ),
    "dates with slashes": lambda text: re.sub(r"(?<!\[)(\d{4})-(\d\d)-(\d\d)(?=[T\n])", r"\1/\2/\3", text),
}


@pytest.mark.parametrize("resave", RESAVES)
@pytest.mark.parametrize("name", FORMATS)
def test_a_file_saved_another_way_reads_the_same(samples, name, resave):
    def rows():
        found = read(path)
        return list(zip(found.drafts, found.pasts, [row.status for row in found.rows], strict=True))

    path = samples / name
    clean = rows()
    path.write_bytes(RESAVES[resave](path.read_text()).encode())
    assert clean and rows() == clean


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("name", ["notes.jsonl", "notes.csv", "claude.json"])
def test_a_file_that_is_not_utf8_says_so(samples, written, name, encoding):
    with pytest.raises(Unreadable, match="not UTF-8"):
        read(written(name, (samples / name).read_text().encode(encoding)))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.jsonl", " \n", "empty"),
        ("cut.json", '[{"memory": "one"}, {"memory": "tw', "not valid JSON after item 1: it is cut short"),
        ("noted.json", '// Mine\n[\n  {\n    "text": "one"\n  }\n]', "not valid JSON: probable comment"),
        ("fenced", '```json\n[\n{"text": "one"}\n]\n```', "not valid JSON"),
        ("other.json", '{"users": [{"name": "x"}]}', "not recognised"),
        ("bodies.jsonl", '{"body": "one"}\n{"body": "two"}\n', "text or turns field"),
        ("people.csv", "name,age\nx,3\n", "no text column"),
        ("twice.csv", "text,Text\na,b\n", "two text columns"),
        ("deep.json", "[" * 500 + "{}" + "]" * 500, "nested more than"),
        ("new.json", '{"format": "korium-backup", "version": 99, "memories": []}', "format version 99"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(written, name, content, cause):
    with pytest.raises(Unreadable, match=cause):
        read(written(name, content))


def test_json_lines_keep_dates_and_statuses_and_turn_an_unknown_type_into_a_tag(samples):
    found = read(samples / "notes.jsonl")
    decision, drift, expired, chat = found.drafts
    assert (decision.type, decision.tags) == ("decision", ["ci"])
    assert (drift.importance, drift.saved_at) == (0.35, day(2023, 11, 4, 15))
    assert (found.rows[2].status, expired.type, expired.tags) == ("archived", None, ["runbook"])
    assert said(chat) == [("user", "Why is the build slow?"), ("assistant", "The cache is cold.")]


def test_each_bad_line_is_refused_by_number_and_cause_without_its_text(written):
    lines = [
        '{"text": "secret',
        "",
        '{"text": "kept"}',
        '{"text": "secret", "importance": 7}',
        '{"text": "secret", "importance": NaN}',
        '{"text": "secret", "Text": "secret"}',
        '{"text": "secret", "saved_at": "2999-01-01"}',
        '{"text": "secret", "saved_at": "secret"}',
        '{"text": "secret", "status": "secret"}',
        '{"text": "secret", "colour": "secret"}',
        '{"text": " "}',
        '["secret"]',
    ]
    causes = ["JSON", None, None, "importance", "importance", "same name", "ahead", "date", "status", "colour"]
    expected = [(number, cause) for number, cause in enumerate([*causes, "empty", "object"], 1) if cause]
    path = written("notes.jsonl", "\n".join(lines))
    for refusal, (number, cause) in zip(refusals(path), expected, strict=True):
        assert refusal.startswith(f"line {number}: ") and cause in refusal and "secret" not in refusal
    assert [draft.text for draft in drafts(path)] == ["kept"]


def test_mem0_keeps_both_dates_its_categories_and_whose_memory_it_is(samples):
    found = read(samples / "mem0.json")
    seats, _ = found.drafts
    assert seats.scope == "traveller"
    assert (seats.text, seats.tags) == ("Prefers aisle seats", ["travel"])
    assert seats.metadata == {"trip": "work", "user_id": "traveller"}
    assert (seats.saved_at, found.pasts[0].saved_again_at) == (
        day(2024, 7, 20, 8, 30, 36, 275141),
        day(2025, 1, 2, 18),
    )


@pytest.mark.parametrize("count", [19, 20, 21])
def test_exactly_twenty_mem0_memories_draw_a_warning(written, count):
    found = read(written("mem0.json", json.dumps([{"memory": f"Fact {n}"} for n in range(count)])))
    assert len(found.rows) == count
    assert any("default page" in notice for notice in found.notices) == (count == 20)


def test_the_mcp_memory_server_has_no_dates(samples):
    assert [(draft.text, draft.tags) for draft in drafts(samples / "mcp-memory.jsonl")] == [
        ("Billing API writes to Ledger", ["billing api", "ledger"]),
        ("Billing API: Speaks gRPC", ["billing api", "service"]),
        ("Billing API: Retries three times", ["billing api", "service"]),
        ("Ledger: database", ["ledger", "database"]),
    ]
    assert {row.dated_by for row in read(samples / "mcp-memory.jsonl").rows} == {None}


def test_second_brain_times_are_milliseconds_and_its_importance_runs_from_1_to_5(samples):
    found = read(samples / "second-brain.json")
    assert [draft.importance for draft in found.drafts] == [0.5, 1.0, None, 0.0]
    assert [row.status for row in found.rows] == ["current", "current", "current", "archived"]
    assert (found.drafts[0].saved_at, found.pasts[0].usage.recall_count) == (day(2023, 11, 14, 22, 13, 20), 4)


@pytest.mark.parametrize(
    ("name", "template"), [("notes.jsonl", '{"text": "kept"}\n{"text": "%s"}\n'), ("notes.json", '[{"text": "%s"}]')]
)
def test_a_record_too_long_to_hold_is_refused_by_its_size(written, monkeypatch, name, template):
    monkeypatch.setattr("memories.importing.json_streams.MAX_RECORD_SIZE", 300_000)
    try:
        [cause] = refusals(written(name, template % ("x" * 2_000_000)))
    except Unreadable as error:
        cause = error.message
    assert "longer than 32 MB" in cause


@pytest.mark.parametrize("number", ["9" * 5000, "1e999999999999999999999"], ids=["digits", "exponent"])
def test_an_enormous_number_in_a_json_document_is_refused(written, number):
    with pytest.raises(Unreadable, match="not valid JSON"):
        read(written("mem0.json", f'[{{"memory": "One", "score": {number}}}]'))


@pytest.mark.parametrize("half", ["\ud83d", "\udc00"], ids=["high", "low"])
def test_a_lone_surrogate_in_a_json_document_is_replaced_and_reported(written, half):
    path = written("mem0.json", json.dumps([{"memory": f"Cut {half} off"}, {"memory": "Whole 😀"}]))
    found = read(path)
    assert found.texts == ["Cut \ufffd off", "Whole 😀"] and "broken character" in found.notices[0]


def test_a_text_may_hold_a_number_of_any_length(written):
    assert drafts(written("mem0.json", json.dumps([{"memory": "3" * 5000}])))[0].text == "3" * 5000


def test_an_observation_that_is_an_object_gives_its_text_and_date(written):
    entity = {"name": "Gateway", "observations": [{"content": "Listens on 8443", "timestamp": "2024-06-01"}]}
    [draft] = drafts(written("memory.jsonl", json.dumps(entity)))
    assert (draft.text, draft.saved_at) == ("Gateway: Listens on 8443", day(2024, 6, 1))


def test_google_keep_gives_each_note_once_and_leaves_its_trash(samples, written, tmp_path):
    note = json.loads((samples / "keep.json").read_text())
    written("Takeout/Keep/Packing.json", json.dumps(note))
    written("Takeout/Keep/Packing.html", "<html><body>Passport</body></html>")
    written("Takeout/Keep/Labels.txt", "travel")
    written("Takeout/Keep/Old.json", json.dumps(note | {"isTrashed": True}))
    written("Takeout/Keep/Shelved.json", json.dumps(note | {"isArchived": True}))
    found = read(tmp_path / "Takeout")
    assert [row.status for row in found.rows] == ["current", "archived"]
    assert sorted(found.passed_over) == ["Keep/Labels.txt", "Keep/Packing.html"]
    draft = found.drafts[0]
    assert (draft.title, draft.text, draft.tags) == ("Packing", "- [x] Passport\n- [ ] Adapter", ["travel"])
    assert draft.saved_at == day(2023, 11, 14, 22, 13, 20)


def test_openmemory_gives_each_memory_once_in_its_users_scope(samples, written):
    line = {"id": "m1", "content": "Drinks oat milk", "state": "active", "created_at": "2025-04-02", "categories": []}
    lines = gzip.compress(json.dumps(line).encode())
    export = zipped({"memories.json": (samples / "openmemory.json").read_text(), "memories.jsonl.gz": lines})
    found = read(written("export.zip", export))
    assert [(draft.text, draft.scope, draft.tags) for draft in found.drafts] == [
        ("Drinks oat milk", "user-7", ["food"]),
        ("Worked nights", "user-7", []),
    ]
    assert [row.status for row in found.rows] == ["current", "archived"]
    assert read(written("memories.jsonl.gz", lines)).texts == ["Drinks oat milk"]


@pytest.mark.parametrize(
    ("name", "content", "tool"),
    [
        ("notes.enex", '<?xml version="1.0"?>\n<en-export><note/></en-export>', "Evernote"),
        ("Journal.json", '{"entries": [{"uuid": "1", "creationDate": "2024-01-01", "text": "Rain"}]}', "Day One"),
        ("result.json", '{"name": "Team", "messages": [{"date_unixtime": "1", "text": "Hi"}]}', "Telegram"),
        ("history.jsonl", '{"session_id": "1", "ts": 1700000000, "text": "Fix it"}\n' * 2, "Codex"),
        ("logins.csv", "name,url,username,password,note\nBank,x,me,hunter2,PIN 1234\n", "password manager"),
        ("bookmarks.html", "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<H1>Bookmarks</H1>", "bookmarks"),
    ],
)
def test_another_tools_export_is_named_and_never_imported(written, tmp_path, name, content, tool):
    with pytest.raises(Unreadable, match=tool):
        read(written(f"folder/{name}", content))
    found = read(tmp_path / "folder")
    assert (found.rows, found.refusals) == ([], []) and tool in found.passed_over[name]


def test_a_programs_own_json_in_a_folder_is_passed_over_but_broken_memories_are_refused(written, tmp_path):
    settings = {
        "tsconfig.json": '{\n  // Strict\n  "strict": true\n}',
        "task.json": '{"cpu": "256", "memory": "512"}',
        "sidebar.json": '[{"text": "Home", "link": "/"}]',
        "index.json": '{"mapping": {"a": 1}, "shards": 2}',
    }
    for name, content in (settings | {"cut.json": '[{"memory": "one"}, {"memo'}).items():
        written(f"folder/{name}", content)
    found = read(tmp_path / "folder")
    assert (found.rows, set(found.passed_over)) == ([], set(settings))
    assert found.refusals == ["cut.json: The file is not valid JSON after item 1: it is cut short."]
