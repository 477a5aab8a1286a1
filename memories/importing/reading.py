"""Reads a whole source: sends each file to its reader, and labels what is found with the file."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial

from memories.importing.dates import DateOrder, DateReader
from memories.importing.format_detection import BACKUP, JOPLIN, JSON_LINES, SLACK, Format, Readers, recognise
from memories.importing.formats.slack import SlackExport
from memories.importing.formats.table_header import HEADINGS
from memories.importing.repairs import repaired
from memories.importing.rows import (
    Finding,
    Notice,
    PassedOver,
    Refusal,
    Relation,
    Row,
    TableColumns,
    Unreadable,
    Unrecognised,
)
from memories.importing.sources import Document, Source

COLUMN_ROLES = tuple(HEADINGS)


class Reading:
    """One pass over a source. `columns` maps a role to a table's heading, or to "" for no column.

    A single file that cannot be read raises `Unreadable`. In a folder or a zip it costs only itself.
    """

    def __init__(
        self, source: Source, date_order: DateOrder | None = None, columns: Mapping[str, str] | None = None
    ) -> None:
        self.source = source
        self.columns = columns or {}
        self.dates = DateReader(date_order)
        self.formats: dict[str, None] = {}
        # Where `dates.first_ambiguous` was met.
        self.ambiguous_place: str | None = None

    def __iter__(self) -> Iterator[Finding]:
        readers = Readers(self.dates, self.columns, self.source.is_collection, SlackExport(self.dates))
        with closing(readers):
            for document in self.source.documents():
                if document.skipped:
                    readers.links.is_obsidian_vault |= document.name.endswith(".obsidian/")
                    yield PassedOver(document.name, document.skipped)
                else:
                    yield from self._read(document, partial(recognise, document, readers))
            for note in readers.joplin_export.notes:
                yield from self._read(note, partial(readers.as_document, JOPLIN, note, readers.joplin_export.read_note))
            for day, finding in readers.slack_export.findings():
                yield from self._labelled(day, SLACK, [finding])
            yield from readers.links.relations()

    def _read(self, document: Document, choose: Callable[[], Format]) -> Iterator[Finding]:
        try:
            found = choose()
            if found.name:
                self.formats[found.name] = None
            yield from self._labelled(document, found.name, found.read())
        except Unreadable as error:
            if not self.source.is_collection:
                raise
            if isinstance(error, Unrecognised):
                yield PassedOver(document.name, error.message)
            else:
                yield Refusal(document.name, error.message, document.name)

    def _labelled(self, document: Document, format_name: str, findings: Iterable[Finding]) -> Iterator[Finding]:
        for finding in findings:
            if isinstance(finding, Row) and format_name != BACKUP:
                yield from (self._label(document, item) for item in repaired(finding, format_name == JSON_LINES))
            else:
                yield self._label(document, finding)

    def _label(self, document: Document, finding: Finding) -> Finding:
        path = document.name
        # Keeps the keys of one file's rows apart from another's. A document's key is its path already.
        prefix = f"{path}\n"
        match finding:
            case Row():
                place = self._place(path, finding.place)
                if self.dates.first_ambiguous:
                    self.ambiguous_place = self.ambiguous_place or place
                keys = finding.keys if finding.is_document else tuple(prefix + key for key in finding.keys)
                dated_by = finding.dated_by or ("its own date field" if finding.body.get("saved_at") else None)
                return replace(finding, place=place, path=path, keys=keys, dated_by=dated_by)
            case Refusal():
                return replace(finding, place=self._place(path, finding.place), path=path)
            case Relation():
                return replace(finding, source=prefix + finding.source, target=prefix + finding.target)
            case Notice() | PassedOver() | TableColumns():
                return replace(finding, path=finding.path or path)
        return finding

    def _place(self, path: str, place: str) -> str:
        if not self.source.is_collection:
            return place or "the file"
        return f"{path}, {place}" if place else path
