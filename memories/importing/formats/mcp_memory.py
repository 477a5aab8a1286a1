"""Reads the knowledge graph of the MCP memory server: an observation is a note, and so is a relation."""

from collections.abc import Iterator
from typing import Any

from memories.importing.dates import DateReader
from memories.importing.rows import BadValue, Finding, Relation, Row
from memories.importing.values import Record, SetAside, save_body

_MAX_TAG_LENGTH = 100
_DATE_FIELDS = ("createdAt", "timestamp", "created", "date")


def read_graph_record(place: str, record: Record, dates: DateReader) -> Iterator[Finding]:
    def note(key: str, created: Any, **fields: Any) -> Iterator[Finding]:
        aside = SetAside()
        # The reference server stores no dates; some of its forks do.
        saved_at = aside.attempt("date", created or record.get(*_DATE_FIELDS), dates.read_past)
        yield from aside.notices(place)
        body = save_body(**fields, source="mcp-memory", saved_at=saved_at, metadata=aside.values or None)
        yield Row(place, body, keys=(key,))

    kind = record.word("type") or ("relation" if "relationType" in record else "entity")
    if kind == "entity":
        name, label = _name(record, "name"), record.get("entityType")
        observations = map(_observation, record.items("observations") or [label or "entity"])
        for number, (text, created) in enumerate(pair for pair in observations if pair[0].strip()):
            key = f"entity:{name}" if number == 0 else f"observation:{number}:{name}"
            yield from note(key, created, text=f"{name}: {text}", label=label, tags=[_tag(name)])
            if number:
                yield Relation(key, f"entity:{name}")
    elif kind == "relation":
        ends = _name(record, "from"), _name(record, "to")
        text = f"{ends[0]} {_name(record, 'relationType').replace('_', ' ')} {ends[1]}"
        key = f"relation:{text}"
        yield from note(key, None, text=text, tags=[_tag(end) for end in ends])
        yield from (Relation(key, f"entity:{end}") for end in ends)
    else:
        raise BadValue("type: Must be entity or relation.")


def _observation(value: Any) -> tuple[str, Any]:
    """Return an observation's text and date. Forks of the server store an object in place of the text."""
    fields = Record(value if isinstance(value, dict) else {"text": value})
    text = fields.string("text", "content", "observation", "value")
    if not text and value != "":
        raise BadValue("observations: Each must be text, or an object with a text field.")
    return text, fields.get(*_DATE_FIELDS)


def _name(record: Record, field: str) -> str:
    value = record.get(field)
    if not isinstance(value, str) or not value.strip():
        raise BadValue(f"{field}: This field is required, as text.")
    return value.strip()


def _tag(name: str) -> str:
    return name.lower()[:_MAX_TAG_LENGTH]
