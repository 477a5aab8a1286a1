import json
import os
import re
from datetime import UTC, datetime

import pytest

from memories.importing.dates import DateOrderNeeded
from memories.importing.local_files import opened_path
from memories.importing.rows import Refusal, Unreadable
from memories.importing.survey import Checked, Reader, survey
from orgs.inputs import storable

FORMATS = {
    "notes.jsonl": "JSON Lines",
    "notes.csv": "CSV",
    "mem0.json": "mem0",
    "mcp-memory.jsonl": "MCP memory server",
    "chatgpt.json": "ChatGPT export",
    "claude.json": "Claude export",
    "claude-code.jsonl": "Claude Code log",
    "second-brain.json": "Second Brain backup",
    "backup-v1.json": "Korium backup",
    "vault/projects/Checkout.md": "Markdown",
}


def surveyed(path, date_order=None):
    with opened_path(path) as source:
        return survey(source, date_order)


def items(path, kind, date_order=None):
    with opened_path(path) as source:
        return [item for item in Reader(source, survey(source, date_order).date_order) if isinstance(item, kind)]


def drafts(path, date_order=None):
    return [row.draft for row in items(path, Checked, date_order)]


def refusals(path):
    return [f"{refusal.place}: {refusal.cause}" for refusal in items(path, Refusal)]


def said(draft):
    return [(turn.speaker, turn.text) for turn in draft.turns]


def day(*parts):
    return datetime(*parts, tzinfo=UTC)


@pytest.mark.parametrize(("name", "expected"), FORMATS.items())
def test_a_format_is_recognised_from_its_content_alone(samples, written, name, expected):
    found = surveyed(written("download", (samples / name).read_bytes()))
    assert (found.formats, found.refused) == ([expected], 0)


def test_a_row_that_asks_for_extraction_is_kept_and_told_that_none_is_done(written):
    found = surveyed(written("notes.jsonl", '{"text": "We decided to ship.", "extract": true}\n'))
    assert (found.rows, found.refused) == (1, 0)
    assert "extracts no facts" in found.notices[0]


RESAVES = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n"),
    "no last line end": str.rstrip,
    "upper-case names": lambda text: re.sub(
        r'"(?!trip)\w+":|^\w+:|^text,.*', lambda name: name[0].upper(), text, flags=re.MULTILINE
    ),
    "dates with slashes": lambda text: re.sub(r"(?<!\[)(\d{4})-(\d\d)-(\d\d)(?=[T\n])", r"\1/\2/\3", text),
}


@pytest.mark.parametrize("resave", RESAVES)
@pytest.mark.parametrize("name", FORMATS)
def test_a_file_saved_another_way_reads_the_same(samples, name, resave):
    def read():
        return [(row.draft, row.status, row.past) for row in items(path, Checked)]

    path = samples / name
    clean = read()
    path.write_bytes(RESAVES[resave](path.read_text()).encode())
    assert clean and read() == clean


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("name", ["notes.jsonl", "notes.csv", "claude.json"])
def test_a_file_that_is_not_utf8_says_so(samples, written, name, encoding):
    with pytest.raises(Unreadable, match="not UTF-8"):
        surveyed(written(name, (samples / name).read_text().encode(encoding)))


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
        surveyed(written(name, content))


def test_json_lines_keep_dates_and_statuses_and_turn_an_unknown_type_into_a_tag(samples):
    decision, drift, expired, chat = items(samples / "notes.jsonl", Checked)
    assert (decision.draft.type, decision.draft.tags) == ("decision", ["ci"])
    assert (drift.draft.importance, drift.draft.saved_at) == (0.35, day(2023, 11, 4, 15))
    assert (expired.status, expired.draft.type, expired.draft.tags) == ("archived", None, ["runbook"])
    assert said(chat.draft) == [("user", "Why is the build slow?"), ("assistant", "The cache is cold.")]


def test_each_bad_line_is_refused_by_number_and_cause_without_its_text(written):
    lines = [
        '{"text": "secret',
        "",
        '{"text": "kept"}',
        '{"text": "secret", "importance": 7}',
        '{"text": "secret", "importance": NaN}',
        '{"text": "secret\\u0000"}',
        '{"text": "secret\\ud800"}',
        '{"text": "secret", "saved_at": "2999-01-01"}',
        '{"text": "secret", "saved_at": "secret"}',
        '{"text": "secret", "status": "secret"}',
        '{"text": "secret", "colour": "secret"}',
        '{"text": " "}',
        '["secret"]',
    ]
    causes = ["JSON", None, None, "importance", "importance", "NUL", "surrogate", "ahead", "date", "status", "colour"]
    expected = [(number, cause) for number, cause in enumerate([*causes, "empty", "object"], 1) if cause]
    path = written("notes.jsonl", "\n".join(lines))
    for refusal, (number, cause) in zip(refusals(path), expected, strict=True):
        assert refusal.startswith(f"line {number}: ") and cause in refusal and "secret" not in refusal
    assert [draft.text for draft in drafts(path)] == ["kept"]


@pytest.mark.parametrize(
    "table",
    [
        "Notes;;;\r\n;;;\r\nText;Type;Importance;Date\r\nCloses early, at four;Lesson;0,35;28.03.2024\r\n;;;\r\n",
        'sep=,\nMemory, Type, Importance, Date\n"Closes early, at four", lesson, 35%, 28 Mar 2024\n',
        "DATE\tCONTENT\tTYPE\tIMPORTANCE\t\n3/28/2024\tCloses early, at four\tLESSON\t.35\t\n",
    ],
)
def test_a_table_reads_the_same_as_any_spreadsheet_saves_it(written, table):
    [draft] = drafts(written("notes.csv", table))
    assert (draft.text, draft.type, draft.importance) == ("Closes early, at four", "lesson", 0.35)
    assert draft.saved_at == day(2024, 3, 28)


def test_a_table_with_only_a_text_column_keeps_its_commas(written):
    assert [draft.text for draft in drafts(written("notes.csv", "Note\nOne, two; three\n"))] == ["One, two; three"]


def test_other_columns_are_kept_as_metadata(written):
    [draft] = drafts(written("notes.csv", "text,Owner,status\nShip it,platform,In progress\n"))
    assert draft.metadata == {"Owner": "platform", "status": "In progress"}


def test_a_row_whose_cells_do_not_fit_is_refused_by_its_lines(written):
    path = written("notes.csv", 'text,importance\n"two\nlines",0.5\nshifted,0,35\n"open,0.1\nswallowed,0.2\n')
    assert [draft.text for draft in drafts(path)] == ["two\nlines"]
    shifted, unclosed = refusals(path)
    assert shifted.startswith("line 4: Has more cells") and unclosed.startswith("lines 5 to 6: A quoted cell")


def test_an_ambiguous_day_and_month_are_asked_for(written):
    path = written("notes.csv", "text,date\nfirst,05/05/2024\nsecond,03/04/2024\n")
    with pytest.raises(DateOrderNeeded, match=r"03/04/2024 \(line 3\)"):
        surveyed(path)
    assert drafts(path, "day-first")[1].saved_at == day(2024, 4, 3)
    assert drafts(path, "month-first")[1].saved_at == day(2024, 3, 4)


def test_a_later_row_settles_the_order_unless_another_contradicts_it(written):
    table = "text,date\nfirst,03/04/2024\nsecond,03/28/2024\n"
    assert drafts(written("notes.csv", table))[0].saved_at == day(2024, 3, 4)
    with pytest.raises(DateOrderNeeded):
        surveyed(written("mixed.csv", table + "third,28/03/2024\n"))


def test_markdown_is_dated_by_front_matter_then_its_name_then_its_time(samples):
    os.utime(samples / "vault/Catalogue.md", (0, day(2021, 6, 1).timestamp()))
    (samples / "vault/projects/Checkout.md").rename(samples / "vault/projects/2020-01-01.md")
    catalogue, standup, checkout = drafts(samples / "vault")
    assert [note.saved_at for note in (checkout, standup, catalogue)] == [
        day(2023, 5, 17),
        day(2024, 2, 19),
        day(2021, 6, 1),
    ]
    assert (checkout.type, checkout.tags, checkout.importance) == ("decision", ["shop", "no"], 0.8)
    assert checkout.text.startswith("The checkout waits")


def test_a_bad_markdown_file_costs_only_itself(written, tmp_path):
    written("vault/a.md", "---\ntitle: one: two\n---\nText")
    written("vault/b.md", "---\na: &a [x, x]\nb: [*a, *a]\n---\nText")
    written("vault/c.md", "café".encode("cp1252"))
    written("vault/d.md", "---\nJust a line between rules\n---\nText")
    written("vault/.obsidian/e.md", "Settings")
    yaml_error, alias, encoding = refusals(tmp_path / "vault")
    assert yaml_error.startswith("a.md: The front matter is not valid YAML on line 2")
    assert "alias" in alias and encoding.startswith("c.md: The file is not UTF-8")
    assert [draft.text for draft in drafts(tmp_path / "vault")] == ["---\nJust a line between rules\n---\nText"]


def test_mem0_keeps_both_dates_its_categories_and_whose_memory_it_is(samples):
    seats, _ = items(samples / "mem0.json", Checked)
    assert (seats.draft.text, seats.draft.tags) == ("Prefers aisle seats", ["travel"])
    assert seats.draft.metadata == {"trip": "work", "user_id": "traveller"}
    assert (seats.draft.saved_at, seats.past.saved_again_at) == (
        day(2024, 7, 20, 8, 30, 36, 275141),
        day(2025, 1, 2, 18),
    )


@pytest.mark.parametrize("count", [19, 20, 21])
def test_exactly_twenty_mem0_memories_draw_a_warning(written, count):
    found = surveyed(written("mem0.json", json.dumps([{"memory": f"Fact {n}"} for n in range(count)])))
    assert found.rows == count
    assert any("default page" in notice for notice in found.notices) == (count == 20)


def test_the_mcp_memory_server_has_no_dates_and_the_survey_says_so(samples):
    assert [(draft.text, draft.tags) for draft in drafts(samples / "mcp-memory.jsonl")] == [
        ("Billing API writes to Ledger", ["billing api", "ledger"]),
        ("Billing API: Speaks gRPC", ["billing api", "service"]),
        ("Billing API: Retries three times", ["billing api", "service"]),
        ("Ledger: database", ["ledger", "database"]),
    ]
    assert "has no dates" in surveyed(samples / "mcp-memory.jsonl").notices[0]


def test_chatgpt_gives_what_was_said_on_the_current_branch(samples):
    [chat] = items(samples / "chatgpt.json", Checked)
    assert said(chat.draft) == [
        ("user", "Why is my loaf flat?"),
        ("assistant", "It proved for too long."),
        ("user", "That fixed it."),
    ]
    assert (chat.draft.saved_at.timestamp(), chat.past.turns[2].saved_at.timestamp()) == (1710000000.5, 1720000000)
    assert "not to be remembered" in surveyed(samples / "chatgpt.json").notices[0]


def test_claude_gives_the_last_answer_without_its_thinking(samples):
    [chat] = drafts(samples / "claude.json")
    assert said(chat) == [("user", "How hot for green tea?"), ("assistant", "About 80 °C.")]
    assert chat.metadata == {"title": "Green tea"}


def test_a_claude_code_log_gives_neither_tool_results_nor_meta_lines(samples):
    [chat] = drafts(samples / "claude-code.jsonl")
    assert said(chat) == [("user", "Fix the flaky test"), ("assistant", "It depended on the clock.")]
    assert chat.saved_at == day(2025, 6, 17, 9, 0, 2)


def test_a_conversation_past_the_turn_limit_is_split_and_loses_nothing(written):
    messages = [{"sender": "human", "text": f"Message {n}"} for n in range(5002)]
    parts = drafts(written("conversations.json", json.dumps([{"chat_messages": messages}])))
    assert [len(part.turns) for part in parts] == [5000, 2]


def test_second_brain_times_are_milliseconds_and_its_importance_runs_from_1_to_5(samples):
    rows = items(samples / "second-brain.json", Checked)
    assert [row.draft.importance for row in rows] == [0.5, 1.0, None, 0.0]
    assert [row.status for row in rows] == ["current", "current", "current", "archived"]
    assert (rows[0].draft.saved_at, rows[0].past.usage.recall_count) == (day(2023, 11, 14, 22, 13, 20), 4)


ODD_VALUES = [None, True, -1, 1e300, 10**30, "", "\x00", "\ud800", "\udc00", [], [[1]], [None], {}, {"\x00": {}}]


def with_one_odd_value(value):
    yield from ODD_VALUES
    if isinstance(value, dict):
        for name, item in value.items():
            yield from ({**value, name: odd} for odd in with_one_odd_value(item))
    elif isinstance(value, list):
        for at, item in enumerate(value):
            yield from ([*value[:at], odd, *value[at + 1 :]] for odd in with_one_odd_value(item))


@pytest.mark.parametrize("name", [name for name in FORMATS if ".json" in name])
def test_a_value_of_the_wrong_kind_anywhere_gets_a_report_that_can_be_stored(samples, name):
    path, is_lines = samples / name, name.endswith(".jsonl")
    whole = [json.loads(line) for line in path.read_text().splitlines()] if is_lines else json.loads(path.read_text())
    refused = 0
    for odd in with_one_odd_value(whole):
        path.write_text("\n".join(map(json.dumps, odd if is_lines and isinstance(odd, list) else [odd])))
        try:
            found = surveyed(path)
        except Unreadable as error:
            storable(error.message)
        else:
            refused += found.refused
            storable(" ".join([*found.notices, *(refusal.cause for refusal in found.refusals)]))
    assert refused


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


def test_obsidian_habits_in_front_matter_are_understood(written):
    note = '---\ntype: [Book, lesson]\ncreated: "[[2024-03-28]]"\ntags: "#one #two"\nrating: 4\n---\nText'
    [draft] = drafts(written("note.md", note))
    assert (draft.type, draft.tags, draft.saved_at) == ("lesson", ["one", "two", "book"], day(2024, 3, 28))
    assert draft.metadata == {"file": "note.md", "rating": "4"}


@pytest.mark.parametrize("number", ["9" * 5000, "1e999999999999999999999"], ids=["digits", "exponent"])
def test_an_enormous_number_in_a_json_document_is_refused(written, number):
    with pytest.raises(Unreadable, match="not valid JSON"):
        surveyed(written("mem0.json", f'[{{"memory": "One", "score": {number}}}]'))


@pytest.mark.parametrize("half", ["\ud83d", "\udc00"], ids=["high", "low"])
def test_a_lone_surrogate_in_a_json_document_costs_one_row(written, half):
    path = written("mem0.json", json.dumps([{"memory": f"Cut {half} off"}, {"memory": "Whole 😀"}]))
    assert refusals(path) == ["item 1: text: Contains a lone surrogate at position 5. Remove it."]
    assert [draft.text for draft in drafts(path)] == ["Whole 😀"]


def test_a_text_may_hold_a_number_of_any_length(written):
    assert drafts(written("mem0.json", json.dumps([{"memory": "3" * 5000}])))[0].text == "3" * 5000
