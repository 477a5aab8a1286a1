"""Reads Korium's own rows: one REST save body each, with an optional status."""

from collections.abc import Iterator
from typing import Any

from memories.core.drafts import Draft
from memories.importing.dates import DateReader
from memories.importing.formats.chats import MASKED, masked
from memories.importing.rows import BadValue, Finding, Notice, Row
from memories.importing.values import Record, fold, read_number, read_status, save_body

_CONVERTED = ("type", "tags", "importance", "saved_at", "turns", "status", "session")
_AS_GIVEN = tuple(name for name in Draft.model_fields if name not in _CONVERTED)
FIELDS = frozenset(map(fold, (*_CONVERTED, *_AS_GIVEN)))


def read_save(place: str, record: Record, dates: DateReader) -> Iterator[Finding]:
    record.require_distinct_names()
    if unknown := record.others((*_CONVERTED, *_AS_GIVEN)):
        raise BadValue(f"Unknown field: {', '.join(repr(name[:30]) for name in list(unknown)[:5])}.")
    turns = [_turn(Record(turn)) for turn in record.items("turns")]
    safe_turns = [turn | {"text": masked(turn["text"])} for turn in turns]
    if safe_turns != turns:
        yield MASKED
    body = save_body(
        label=record.get("type"),
        tags=record.get("tags"),
        importance=read_number("importance", record.get("importance")),
        saved_at=dates.read(record.get("saved_at")),
        turns=safe_turns or None,
        **record.only(*_AS_GIVEN),
    )
    if record.flag("extract"):
        yield Notice("An import extracts no facts, so a row's extract was passed over.")
    yield Row(place, body if turns else {"text": "", **body}, read_status(record.get("status")))


def _turn(turn: Record) -> dict[str, Any]:
    if turn.others(("speaker", "text")):
        raise BadValue("turns: A turn has only a speaker and a text.")
    return {"text": "", **turn.only("speaker", "text")}
