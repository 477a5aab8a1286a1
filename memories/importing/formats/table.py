"""CSV and TSV, as spreadsheets save them."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from memories.exporting.spreadsheets import unguard_cell
from memories.importing.dates import DateReader
from memories.importing.json_streams import MAX_RECORD_SIZE, bounded_lines
from memories.importing.rows import BadValue, Finding, Notice, Refusal, Row, Unreadable, guarded
from memories.importing.sources import Document
from memories.importing.values import fold, is_status, read_number, read_status, save_body

# Each column's names, the likeliest first.
_COLUMNS = {
    "text": ("text", "memory", "content", "note", "notes", "memories"),
    "type": ("type", "label", "category"),
    "importance": ("importance",),
    "tags": ("tags", "tag", "labels"),
    "date": ("savedat", "date", "createdat", "created", "datecreated", "createdtime", "createdon", "timestamp"),
    "status": ("status",),
    "source": ("source",),
}
_NO_VALUE = {"n/a", "#n/a", "na", "null", "none", "-", "–", "—"}
_NO_DELIMITER = "\x1f"
_HEADER_SEARCH_LINES = 30

csv.field_size_limit(MAX_RECORD_SIZE)


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    names: list[str]
    columns: dict[str, int]


def find_header(document: Document) -> Header | None:
    """The line near the top that names a text column and the most others. A title can be "Notes" too."""
    with document.text(newline="") as stream:
        lines = [line[:10_000] for line in islice(bounded_lines(stream), _HEADER_SEARCH_LINES)]
    headers = []
    for number, line in enumerate(lines, 1):
        if "{" in line or '":' in line:  # Broken JSON has lines that would pass for a header.
            continue
        for delimiter in [mark for mark in ",;\t|" if mark in line] or [_NO_DELIMITER]:
            names = [name.strip() for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
            if "text" in (columns := _columns(names)):
                headers.append(Header(number, delimiter, names, columns))
    return max(headers, key=_likelihood, default=None)


def _likelihood(header: Header) -> tuple[int, bool]:
    return len(header.columns), not header.names[header.columns["text"]].lower().endswith("s")


def _columns(names: list[str]) -> dict[str, int]:
    folded = [fold(re.sub(r"\s*[(\[].*", "", name[:100])) for name in names]
    found = {column: [name for name in known if name in folded] for column, known in _COLUMNS.items()}
    return {column: folded.index(matches[0]) for column, matches in found.items() if matches}


def read_table(document: Document, header: Header, dates: DateReader) -> Iterator[Finding]:
    folded = [fold(name) for name in header.names]
    for column, position in header.columns.items():
        if folded.count(folded[position]) > 1:
            raise Unreadable(f"Line {header.line} has two {column} columns. Rename one.")
    if others := [name for at, name in enumerate(header.names) if name and at not in header.columns.values()]:
        yield Notice(f"These columns are kept as metadata: {', '.join(repr(name[:30]) for name in others[:20])}.")
    with document.text(newline="") as stream:
        lines = bounded_lines(stream)
        if sum(bool(line.strip(' ,;|"\t\r\n')) for line in islice(lines, header.line - 1)):
            yield Notice(f"The header is on line {header.line}; what is above it was passed over.")
        next(lines)
        table = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
        while True:
            first = header.line + table.line_num + 1
            try:
                cells = next(table)
            except StopIteration:
                return
            except csv.Error:
                last = header.line + table.line_num
                place = f"line {first}" if last == first else f"lines {first} to {last}"
                yield Refusal(place, "A quoted cell is not closed properly. Double any quotation mark inside it.")
                continue
            if any(cell.strip(" \t-=`") for cell in cells) and [cell.strip() for cell in cells] != header.names:
                yield from guarded(f"line {first}", _read_row, cells, header, dates)


def _read_row(place: str, cells: list[str], header: Header, dates: DateReader) -> Iterator[Finding]:
    width = len(header.names)
    if any(cell.strip() for cell in cells[width:]):
        raise BadValue(f"Has more cells than the header's {width}. Quote any cell that holds {header.delimiter!r}.")
    cells = [unguard_cell(cell.replace("\r\n", "\n")).strip() for cell in cells] + [""] * (width - len(cells))
    known = {column: cells[at] for column, at in header.columns.items() if cells[at].lower() not in _NO_VALUE}
    metadata = {
        name or f"column {at + 1}": cells[at]
        for at, name in enumerate(header.names)
        if cells[at] and at not in header.columns.values()
    }
    status = known.get("status", "").lower()
    if status and not is_status(status):
        metadata["status"], status = known["status"], ""
        yield Notice("A status that Korium lacks is kept as metadata, on a current memory.")
    body = save_body(
        text=cells[header.columns["text"]],
        label=known.get("type"),
        tags=known.get("tags"),
        importance=read_number("importance", known.get("importance")),
        saved_at=dates.read(known.get("date")),
        source=known.get("source") or None,
        metadata=metadata or None,
    )
    yield Row(place, body, read_status(status))
