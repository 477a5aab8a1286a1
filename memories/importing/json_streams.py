"""Reads JSON of any size, a record at a time."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO, Any

import ijson

from memories.importing.rows import NOT_UTF8, BadValue, Unreadable, Unrecognised
from memories.importing.sources import Document
from memories.importing.values import MAX_DEPTH, fold

MAX_RECORD_SIZE = 32 * 1024**2
_TOO_LONG = "is longer than 32 MB"
_READ_BYTES = 256 * 1024
_MAX_NAMES = 200
# ijson's C parser crashes the process on an enormous number, and silently alters a lone surrogate.
_BEYOND_THE_C_PARSER = [
    re.compile(rb"\d(?<!\d\d)\d{4000}"),
    re.compile(rb"[eE](?<=\d.)[+-]?\d{17,}+[\s,\]}]"),
    re.compile(rb"\\u[dD](?:[89abAB]..(?!\\u[dD][c-fC-F])|[c-fC-F](?<!\\u[dD][89abAB]......))"),
]
_OVERLAP = 8192


def parsed_lines(document: Document, errors: str = "strict") -> Iterator[tuple[str, Any]]:
    """Yield the place and value of each line that is not blank. The value of a broken line is its `BadValue`."""
    with document.text(errors=errors) as stream:
        for number, line in enumerate(bounded_lines(stream), 1):
            # Files joined with `cat` have a byte-order mark in the middle.
            if content := line if len(line) > MAX_RECORD_SIZE else line.lstrip("\ufeff").strip():
                try:
                    value = parse_line(content)
                except BadValue as error:
                    value = error
                yield f"line {number}", value


def bounded_lines(stream: IO[str]) -> Iterator[str]:
    """Yield each line. One that is too long is cut just past the limit, for its reader to refuse."""
    while line := stream.readline(MAX_RECORD_SIZE + 1):
        rest = line
        while len(rest) > MAX_RECORD_SIZE and not rest.endswith("\n"):
            rest = stream.readline(MAX_RECORD_SIZE + 1)
        yield line


def parse_line(line: str) -> Any:
    if len(line) > MAX_RECORD_SIZE:
        raise BadValue(f"The line {_TOO_LONG}.")
    try:
        return json.loads(line.removesuffix(","), strict=False)
    except json.JSONDecodeError as error:
        raise BadValue(f"Not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}.") from None
    except (RecursionError, ValueError):
        raise BadValue("The JSON is nested too deeply, or holds an enormous number.") from None


@dataclass
class Outline:
    """The top of a JSON document, by folded name. A document that is one list has it under the name ""."""

    parser: Any
    scalars: dict[str, Any] = field(default_factory=dict)
    lists: dict[str, str] = field(default_factory=dict)
    item_fields: dict[str, set[str]] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)


class _ItemSizeLimit:
    """Stops the parser inside an enormous item, before it holds all of it."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream
        self.items = 0
        self.item_size = 0

    def read(self, size: int) -> bytes:
        if self.item_size > MAX_RECORD_SIZE:
            raise Unreadable(f"Item {self.items + 1} {_TOO_LONG}. Take it out, and try again.")
        self.item_size += size
        return self.stream.read(size)


def outline(document: Document) -> Outline:
    """Check the whole document and describe its top level. A broken one raises here, before it yields any row."""
    parser = _parser_for(document)
    with _json_bytes(document) as stream:
        limited = _ItemSizeLimit(stream)
        try:
            return _outline(parser, limited)
        except (ijson.JSONError, ValueError, ArithmeticError) as error:
            raise Unreadable(_broken_json(error, limited.items)) from None


def _parser_for(document: Document) -> Any:
    """Choose the C parser, unless the file may hold something that only the Python one reads correctly."""
    window = b" " * _OVERLAP
    with document.binary() as stream:
        while True:
            block = stream.read(_READ_BYTES)
            window = window[-_OVERLAP:] + (block or b" " * _OVERLAP)
            # The margins keep a surrogate pair that the window cuts in two from looking lone.
            starts = (found.start() for pattern in _BEYOND_THE_C_PARSER if (found := pattern.search(window, 16)))
            if any(start < len(window) - 16 for start in starts):
                return ijson.get_backend("python")
            if not block:
                return ijson


def _outline(parser: Any, stream: _ItemSizeLimit) -> Outline:
    found = Outline(parser)
    depth, name, list_depth = 0, "", 0
    for event, value in parser.basic_parse(stream, buf_size=_READ_BYTES):
        if event in ("start_map", "start_array"):
            depth += 1
            if depth > MAX_DEPTH:
                raise Unreadable(f"The JSON is nested more than {MAX_DEPTH} levels deep.")
            if event == "start_array" and depth <= 2 and not list_depth:
                found.lists[fold(name)], found.item_fields[fold(name)] = name, set()
                list_depth, stream.items = depth, 0
            continue
        if event == "map_key":
            if depth == 1:
                name = value
                found.names.add(fold(name))
                if len(found.names) > _MAX_NAMES:
                    raise Unrecognised("The JSON is one large object, where Korium expects a list of memories.")
            elif list_depth and depth == list_depth + 1 and len(found.item_fields[fold(name)]) < _MAX_NAMES:
                found.item_fields[fold(name)].add(fold(value))
            continue
        if event in ("end_map", "end_array"):
            depth -= 1
        elif depth == 1 and not list_depth:
            found.scalars[fold(name)] = value
        if depth == list_depth:
            stream.items, stream.item_size = stream.items + bool(list_depth), 0
        elif depth < list_depth:
            list_depth = 0
    return found


def numbered_items(document: Document, found: Outline, name: str, noun: str = "item") -> Iterator[tuple[str, Any]]:
    """Yield the place and value of each item in one of the outline's lists."""
    if fold(name) not in found.lists:
        return
    spelling = found.lists[fold(name)]
    with _json_bytes(document) as stream:
        items = found.parser.items(stream, f"{spelling}.item" if spelling else "item", buf_size=_READ_BYTES)
        for number, item in enumerate(items, 1):
            yield f"{noun} {number}", item


def top_value(document: Document, found: Outline, name: str) -> Any:
    """Return the value of a top-level field that is not a list, or None."""
    if fold(name) in found.lists:
        return None
    with _json_bytes(document) as stream:
        return next(found.parser.items(stream, name, buf_size=_READ_BYTES), None)


def whole_value(document: Document) -> Any:
    """Return the document's one value, or the `BadValue` that says why it cannot be parsed."""
    with document.text() as stream:
        try:
            return parse_line(stream.read(MAX_RECORD_SIZE + 1))
        except BadValue as error:
            return error


@contextmanager
def _json_bytes(document: Document) -> Iterator[Any]:
    with document.binary() as stream:
        if stream.read(3) != codecs.BOM_UTF8:
            stream.seek(0)
        yield stream


def _broken_json(error: Exception, items: int) -> str:
    detail = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
    # Only the first line of the C parser's message is sure not to quote the file.
    found = re.match(r"(?:lexical|parse) error: (.*?)\.?\n", detail)
    cause = found[1] if found else "it is cut short, or holds a value that JSON cannot"
    if "UTF8" in cause or detail.startswith("'utf-8' codec"):
        return NOT_UTF8
    cause = {"premature EOF": "it is cut short", "trailing garbage": "more follows its end"}.get(cause, cause)
    return f"The file is not valid JSON{f' after item {items}' if items else ''}: {cause}."
