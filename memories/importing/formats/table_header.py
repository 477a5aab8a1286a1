"""Finds a table's header, and which column holds what."""

import csv
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from memories.importing.json_streams import MAX_RECORD_SIZE
from memories.importing.values import fold

# Each role's headings, folded, the likeliest first.
HEADINGS = {
    "text": ("text", "memory", "content", "note", "notes", "memories"),
    "title": ("title", "subject", "summary", "heading", "name"),
    "date": (
        *("savedat", "date", "createdat", "created", "createddate", "datecreated", "createdtime", "createdon"),
        *("creationdate", "creationtime", "dateadded", "added", "datetime", "timestamp", "when"),
    ),
    "tags": ("tags", "tag", "labels"),
    "type": ("type", "label", "category", "kind", "issuetype"),
    "importance": ("importance",),
    "status": ("status",),
    "source": ("source",),
    "scope": ("scope",),
    "key": ("key",),
}
# These are the text only beside a title, since many tables of data have a description.
_TEXT_BESIDE_A_TITLE = ("description", "body", "details")
_NO_DELIMITER = "\x1f"
_ROWS_SEARCHED = 30
_NUMBER_OR_DATE = re.compile(r"[\d\W]*\d[\d\WTZ]*")

csv.field_size_limit(MAX_RECORD_SIZE)


@dataclass(frozen=True)
class Header:
    first_line: int
    last_line: int
    delimiter: str
    names: list[str]
    # The position of each role's column.
    columns: dict[str, int]

    @property
    def width(self) -> int:
        return sum(map(bool, self.names))

    @property
    def folded(self) -> list[str]:
        return _folded(self.names)

    @property
    def is_jira(self) -> bool:
        return {"issuekey", "summary"} <= set(self.folded)


def find_header(head: str, chosen: Mapping[str, str]) -> Header | None:
    """Return the row near the top that names a text column and the most others, or None."""
    headers = [header for mark in _delimiters(head) for header in _possible_headers(_rows(head, mark, chosen))]
    return max(headers, key=_likelihood, default=None)


def widest_row(head: str) -> Header | None:
    """Return the likely header of a table that names no text column."""
    rows = [row for mark in _delimiters(head) for row in islice(_rows(head, mark, {}), 5)]
    return max(rows, key=lambda row: (row.width, -row.first_line), default=None)


def _delimiters(head: str) -> list[str]:
    return [_NO_DELIMITER, *(mark for mark in ",;\t|" if mark in head)]


def _rows(head: str, delimiter: str, chosen: Mapping[str, str]) -> Iterator[Header]:
    """Yield each of the first rows as if it were the header."""
    table = csv.reader(re.findall(r"[^\r\n]*(?:\r\n?|\n|\Z)", head), delimiter=delimiter, skipinitialspace=True)
    line = 1
    with suppress(csv.Error):
        for cells in islice(table, _ROWS_SEARCHED):
            names = [cell.strip().replace("\x00", "\ufffd") for cell in cells]
            # Broken JSON has lines that would pass for a header.
            is_json = any(name.startswith("{") or '":' in name for name in names)
            yield Header(line, table.line_num, delimiter, names, {} if is_json else _columns(names, chosen))
            line = table.line_num + 1


def _possible_headers(rows: Iterator[Header]) -> Iterator[Header]:
    """Yield the rows that name a text column, unless what is above them shows that they are data."""
    above: list[Header] = []
    follows_gap = False
    for row in rows:
        if "text" in row.columns:
            has_values = any(_NUMBER_OR_DATE.fullmatch(name[:40]) for name in row.names)
            is_widest = all(other.width < (2 if has_values else row.width) for other in above)
            names_most = len(row.columns) > max([1, *(len(other.columns) for other in above)])
            is_under_title = (
                row.width == 1 and (len(above) == 1 or follows_gap) and above[-1:] != [] and above[-1].width == 1
            )
            if is_widest or (names_most and not has_values) or is_under_title:
                yield row
        follows_gap = not row.width
        above += [row] if row.width else []


def _likelihood(header: Header) -> tuple[int, int, int, bool, int]:
    # A table's title can be "Notes" too.
    is_plural = header.names[header.columns["text"]].lower().endswith("s")
    return len(header.columns), header.width, len(header.names), not is_plural, -header.first_line


def _columns(names: list[str], chosen: Mapping[str, str]) -> dict[str, int]:
    folded = _folded(names)

    def first_of(headings: tuple[str, ...]) -> int | None:
        return next((folded.index(heading) for heading in headings if heading in folded), None)

    found = {role: first_of(headings) for role, headings in HEADINGS.items()}
    if {"issuekey", "summary"} <= set(folded):
        # Jira's statuses are its own, though some are spelled like Korium's.
        found |= {"text": first_of(("description", "summary")), "title": folded.index("summary"), "status": None}
    elif found["text"] is None and first_of(("title", "subject", "summary")) is not None:
        found["text"] = first_of(_TEXT_BESIDE_A_TITLE)
    lowered = [name.lower() for name in names]
    picked = {role: lowered.index(name.lower()) for role, name in chosen.items() if name and name.lower() in lowered}
    automatic = {role: at for role, at in found.items() if chosen.get(role) != "" and at not in picked.values()}
    return {role: at for role, at in (automatic | picked).items() if at is not None and role in HEADINGS}


def _folded(names: list[str]) -> list[str]:
    """Fold each heading, without a unit or a remark in brackets."""
    return [fold(re.split(r"[(\[]", name[:100])[0]) for name in names]
