"""Reading a file once: its rows are validated and staged in the database, with its refusals, notices and links."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from hashlib import blake2b
from typing import Any

from django.db import connection, transaction
from django.db.models import Model
from django.db.models.fields.json import KT

from memories.core.backup_fields import Past
from memories.core.bulk_insert import copy_rows
from memories.core.drafts import Draft
from memories.core.tombstones import KeptTombstone
from memories.importing.candidates import BATCH_CHARACTERS, BATCH_ROWS, FILE_TIME, TOMBSTONE, RowContent
from memories.importing.dates import DateOrder, DateOrderNeeded
from memories.importing.jobs import MAX_LISTED_REFUSALS, advance, options_of
from memories.importing.reading import Reading
from memories.importing.relations import link_key
from memories.importing.rows import Finding, Notice, PassedOver, Refusal, Relation, Row, TableColumns, Unrecognised
from memories.importing.sources import Source, printable
from memories.importing.sync_marks import SyncMark, sync_key
from memories.models import Memory
from memories.models.imports import ImportJob, ImportNotice, ImportRefusal, ImportRelation, ImportRow
from memories.sameness import note_digest, opening_digests, wording_digest
from memories.types import Status
from orgs.errors import Invalid
from orgs.inputs import parse

# Even the shortest turn has a vector and rows of its own, which cost as much as this many characters.
_TURN_COST = 200
_REASONS_GIVEN = 3
_PLACES_GIVEN = 5

_FLAG_RELATED_ROWS = """
    UPDATE memories_importrow r SET is_repeat = f.is_repeat, has_twin = f.has_twin, is_outdated = f.is_outdated
    FROM (
        SELECT number,
            row_number() OVER (PARTITION BY identity ORDER BY number) > 1 AS is_repeat,
            min(identity) OVER same_text <> max(identity) OVER same_text AS has_twin,
            key <> '' AND identity <> first_value(identity) OVER same_key AS is_outdated
        FROM memories_importrow WHERE job_id = %(job)s
        WINDOW same_text AS (PARTITION BY digest, title, key),
               same_key AS (PARTITION BY key, scope ORDER BY number DESC)
    ) f
    WHERE r.job_id = %(job)s AND r.number = f.number AND (f.is_repeat OR f.has_twin OR f.is_outdated)
"""


def stage(job: ImportJob, source: Source) -> None:
    """Stages the whole source. Raises for whatever is wrong with it as a whole, before any memory is stored."""
    stager = _Stager(job, source, options_of(job).date_order)
    stager.run()
    if stager.reading.dates.first_ambiguous:
        order = _evident_date_order(stager.reading)
        stager = _Stager(job, source, order)
        stager.notices[f"Dates are read {order.replace('-', ' ')}, as some can be read no other way.", ""] += 1
        stager.run()
    # To a sync, an empty folder says that every file is gone.
    if not (stager.reading.formats or stager.refused or job.sync_name):
        reasons = "".join(f" {notice}" for notice in job.notices.filter(is_passed_over=True)[:_REASONS_GIVEN])
        raise Unrecognised(f"There is no file in it that Korium recognises.{reasons} Nothing was imported.")
    _flag_rows(job, stager)
    advance(job, is_staged=True, summary=stager.summary())
    if stager.columns is None:
        # Only a choice of other columns would read the upload again.
        job.chunks.all().delete()


class _Stager:
    """One pass over a source, which replaces whatever an earlier pass staged."""

    def __init__(self, job: ImportJob, source: Source, date_order: DateOrder | None) -> None:
        self.job = job
        self.options = options_of(job)
        self.reading = Reading(source, date_order, self.options.columns)
        self.rows = self.refused = self.documents = 0
        self.notices: Counter[tuple[str, str]] = Counter()
        self.columns: TableColumns | None = None
        self.only_path = ""
        self._number = self._characters = 0
        self._table_path: str | None = None
        self._refused_path: str | None = None
        self._places: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._waiting: list[Model] = []

    def run(self) -> None:
        for staged in (self.job.rows, self.job.relations, self.job.refusals, self.job.notices):
            staged.all().delete()
        for finding in self.reading:
            self._take(finding)
            if len(self._waiting) >= BATCH_ROWS or self._characters >= BATCH_CHARACTERS:
                self._flush()
        if not self.rows and not self.refused:
            self.notices["The file holds no memories.", ""] += 1
        self._waiting += [
            ImportNotice(
                job=self.job, text=text, path=path, count=count, places=", ".join(self._places.get((text, path), ()))
            )
            for (text, path), count in self.notices.items()
        ]
        self._flush()

    def summary(self) -> dict[str, Any]:
        return {
            "formats": list(self.reading.formats),
            "rows": self.rows,
            "refused": self.refused,
            "columns": self.columns and asdict(self.columns),
            "only_path": "" if self.reading.source.is_collection else self.only_path or self.job.file_name,
        }

    def _take(self, finding: Finding) -> None:
        if isinstance(finding, Row | Refusal | Notice | PassedOver) and not self.reading.source.is_collection:
            self.only_path = finding.path or self.only_path
        match finding:
            case Row():
                try:
                    self._stage_row(finding)
                except Invalid as error:
                    self._refuse(Refusal(finding.place, printable(error.message[:500]), finding.path))
            case Refusal():
                self._refuse(finding)
            case Notice():
                self.notices[finding.text, finding.path] += 1
                if finding.place and self.notices[finding.text, finding.path] <= _PLACES_GIVEN:
                    self._places[finding.text, finding.path].append(finding.place.removeprefix(f"{finding.path}, "))
            case PassedOver():
                notice = ImportNotice(job=self.job, text=finding.reason, path=finding.path, is_passed_over=True)
                self._waiting.append(notice)
            case Relation():
                ends = {"source": link_key(finding.source), "target": link_key(finding.target)}
                self._waiting.append(
                    ImportRelation(job=self.job, kind=finding.kind, details=dict(finding.details), **ends)
                )
            case TableColumns():
                self._table_path = finding.path
                if not self.reading.source.is_collection:
                    self.columns = finding
            case KeptTombstone():
                self._add_row(content=finding.model_dump_json(), status=TOMBSTONE, size=0, is_document=False)

    def _stage_row(self, row: Row) -> None:
        if self.options.sync and row.status not in (Status.CURRENT, Status.ARCHIVED):
            self.notices[f"Left out, as a sync keeps no {row.status} memories.", row.path] += 1
            return
        defaults = {"type": self.options.type, "tags": self.options.tag, "scope": self.options.scope}
        body = row.body | {name: value for name, value in defaults.items() if value and not row.body.get(name)}
        draft = parse(Draft, body)
        past = parse(Past, row.past) if row.past else None
        digest, digests = _digests(draft)
        identity = _hash([digest, draft.title, draft.key, self._detail(row, draft)])
        fingerprint = ""
        if self.options.sync:
            # A checkout or a copy changes a file's time, and not the file.
            left_out = {"saved_at"} if row.dated_by == FILE_TIME else set()
            fingerprint = _hash([draft.model_dump(exclude=left_out, exclude_defaults=True), row.past, row.status])
            draft = self._marked(row, draft, identity, fingerprint)
            identity = _hash([identity, draft.key])
        self._add_row(
            place=row.place,
            path=row.path,
            content=RowContent(draft=draft, past=past, is_version=row.is_version).model_dump_json(
                exclude_defaults=True
            ),
            size=len(draft.text or "") + sum(len(turn.text) + _TURN_COST for turn in draft.turns or ()),
            status=row.status,
            title=draft.title,
            key=draft.key,
            scope=draft.scope,
            dated_by=(row.dated_by or "its own date field") if draft.saved_at else "",
            link_keys=[link_key(key) for key in row.keys],
            digest=digest,
            digests=digests,
            identity=identity,
            fingerprint=fingerprint,
            is_document=row.is_document,
        )
        self.rows += 1
        self.documents += row.is_document

    def _detail(self, row: Row, draft: Draft) -> object:
        """Returns what keeps a row apart from another with the same title and text."""
        if row.is_version:
            return self._number
        if draft.turns or draft.key:
            return None
        if row.is_document:
            return row.path
        return [draft.saved_at, sorted(draft.tags), draft.metadata] if row.path == self._table_path else None

    def _marked(self, row: Row, draft: Draft, identity: str, fingerprint: str) -> Draft:
        """Gives a draft its key in the sync, and the mark by which the next sync knows it."""
        record = "" if row.is_document else row.record_id or draft.key or identity[:16]
        mark = SyncMark(
            name=self.options.sync,
            scope=self.options.scope,
            fingerprint=fingerprint,
            tags=draft.tags,
            archived=row.status == Status.ARCHIVED,
        )
        fields = {"key": sync_key(self.options.sync, row.path, record), "metadata": mark.put_in(draft.metadata)}
        # Checks their limits without going through the text again.
        parse(Draft, {"text": "-", **fields})
        return draft.model_copy(update=fields)

    def _add_row(self, **fields: Any) -> None:
        self._number += 1
        self._characters += fields["size"]
        self._waiting.append(ImportRow(job=self.job, number=self._number, **{"link_keys": [], "digests": []} | fields))

    def _refuse(self, refusal: Refusal) -> None:
        self._number += 1
        self.refused += 1
        # Past the limit, each file's first refusal is still kept, as a sync must know that the file is not gone.
        if self.refused <= MAX_LISTED_REFUSALS or refusal.path != self._refused_path:
            self._waiting.append(ImportRefusal(job=self.job, number=self._number, **asdict(refusal)))
        self._refused_path = refusal.path

    @transaction.atomic
    def _flush(self) -> None:
        # First, so that nothing is staged for a job that has ended.
        advance(self.job, attempts=self.job.attempts)
        for model in (ImportRow, ImportRelation, ImportRefusal, ImportNotice):
            copy_rows(model, [item for item in self._waiting if isinstance(item, model)])
        self._waiting, self._characters = [], 0


def _digests(draft: Draft) -> tuple[str, list[str]]:
    """Returns the digest that the draft's memory would have, and the others by which forgetting looks for it."""
    if draft.text is not None:
        return note_digest(draft.text, draft.scope), [wording_digest(draft.text, draft.scope)]
    openings = opening_digests(((turn.speaker, turn.text) for turn in draft.turns or ()), draft.scope)
    return openings[-1], openings


def _hash(values: Sequence[object]) -> str:
    return blake2b(json.dumps(values, sort_keys=True, default=str).encode(), digest_size=16).hexdigest()


def _evident_date_order(reading: Reading) -> DateOrder:
    """Returns the order that a single file's other dates show. Several files need not agree with each other."""
    dates = reading.dates
    if len(dates.orders_seen) != 1 or reading.source.is_collection:
        raise DateOrderNeeded(
            f"The date {dates.first_ambiguous} ({reading.ambiguous_place}) is ambiguous: "
            "its first number could be the day or the month."
        )
    [order] = dates.orders_seen
    return order


def _flag_rows(job: ImportJob, stager: _Stager) -> None:
    """Records on each row what only the whole file or the whole workspace can tell, so that no batch must look."""
    with connection.cursor() as cursor:
        if stager.rows >= BATCH_ROWS:
            # Planned for an empty table, the joins with these rows would take quadratic time.
            cursor.execute("ANALYZE memories_importrow (job_id, number, key, scope, claimed_id, is_document)")
        cursor.execute(_FLAG_RELATED_ROWS, {"job": job.pk})
    if stager.documents:
        memories = Memory.objects.current_in(job.workspace)
        paths = (memories.filter(key="") if job.sync_name else memories).values(file=KT("metadata__file"))
        job.rows.filter(is_document=True, path__in=paths).update(has_known_path=True)
