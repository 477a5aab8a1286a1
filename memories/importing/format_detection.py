"""Telling a file's format from its content, and choosing its reader."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from memories.exporting.backup import FORMAT as BACKUP_FORMAT
from memories.importing.dates import DateReader
from memories.importing.formats import (
    backup,
    chatgpt,
    claude,
    claude_code,
    json_lines,
    markdown,
    mcp_memory,
    mem0,
    second_brain,
    table,
)
from memories.importing.json_streams import Outline, numbered_items, numbered_lines, outline, parse_line, whole_value
from memories.importing.rows import NOT_UTF8, BadValue, Finding, Unreadable, Unrecognised, guarded
from memories.importing.sources import Document
from memories.importing.values import Record, fold

BACKUP = "Korium backup"
MARKDOWN = "Markdown"
TABLE_SUFFIXES = (".csv", ".tsv")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")

_SAMPLED_LINES = 50
_LIST_NAMES = ("", "results", "memories", "conversations", "data", "items")
_PREAMBLE = re.compile(r"\A(?:\s*(?://|/\*|#|```).*\n)*\s*")
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*([{\]"]|null))')
_MARKDOWN_SIGN = re.compile(r"\A\s*---\s*$|^#{1,6} \S|\[\[[^\[\]\n]+\]\]", re.MULTILINE)
_UNKNOWN = (
    "The format is not recognised. Korium reads JSON Lines, its own backup, CSV and TSV with a text column, "
    "Markdown, and exports from mem0, the MCP memory server, ChatGPT, Claude, Claude Code and Second Brain."
)

Records = Iterable[tuple[str, Any]]
RecordsReader = Callable[[Records, DateReader], Iterator[Finding]]


@dataclass(frozen=True)
class Format:
    name: str
    read: Callable[[DateReader], Iterator[Finding]]


def recognise(document: Document) -> Format:
    with document.text() as stream:
        head = stream.read(64 * 1024)
    if document.suffix in markdown.SUFFIXES:
        return Format(MARKDOWN, partial(markdown.read_markdown, document))
    if not head.strip():
        raise Unrecognised("The file is empty.")
    if "\x00" in head[:4]:
        raise Unreadable(NOT_UTF8)
    is_json = document.suffix in JSON_SUFFIXES
    # JSON under a comment or in a code fence is still JSON, and must be refused as such, not read as a table.
    body = _PREAMBLE.sub("", head)
    if (is_json or body.startswith("{")) and not _opens_document(body) and (found := _json_lines(document)):
        return found
    if _JSON_START.match(body):
        return _json_document(document)
    header = None if head.lstrip().startswith("---") else table.find_header(document)
    if header and (document.suffix in TABLE_SUFFIXES or header.line == 1 or not _MARKDOWN_SIGN.search(head)):
        return Format("TSV" if header.delimiter == "\t" else "CSV", partial(table.read_table, document, header))
    if document.suffix in TABLE_SUFFIXES:
        raise Unrecognised("The table has no text column. Head one column text, memory, content or note.")
    if is_json:
        return _json_document(document)
    if _MARKDOWN_SIGN.search(head):
        return Format(MARKDOWN, partial(markdown.read_markdown, document))
    raise Unrecognised(_UNKNOWN)


def _opens_document(head: str) -> bool:
    """A list, or an object that goes on past its first line, though later lines may each hold a whole record."""
    return bool(re.match(r"\s*(\[|\{\s*\n|\{[^\n]*[\[{]\s*\n)", head))


def _json_lines(document: Document) -> Format | None:
    for _, line in islice(numbered_lines(document), _SAMPLED_LINES):
        with suppress(BadValue):
            fields = parse_line(line)
            if isinstance(fields, dict) and (kind := _kind_of_record({fold(name) for name in fields})):
                return Format(kind[0], partial(_read_lines, document, kind[1]))
    return None


def _read_lines(document: Document, read: RecordsReader, dates: DateReader) -> Iterator[Finding]:
    def parsed() -> Records:
        for place, line in numbered_lines(document):
            try:
                yield place, parse_line(line)
            except BadValue as error:
                yield place, error

    return read(parsed(), dates)


def _json_document(document: Document) -> Format:
    try:
        found = outline(document)
    except Unreadable as error:
        if "more follows its end" in error.message:
            raise Unrecognised(f"No line near the top has a text or turns field. {_UNKNOWN}") from None
        raise
    if str(found.scalars.get("format")).lower() == BACKUP_FORMAT or "tombstones" in found.lists:
        return Format(BACKUP, partial(backup.read_backup, document, found))
    if "entries" in found.lists and ("content" in found.item_fields["entries"] or "edges" in found.lists):
        return Format("Second Brain backup", partial(second_brain.read_second_brain, document, found))
    if "entities" in found.lists and "observations" in found.item_fields["entities"]:
        return Format("MCP memory server", partial(_read_lists, document, found, ("entities", "relations"), _MCP))
    for name in _LIST_NAMES:
        if kind := _kind_of_record(found.item_fields.get(name, set())):
            return Format(kind[0], partial(_read_lists, document, found, (name,), kind[1]))
    if kind := _kind_of_record(found.names):
        return Format(kind[0], partial(_read_whole, document, kind[1]))
    if any(found.item_fields.get(name) == set() for name in _LIST_NAMES):
        raise Unrecognised("The file's list holds no memories.")
    raise Unrecognised(_UNKNOWN)


def _read_lists(
    document: Document, found: Outline, names: tuple[str, ...], read: RecordsReader, dates: DateReader
) -> Iterator[Finding]:
    for name in names:
        yield from read(numbered_items(document, found, name, f"{name} item" if len(names) > 1 else "item"), dates)
    if read is _read_mem0 and found.scalars.get("next"):
        yield mem0.MORE_PAGES


def _read_whole(document: Document, read: RecordsReader, dates: DateReader) -> Iterator[Finding]:
    try:
        value = whole_value(document)
    except BadValue as error:
        value = error
    return read([("item 1", value)], dates)


def _each(read: Callable[[str, Record, DateReader], Iterator[Finding]]) -> RecordsReader:
    """A reader of records that stand alone, so that a bad one costs only itself."""

    def read_one(place: str, fields: object, dates: DateReader) -> Iterator[Finding]:
        return read(place, Record(fields), dates)

    def read_all(records: Records, dates: DateReader) -> Iterator[Finding]:
        for place, fields in records:
            yield from guarded(place, read_one, fields, dates)

    return read_all


def _read_mem0(records: Records, dates: DateReader) -> Iterator[Finding]:
    count = 0
    for record in records:
        count += 1
        yield from _each(mem0.read_memory)([record], dates)
    if count == mem0.DEFAULT_PAGE_SIZE:
        yield mem0.ONE_PAGE


_MCP = _each(mcp_memory.read_graph_record)


def _kind_of_record(names: set[str]) -> tuple[str, RecordsReader] | None:
    """By a record's folded field names."""
    if "mapping" in names:
        return "ChatGPT export", _each(chatgpt.read_conversation)
    if "chatmessages" in names:
        return "Claude export", _each(claude.read_conversation)
    if names & {"observations", "entitytype", "relationtype"}:
        return "MCP memory server", _MCP
    if "type" in names and names & {"message", "sessionid", "leafuuid"} and not names & {"text", "turns"}:
        return "Claude Code log", claude_code.read_log
    if "memory" in names:
        return "mem0", _read_mem0
    if names & {"text", "turns"}:
        return "JSON Lines", _each(json_lines.read_save)
    return None
