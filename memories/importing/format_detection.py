"""Tells a file's format from its name and content, and chooses its reader."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any

from memories.exporting.backup import FORMAT as BACKUP_FORMAT
from memories.importing.clutter import (
    ASCIIDOC_SUFFIXES,
    JSON_SUFFIXES,
    MARKDOWN_SUFFIXES,
    TABLE_SUFFIXES,
    TEXT_SUFFIXES,
    unread_kind,
)
from memories.importing.dates import DateReader
from memories.importing.formats import (
    agent_chats,
    asciidoc,
    backup,
    chatgpt,
    claude,
    google_keep,
    joplin,
    json_lines,
    markdown,
    mcp_memory,
    mem0,
    openmemory,
    other_tools,
    second_brain,
    slack,
    table,
)
from memories.importing.formats.agent_logs import agent_of
from memories.importing.formats.conversion import Converter
from memories.importing.formats.documents import Content, read_document
from memories.importing.formats.table_header import Header, find_header, widest_row
from memories.importing.json_streams import Outline, numbered_items, outline, parsed_lines, whole_value
from memories.importing.links import LinkIndex
from memories.importing.rows import NOT_UTF8, Finding, TextColumnNeeded, Unreadable, Unrecognised, guarded
from memories.importing.sources import Document
from memories.importing.values import Record, fold

BACKUP = "Korium backup"
JSON_LINES = "JSON Lines"
JOPLIN = "Joplin export"
SLACK = "Slack export"

_HEAD_CHARACTERS = 64 * 1024
_SAMPLED_LINES = 50
_CONVERTED = {"rst": "reStructuredText", "html": "HTML", "pdf": "PDF", "docx": "DOCX"}
_LIST_NAMES = ("", "results", "memories", "conversations", "data", "items")
_PREAMBLE = re.compile(r"\A(?:\s*+(?://|/\*|#|```).*\n)*\s*")
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*([{\]"]|null))')
_HTML_START = re.compile(r"\s*<(?:!doctype html|html)\b", re.IGNORECASE)
_MARKDOWN_SIGN = re.compile(r"\A\s*+---\s*$|^#{1,6} \S|\[\[[^\[\]\n]+\]\]", re.MULTILINE)
# A broken JSON file without any of these fields is not a file of memories.
_MEMORY_FIELD = re.compile(
    r'"(?:text|turns|memory|memories|mapping|chat_?messages|observations|entries|text_?content|session_?id|payload)"\s*:',
    re.IGNORECASE,
)
_UNKNOWN = (
    "The format is not recognised. Korium reads documents, tables with a text column, JSON Lines, its own backup, "
    "and exports from the chat, note and memory tools that its manual lists under Formats."
)

Records = Iterable[tuple[str, Any]]
RecordsReader = Callable[[Records, DateReader], Iterator[Finding]]


@dataclass(frozen=True)
class Format:
    # Empty for a file that only helps to read others.
    name: str
    read: Callable[[], Iterable[Finding]]


@dataclass
class Readers:
    """The readers of one import, with the state that they share between its files."""

    dates: DateReader
    columns: Mapping[str, str]
    # A single file was chosen by a person. In a folder or a zip, most JSON is some program's own.
    is_collection: bool
    slack_export: slack.SlackExport
    joplin_export: joplin.JoplinExport = field(default_factory=joplin.JoplinExport)
    links: LinkIndex = field(default_factory=LinkIndex)
    converter: Converter = field(default_factory=Converter)

    def close(self) -> None:
        self.links.close()
        self.converter.close()

    def as_document(self, name: str, document: Document, read: Callable[[Document], Content]) -> Format:
        """Return the format of a file that is one memory."""
        return Format(
            name, lambda: guarded("", lambda _: read_document(document, read(document), self.dates, self.links))
        )


def recognise(document: Document, readers: Readers) -> Format:
    """Raises `Unrecognised` for a file that holds no memories, and `Unreadable` for one that may, but is broken."""
    with document.text(errors="replace") as stream:
        head = stream.read(_HEAD_CHARACTERS)
    if document.suffix in MARKDOWN_SUFFIXES:
        if joplin.is_item(document, head):
            return Format(JOPLIN, partial(readers.joplin_export.add, document))
        return readers.as_document("MDX" if document.suffix == ".mdx" else "Markdown", document, markdown.read_markdown)
    if not head.strip():
        raise Unrecognised("The file is empty.")
    other_tools.refuse_by_opening(head)
    if advice := unread_kind(document.name):
        raise Unrecognised(advice)
    if kind := _converted_kind(document, head):
        return readers.as_document(_CONVERTED[kind], document, partial(readers.converter.read, kind))
    if document.suffix in ASCIIDOC_SUFFIXES:
        return readers.as_document("AsciiDoc", document, asciidoc.read_asciidoc)
    if "\x00" in head[:4]:
        raise Unreadable(NOT_UTF8)
    if document.suffix in TEXT_SUFFIXES:
        return _in_text_file(document, head, readers)
    try:
        return _json(document, head, readers) or _table_or_markdown(document, head, readers)
    except Unreadable as error:
        may_be_settings = readers.is_collection and document.suffix == ".json" and not _MEMORY_FIELD.search(head)
        if isinstance(error, Unrecognised) or not may_be_settings:
            raise
        raise Unrecognised("It is not valid JSON, and shows no sign of holding memories.") from None


def _converted_kind(document: Document, head: str) -> str | None:
    if head.startswith("%PDF-"):
        return "pdf"
    if head.startswith("PK\x03\x04"):  # `open_file` has opened every other zip.
        return "docx"
    if document.suffix == ".htm" or (
        _HTML_START.match(head) and document.suffix not in (*JSON_SUFFIXES, *TABLE_SUFFIXES)
    ):
        return "html"
    return document.suffix[1:] if document.suffix[1:] in _CONVERTED else None


def _in_text_file(document: Document, head: str, readers: Readers) -> Format:
    """A .txt file is plain text, unless it clearly is JSON or a table, as a spreadsheet's "Text" format is."""
    try:
        if found := _json(document, head, readers):
            return found
    except other_tools.OtherToolsExport:
        raise
    except Unreadable:
        pass
    header = find_header(head, readers.columns)
    if header and len(header.columns) > 1:
        return _table(document, header, readers)
    return readers.as_document("Plain text", document, markdown.read_plain_text)


def _table_or_markdown(document: Document, head: str, readers: Readers) -> Format:
    header = None if head.lstrip().startswith("---") else find_header(head, readers.columns)
    is_table = document.suffix in TABLE_SUFFIXES
    if header and (is_table or header.first_line == 1 or not _MARKDOWN_SIGN.search(head)):
        return _table(document, header, readers)
    if is_table:
        row = widest_row(head)
        other_tools.refuse_by_fields(set(row.folded if row else ()))
        message = "The table has no text column. Choose one, or head one column text, memory, content or note."
        raise TextColumnNeeded(
            message, [name[:100] for name in row.names if name and name.isprintable()] if row else []
        )
    if document.suffix in JSON_SUFFIXES:
        return _json_document(document, readers)
    if _MARKDOWN_SIGN.search(head):
        return readers.as_document("Markdown", document, markdown.read_markdown)
    raise Unrecognised(_UNKNOWN)


def _table(document: Document, header: Header, readers: Readers) -> Format:
    other_tools.refuse_by_fields(set(header.folded))
    name = "Jira CSV" if header.is_jira else "TSV" if header.delimiter == "\t" else "CSV"
    return Format(name, partial(table.read_table, document, header, readers.dates))


def _json(document: Document, head: str, readers: Readers) -> Format | None:
    # JSON under a comment or in a code fence is still JSON, and must be refused as such, not read as a table.
    body = _PREAMBLE.sub("", head)
    may_be_lines = (document.suffix in JSON_SUFFIXES or body.startswith("{")) and not _opens_document(body)
    if may_be_lines and (found := _json_lines(document, readers)):
        return found
    return _json_document(document, readers) if _JSON_START.match(body) else None


def _opens_document(head: str) -> bool:
    """Say whether the text opens a list, or an object that goes on past its first line."""
    return bool(re.match(r"\s*+(\[|\{[ \t]*+\n|\{[^\n]*[\[{][ \t]*+\n)", head))


def _json_lines(document: Document, readers: Readers) -> Format | None:
    for _, fields in islice(parsed_lines(document, errors="replace"), _SAMPLED_LINES):
        if isinstance(fields, dict) and (kind := _kind_of_record({fold(name) for name in fields}, readers)):
            name, read = kind
            # A log holds the output of tools, which need not be text.
            errors = "replace" if read is agent_chats.read_log else "strict"
            return Format(name, partial(read, parsed_lines(document, errors), readers.dates))
    return None


def _json_document(document: Document, readers: Readers) -> Format:
    dates = readers.dates
    try:
        found = outline(document)
    except Unreadable as error:
        if "more follows its end" in error.message:
            raise Unrecognised(f"No line near the top has a text or turns field. {_UNKNOWN}") from None
        raise
    items = found.item_fields
    if str(found.scalars.get("format")).lower() == BACKUP_FORMAT or "tombstones" in found.lists:
        return Format(BACKUP, partial(backup.read_backup, document, found, dates))
    if "memories" in found.lists and ("exportmeta" in found.names or {"content", "state"} <= items["memories"]):
        return Format("OpenMemory export", partial(openmemory.read_export, document, found, dates))
    if slack.is_listing(document, items.get("", set())):
        return Format("", partial(readers.slack_export.add_listing, document))
    if {"type", "ts"} <= items.get("", set()):
        return Format(SLACK, partial(readers.slack_export.add_day, document))
    for names in (found.names, *items.values()):
        other_tools.refuse_by_fields(names)
    if "entries" in found.lists and ("content" in items["entries"] or "edges" in found.lists):
        return Format("Second Brain backup", partial(second_brain.read_second_brain, document, found, dates))
    if "entities" in found.lists and "observations" in items["entities"]:
        return Format(
            "MCP memory server", partial(_read_lists, document, found, ("entities", "relations"), _MCP, dates)
        )
    for name in _LIST_NAMES:
        if kind := _kind_of_record(items.get(name, set()), readers):
            return Format(kind[0], partial(_read_lists, document, found, (name,), kind[1], dates))
    if kind := _kind_of_record(found.names, readers):
        return Format(kind[0], partial(kind[1], [("item 1", whole_value(document))], dates))
    if any(items.get(name) == set() for name in _LIST_NAMES):
        raise Unrecognised("The file's list holds no memories.")
    raise Unrecognised(_UNKNOWN)


def _read_lists(
    document: Document, found: Outline, names: tuple[str, ...], read: RecordsReader, dates: DateReader
) -> Iterator[Finding]:
    for name in names:
        yield from read(numbered_items(document, found, name, f"{name} item" if len(names) > 1 else "item"), dates)
    if read is _read_mem0 and found.scalars.get("next"):
        yield mem0.MORE_PAGES


def _each(read: Callable[[str, Record, DateReader], Iterator[Finding]]) -> RecordsReader:
    """Make a reader of records that stand alone, so that a bad one costs only itself."""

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


def _kind_of_record(names: set[str], readers: Readers) -> tuple[str, RecordsReader] | None:
    """Return the name and reader of the format whose records have these folded field names."""
    other_tools.refuse_by_fields(names)

    def has(name: str, *companions: str) -> bool:
        """Settings use these names too, so in a collection one counts only alone or beside one of its companions."""
        return name in names and (not readers.is_collection or len(names) == 1 or not names.isdisjoint(companions))

    if has("mapping", "currentnode", "createtime"):
        return "ChatGPT export", _each(chatgpt.read_conversation)
    if "chatmessages" in names:
        return "Claude export", _each(claude.read_conversation)
    if names & {"observations", "entitytype", "relationtype"}:
        return "MCP memory server", _MCP
    if "usereditedtimestampusec" in names or {"istrashed", "textcontent"} <= names:
        return "Google Keep export", _each(google_keep.read_note)
    if agent := agent_of(names):
        return agent_chats.NAMES[agent], agent_chats.read_log
    if {"content", "state", "createdat"} <= names:
        return "OpenMemory export", _each(openmemory.read_memory)
    if has("memory", "createdat", "updatedat", "userid", "hash", "categories") or names == {"id", "memory"}:
        return "mem0", _read_mem0
    if "turns" in names or has("text", "savedat", "tags", "importance") or {"text"} <= names <= json_lines.FIELDS:
        return JSON_LINES, _each(json_lines.read_save)
    return None
