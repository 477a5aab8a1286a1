"""Reads CSV and TSV as spreadsheets save them, and as Jira exports its issues."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from memories.exporting.spreadsheets import unguard_cell
from memories.importing.dates import DateReader
from memories.importing.formats.table_header import Header
from memories.importing.json_streams import bounded_lines
from memories.importing.rows import BadValue, Finding, Notice, Refusal, Row, TableColumns, Unreadable, guarded
from memories.importing.sources import Document
from memories.importing.values import Record, SetAside, is_status, read_importance, read_status, read_tags, save_body

_NO_VALUE = {"", "n/a", "#n/a", "na", "null", "none", "-", "–", "—"}
_TOTALS = re.compile(r"(?:(?:grand |sub)?totals?|sum):?(?:\t[\d.,% -]++)++")
# Jira writes a comment as its time, its author's id and its text.
_JIRA_COMMENT_START = re.compile(r"\A\d[^;\n]{5,30};[^;\n]{0,130};")


def read_table(document: Document, header: Header, dates: DateReader) -> Iterator[Finding]:
    table = _Table(header, dates)
    yield TableColumns(
        tuple(filter(None, header.names)), {role: header.names[at] for role, at in header.columns.items()}
    )
    if others := list(dict.fromkeys(filter(None, (header.names[at] for at in table.others)))):
        yield Notice(f"These columns are kept as metadata: {', '.join(repr(name[:30]) for name in others[:20])}.")
    with document.text(newline="") as stream:
        lines = bounded_lines(stream)
        above = list(islice(lines, header.last_line))[: header.first_line - 1]
        if any(line.strip(' ,;|"\t\r\n') for line in above):
            yield Notice(f"The header is on line {header.first_line}; what is above it was passed over.")
        rows = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
        while True:
            first = header.last_line + rows.line_num + 1
            try:
                cells = next(rows)
            except StopIteration:
                return
            except csv.Error:
                last = header.last_line + rows.line_num
                place = f"line {first}" if last == first else f"lines {first} to {last}"
                yield Refusal(place, "A quoted cell is not closed properly. Double any quotation mark inside it.")
                continue
            if any(cell.strip(" \t-=`") for cell in cells) and [cell.strip() for cell in cells] != header.names:
                yield from guarded(f"line {first}", table.read_row, cells)


class _Table:
    def __init__(self, header: Header, dates: DateReader) -> None:
        self.header, self.dates = header, dates
        self.is_jira = header.is_jira
        lowered = [name.lower() for name in header.names]

        def columns_named(name: str) -> list[int]:
            return [at for at, other in enumerate(lowered) if other == name]

        for role, at in header.columns.items():
            if role != "tags" and len(columns_named(lowered[at])) > 1:
                raise Unreadable(f"Line {header.first_line} has two {role} columns. Rename one.")
        self.tags = columns_named(lowered[header.columns["tags"]]) if "tags" in header.columns else []
        self.comments = columns_named("comment") if self.is_jira else []
        read = {*header.columns.values(), *self.tags, *self.comments}
        self.others = [at for at in range(len(lowered)) if at not in read]

    def read_row(self, place: str, cells: list[str]) -> Iterator[Finding]:
        header, width = self.header, len(self.header.names)
        if any(cell.strip() for cell in cells[width:]):
            raise BadValue(f"Has more cells than the header's {width}. Quote any cell that holds {header.delimiter!r}.")
        cells = [unguard_cell(cell.replace("\r\n", "\n")).strip() for cell in cells] + [""] * (width - len(cells))
        written = {role: cells[at] for role, at in header.columns.items() if cells[at]}
        known = {role: cell for role, cell in written.items() if cell.lower() not in _NO_VALUE}
        filled = [cell.lower() for cell in cells if cell]
        if len(filled) > 1 and _TOTALS.fullmatch("\t".join(filled)):
            yield Notice("A row of totals was passed over.", place=place)
            return
        metadata, aside = self._metadata(cells), SetAside()
        status = known.get("status", "").lower()
        if status and not is_status(status):
            metadata["status"], status = known["status"], ""
            yield Notice("A status that Korium lacks is kept as metadata, on a current memory.", place=place)
        title = known.get("title")
        text = written.get("text") or title or ""
        ticket, updated = "", None
        if self.is_jira:
            fields = Record(metadata)
            ticket, updated = (
                fields.string("Issue key"),
                aside.attempt("updated", fields.get("Updated"), self.dates.read_past),
            )
            title = ": ".join(filter(None, [ticket, title]))
            text = "\n\n".join([text, *(_JIRA_COMMENT_START.sub("", cells[at]) for at in self.comments if cells[at])])
        body = save_body(
            text=text,
            title=title,
            key=written.get("key"),
            scope=written.get("scope"),
            label=known.get("type"),
            tags=[tag for at in self.tags if cells[at].lower() not in _NO_VALUE for tag in read_tags(cells[at])],
            importance=aside.attempt("importance", known.get("importance"), read_importance),
            saved_at=self._date(known.get("date"), aside),
            source=known.get("source") or ("jira" if self.is_jira else None),
            metadata=(metadata | aside.values) or None,
        )
        yield from aside.notices(place)
        yield Row(
            place, body, read_status(status), past={"saved_again_at": updated} if updated else {}, record_id=ticket
        )

    def _date(self, cell: str | None, aside: SetAside) -> datetime | None:
        """Set aside a word such as "soon", or a future date. Refuse a misspelled date, which can be corrected."""
        if cell and re.search(r"\d", cell):
            self.dates.read(cell)
        return aside.attempt("date", cell, self.dates.read_past)

    def _metadata(self, cells: list[str]) -> dict[str, object]:
        """Return the other columns' cells. Those of a repeated heading become a list."""
        found = defaultdict(list)
        for at in self.others:
            if cells[at]:
                found[self.header.names[at] or f"column {at + 1}"].append(cells[at])
        return {name: values if len(values) > 1 else values[0] for name, values in found.items()}
