"""Korium's own rows: one REST save body each, with an optional status."""

from collections.abc import Iterator

from memories.core.drafts import Draft
from memories.importing.dates import DateReader
from memories.importing.rows import BadValue, Finding, Notice, Row
from memories.importing.values import Record, read_number, read_status, save_body

_CONVERTED = ("type", "tags", "importance", "saved_at", "turns", "status", "session")
_AS_GIVEN = tuple(name for name in Draft.model_fields if name not in _CONVERTED)


def read_save(place: str, record: Record, dates: DateReader) -> Iterator[Finding]:
    if unknown := record.others((*_CONVERTED, *_AS_GIVEN)):
        raise BadValue(f"Unknown field: {', '.join(repr(name[:30]) for name in list(unknown)[:5])}.")
    turns = [_turn(Record(turn)) for turn in record.items("turns")]
    body = save_body(
        label=record.get("type"),
        tags=record.get("tags"),
        importance=read_number("importance", record.get("importance")),
        saved_at=dates.read(record.get("saved_at")),
        turns=turns or None,
        **record.only(*_AS_GIVEN),
    )
    if record.flag("extract"):
        yield Notice("An import extracts no facts, so a row's extract was passed over.")
    yield Row(place, body if turns else {"text": "", **body}, read_status(record.get("status")))


def _turn(turn: Record) -> dict[str, object]:
    if turn.others(("speaker", "text")):
        raise BadValue("turns: A turn has only a speaker and a text.")
    return {"text": "", **turn.only("speaker", "text")}
