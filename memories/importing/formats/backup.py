"""Reads Korium's own backup, as `memories.exporting.backup` writes it."""

import re
from collections.abc import Iterator

from memories.core.backup_fields import PastFields, PastOrigin, PastReview, PastTurn, PastUsage
from memories.core.tombstones import KeptTombstone
from memories.exporting.backup import SAVE_FIELDS, VERSION
from memories.importing.dates import DateReader
from memories.importing.json_streams import Outline, numbered_items
from memories.importing.rows import BadValue, Finding, Relation, Row, Unreadable, guarded
from memories.importing.sources import Document, printable
from memories.importing.values import Record, read_status
from orgs.inputs import parse


def read_backup(document: Document, found: Outline, dates: DateReader) -> Iterator[Finding]:
    _require_known_version(found.scalars.get("version"))
    if "memories" not in found.lists:
        raise Unreadable("This Korium backup has no list of memories.")
    for place, memory in numbered_items(document, found, "memories", "memory"):
        yield from guarded(place, _read_memory, memory, dates)
    # After the memories, since a tombstone stops near spellings too, and one of those may have been kept.
    for place, stone in numbered_items(document, found, "tombstones", "tombstone"):
        yield from guarded(place, _read_tombstone, stone)


def _require_known_version(version: object) -> None:
    if not (found := re.fullmatch(r"(\d{1,6})(\.0)?", str(version).strip())):
        raise Unreadable("This Korium backup does not state its format version as a whole number.")
    if int(found[1]) > VERSION:
        raise Unreadable(
            f"This backup has format version {found[1]}, and this Korium reads up to version {VERSION}. "
            "Upgrade Korium, and try again."
        )


def _read_memory(place: str, fields: object, dates: DateReader) -> Iterator[Finding]:
    def values(record: Record, *names: str) -> dict[str, object]:
        found = record.only(*names)
        return found | {name: dates.read(found[name]) for name in found if name.endswith(("_at", "_since", "_seen"))}

    memory = Record(fields)
    key = memory.word("id")
    if not key or memory.get("saved_at") is None:
        raise BadValue("A memory in a backup needs an id and a saved_at date.")
    body = values(memory, *SAVE_FIELDS)
    past = values(memory, *PastFields.model_fields)
    past["author"] = memory.get("author") or ""
    past["usage"] = values(memory.record("usage"), *PastUsage.model_fields) or None
    if turns := [Record(turn) for turn in memory.items("turns")]:
        body["turns"] = [turn.only("speaker", "text") for turn in turns]
        past["turns"] = [values(turn, *PastTurn.model_fields) for turn in turns]
    yield Row(place, body, read_status(memory.get("status")), (key,), past, is_version=True, record_id=printable(key))
    if successor := memory.word("replaced_by"):
        yield Relation(successor, key, "replaces")
    yield from (Relation(key, str(other).lower()) for other in memory.items("links"))
    for pair in map(Record, memory.items("origins")):
        origin = parse(PastOrigin, values(pair, *PastOrigin.model_fields))
        yield Relation(key, pair.word("other"), "origin", origin.model_dump(mode="json"))
    for pair in map(Record, memory.items("reviews")):
        review = parse(PastReview, values(pair, *PastReview.model_fields))
        yield Relation(key, pair.word("other"), "review", review.model_dump(mode="json"))


def _read_tombstone(place: str, fields: object) -> Iterator[Finding]:
    stone = Record(fields)
    yield parse(KeptTombstone, stone.only(*KeptTombstone.model_fields))
