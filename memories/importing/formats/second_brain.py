"""Reads Second Brain's backup."""

from collections.abc import Iterator

from memories.importing.dates import DateReader
from memories.importing.json_streams import Outline, numbered_items
from memories.importing.rows import BadValue, Finding, Notice, Relation, Row, guarded
from memories.importing.sources import Document
from memories.importing.values import Record, read_number, read_tags, save_body

_KNOWN_VERSIONS = ("1", "2", "1.0", "2.0")


def read_second_brain(document: Document, found: Outline, dates: DateReader) -> Iterator[Finding]:
    if str(found.scalars.get("version", 2)) not in _KNOWN_VERSIONS:
        yield Notice("This Second Brain backup is not version 2. Only the fields of version 2 were read.")
    for place, entry in numbered_items(document, found, "entries", "entry"):
        yield from guarded(place, _read_entry, entry, dates)
    for place, edge in numbered_items(document, found, "edges", "edge"):
        yield from guarded(place, _read_edge, edge)


def _read_entry(place: str, fields: object, dates: DateReader) -> Iterator[Finding]:
    entry = Record(fields)
    score = read_number("importance_score", entry.get("importance_score"))
    if score and not 1 <= score <= 5:
        raise BadValue("importance_score: Must be from 1 to 5, or 0 for none.")
    tags = read_tags(entry.get("tags"))
    body = save_body(
        text=entry.get("content") or "",
        tags=tags,
        importance=(score - 1) / 4 if score else None,
        saved_at=dates.read(entry.get("created_at")),
        source=entry.get("source") or "second-brain",
    )
    valid_until = dates.read(entry.get("valid_until"))
    retired = "status:deprecated" in [str(tag).lower() for tag in tags] or (valid_until and valid_until < dates.now)
    yield Row(
        place,
        body,
        "archived" if retired else "current",
        keys=(str(entry.get("id")),) if entry.get("id") is not None else (),
        past={"saved_again_at": dates.read(entry.get("updated_at")), "usage": entry.only("recall_count") or None},
        record_id=entry.string("id"),
    )


def _read_edge(place: str, fields: object) -> Iterator[Finding]:
    edge = Record(fields)
    source, target = edge.get("source_id"), edge.get("target_id")
    if source is None or target is None:
        raise BadValue("An edge needs a source_id and a target_id.")
    yield Relation(str(source), str(target), "replaces" if edge.word("type") == "supersedes" else "link")
