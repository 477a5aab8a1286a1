"""A whole source as one stream of checked rows, and the survey that goes through it before anything is stored."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from memories.core.backup_fields import Past
from memories.core.drafts import Draft
from memories.core.tombstones import KeptTombstone
from memories.importing.dates import DateOrder, DateOrderNeeded, DateReader
from memories.importing.format_detection import JSON_SUFFIXES, MARKDOWN, TABLE_SUFFIXES, Format, recognise
from memories.importing.formats.markdown import SUFFIXES as MARKDOWN_SUFFIXES
from memories.importing.rows import Finding, Notice, Refusal, Relation, Row, Unreadable, Unrecognised
from memories.importing.sources import Document, Source, printable
from orgs.errors import Invalid
from orgs.inputs import parse

MAX_NOTICES = 30
_SAMPLES = 5
_SAMPLE_LENGTH = 280
_SHOWN_REFUSALS = 20
_READ_IN_COLLECTIONS = (*MARKDOWN_SUFFIXES, *TABLE_SUFFIXES, *JSON_SUFFIXES)
NO_PAST = Past()


@dataclass(frozen=True, slots=True)
class Checked:
    """A row that can be stored."""

    place: str
    draft: Draft
    status: str
    keys: tuple[str, ...]
    past: Past
    is_version: bool


Item = Checked | Relation | Refusal | KeptTombstone


@dataclass(frozen=True)
class Sample:
    text: str
    type: str | None
    tags: list[str]
    saved_at: str | None
    turns: int


@dataclass
class Survey:
    """What an import would do, as far as the file alone can tell."""

    date_order: DateOrder | None = None
    formats: list[str] = field(default_factory=list)
    rows: int = 0
    refused: int = 0
    notices: list[str] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)


class Reader:
    """One pass over a source. Every pass yields the same items in the same order, which lets a count be a cursor."""

    def __init__(self, source: Source, date_order: DateOrder | None) -> None:
        self.source = source
        self.dates = DateReader(date_order)
        self.formats: dict[str, None] = {}
        self.notices: Counter[str] = Counter()
        self.ambiguous_place: str | None = None

    def __iter__(self) -> Iterator[Item]:
        for document in self.source.documents():
            for finding in self._findings(document):
                if self.dates.first_ambiguous and self.ambiguous_place is None and isinstance(finding, Row | Refusal):
                    self.ambiguous_place = finding.place
                if isinstance(finding, Notice):
                    if finding.text in self.notices or len(self.notices) < MAX_NOTICES:
                        self.notices[finding.text] += 1
                else:
                    yield _checked(finding) if isinstance(finding, Row) else finding

    def _findings(self, document: Document) -> Iterator[Finding]:
        if not self.source.is_collection:
            for finding in self._recognise(document).read(self.dates):
                if isinstance(finding, Row | Refusal) and not finding.place:
                    finding = replace(finding, place="the file")
                yield finding
        elif document.suffix not in _READ_IN_COLLECTIONS:
            yield Notice("A file that is not Markdown, JSON, CSV or TSV was passed over.")
        else:
            try:
                found = self._recognise(document)
                yield from (_within(document, found, finding) for finding in found.read(self.dates))
            except Unrecognised:
                yield Notice(f"{document.name[-200:]} holds nothing that Korium recognises, and was passed over.")
            except Unreadable as error:
                yield Refusal(document.name, error.message)

    def _recognise(self, document: Document) -> Format:
        found = recognise(document)
        self.formats[found.name] = None
        return found


def _within(document: Document, found: Format, finding: Finding) -> Finding:
    """Says which file a place is in, and keeps its keys apart from other files'. Only wiki links cross files."""
    scope = "" if found.name == MARKDOWN else f"{document.name}\n"
    if isinstance(finding, Relation):
        return replace(finding, source=scope + finding.source, target=scope + finding.target)
    if isinstance(finding, Row):
        finding = replace(finding, keys=tuple(scope + key for key in finding.keys))
    if isinstance(finding, Row | Refusal):
        return replace(finding, place=f"{document.name}, {finding.place}" if finding.place else document.name)
    return finding


def _checked(row: Row) -> Checked | Refusal:
    try:
        draft = parse(Draft, row.body)
        past = parse(Past, row.past) if row.past else NO_PAST
    except Invalid as error:
        return Refusal(row.place, printable(error.message[:500]))
    return Checked(row.place, draft, row.status, row.keys, past, row.is_version)


def survey(source: Source, date_order: DateOrder | None = None) -> Survey:
    """Raises for whatever is wrong with the file as a whole, so that such a file stores nothing."""
    reader = Reader(source, date_order)
    found = Survey(date_order)
    undated = 0
    for item in reader:
        if isinstance(item, Refusal):
            found.refused += 1
            if len(found.refusals) < _SHOWN_REFUSALS:
                found.refusals.append(item)
        elif isinstance(item, Checked):
            found.rows += 1
            undated += item.draft.saved_at is None
            if len(found.samples) < _SAMPLES:
                found.samples.append(_sample(item.draft))
    if reader.dates.first_ambiguous:
        return _survey_with_evident_order(reader)
    if not reader.formats and not found.refused:
        raise Unrecognised("There is no file in it that Korium recognises. Nothing was imported.")
    found.formats = list(reader.formats)
    found.notices = [text if count == 1 else f"{text} ({count:,} times)" for text, count in reader.notices.items()]
    if not found.rows and not found.refused:
        found.notices.append("The file holds no memories.")
    if undated:
        which = (
            "The file has no dates, so its memories" if undated == found.rows else f"Rows with no date ({undated:,})"
        )
        found.notices.append(f"{which} are dated today, and fade from today.")
    return found


def _survey_with_evident_order(reader: Reader) -> Survey:
    """One file's other dates can settle the order. Several files need not agree with each other."""
    if len(reader.dates.orders_seen) != 1 or reader.source.is_collection:
        raise DateOrderNeeded(
            f"The date {reader.dates.first_ambiguous} ({reader.ambiguous_place}) is ambiguous: "
            "its first number could be the day or the month."
        )
    [order] = reader.dates.orders_seen
    found = survey(reader.source, order)
    found.notices.append(f"Dates are read {order.replace('-', ' ')}, as some of them can be read no other way.")
    return found


def _sample(draft: Draft) -> Sample:
    text = draft.text or " ".join(f"{turn.speaker}: {turn.text[:_SAMPLE_LENGTH]}" for turn in (draft.turns or [])[:5])
    return Sample(
        text=text[:_SAMPLE_LENGTH] + ("…" if len(text) > _SAMPLE_LENGTH else ""),
        type=draft.type,
        tags=draft.tags,
        saved_at=draft.saved_at.isoformat() if draft.saved_at else None,
        turns=len(draft.turns or []),
    )
