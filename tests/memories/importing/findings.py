"""Reads a path as an import does, with no database, and sorts what was found."""

import io
import zipfile
from dataclasses import dataclass, field
from datetime import UTC, datetime

from memories.core.backup_fields import Past
from memories.core.drafts import Draft
from memories.importing.reading import Reading
from memories.importing.rows import Notice, PassedOver, Refusal, Relation, Row, TableColumns
from memories.importing.sources import open_path
from orgs.errors import Invalid
from orgs.inputs import parse


@dataclass
class Found:
    reading: Reading
    rows: list[Row] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    pasts: list[Past] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    passed_over: dict[str, str] = field(default_factory=dict)
    relations: list[Relation] = field(default_factory=list)
    tables: list[TableColumns] = field(default_factory=list)

    @property
    def formats(self):
        return list(self.reading.formats)

    @property
    def texts(self):
        return [draft.text for draft in self.drafts]

    @property
    def links(self):
        """The paths at both ends of each relation, with None for an end that was not imported."""
        paths = {key: row.path for row in self.rows for key in row.keys}
        return [(paths.get(relation.source), paths.get(relation.target)) for relation in self.relations]

    def take(self, finding):
        match finding:
            case Row():
                try:
                    draft, past = parse(Draft, finding.body), parse(Past, finding.past)
                except Invalid as error:
                    self.take(Refusal(finding.place, error.message))
                else:
                    self.rows.append(finding)
                    self.drafts.append(draft)
                    self.pasts.append(past)
            case Refusal():
                self.refusals.append(f"{finding.place}: {finding.cause}")
            case Notice():
                self.notices.append(finding.text)
            case PassedOver():
                self.passed_over[finding.path] = finding.reason
            case Relation():
                self.relations.append(finding)
            case TableColumns():
                self.tables.append(finding)


def read(path, date_order=None, **columns):
    with open_path(path) as source:
        found = Found(Reading(source, date_order, columns))
        for finding in found.reading:
            found.take(finding)
    return found


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def said(draft):
    return [(turn.speaker, turn.text) for turn in draft.turns]


def day(*parts):
    return datetime(*parts, tzinfo=UTC)
