"""Reading a whole source: each file goes to its reader, and what is found is labelled with the file."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from memories.importing.dates import DateOrder, DateReader
from memories.importing.format_detection import JSON_SUFFIXES, MARKDOWN, TABLE_SUFFIXES, recognise
from memories.importing.formats.markdown import SUFFIXES as MARKDOWN_SUFFIXES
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

COLUMN_ROLES = ("text", "title", "date", "tags", "type", "importance", "status", "source", "scope", "key")


class Reading:
    """One pass over a source. `columns` maps a role to a table's heading, or to "" for no column."""

    def __init__(
        self, source: Source, date_order: DateOrder | None = None, columns: Mapping[str, str] | None = None
    ) -> None:
        self.source = source
        self.columns = columns or {}
        self.dates = DateReader(date_order)
        self.formats: dict[str, None] = {}
        self.ambiguous_place: str | None = None

    def __iter__(self) -> Iterator[Finding]:
        for document in self.source.documents():
            if not self.source.is_collection:
                yield from self._read(document)
            elif document.suffix not in (*MARKDOWN_SUFFIXES, *TABLE_SUFFIXES, *JSON_SUFFIXES):
                yield PassedOver(document.name, "Korium does not read this kind of file.")
            else:
                try:
                    yield from self._read(document)
                except Unrecognised as error:
                    yield PassedOver(document.name, error.message)
                except Unreadable as error:
                    yield Refusal(document.name, error.message, document.name)

    def _read(self, document: Document) -> Iterator[Finding]:
        found = recognise(document)
        self.formats[found.name] = None
        prefix = "" if found.name == MARKDOWN else f"{document.name}\n"
        for finding in found.read(self.dates):
            if isinstance(finding, Relation):
                finding = replace(finding, source=prefix + finding.source, target=prefix + finding.target)
            if isinstance(finding, Row):
                finding = replace(
                    finding,
                    keys=tuple(prefix + key for key in finding.keys),
                    is_document=found.name == MARKDOWN,
                    dated_by="its own date field" if finding.body.get("saved_at") else None,
                )
            if isinstance(finding, Row | Refusal):
                finding = replace(finding, place=self._place(document, finding.place))
            if isinstance(finding, Row | Refusal | Notice | TableColumns):
                finding = replace(finding, path=document.name)
            yield finding

    def _place(self, document: Document, place: str) -> str:
        if not self.source.is_collection:
            return place or "the file"
        return f"{document.name}, {place}" if place else document.name
