"""Reads OpenMemory's export: memories.json, or the memories.jsonl.gz beside it, which names no user."""

from collections.abc import Iterator

from memories.importing.dates import DateReader
from memories.importing.json_streams import Outline, numbered_items, top_value
from memories.importing.rows import Finding, Notice, Row, guarded
from memories.importing.sources import Document
from memories.importing.values import Record, SetAside, plain, read_tags, save_body


def read_export(document: Document, found: Outline, dates: DateReader) -> Iterator[Finding]:
    user = Record({"user": top_value(document, found, "user")}).record("user").string("user_id")
    categories = (Record(item) for _, item in numbered_items(document, found, "categories") if isinstance(item, dict))
    names = {category.string("id"): category.string("name") for category in categories}

    def read(place: str, fields: object) -> Iterator[Finding]:
        record = Record(fields)
        tags = [names[key] for key in map(str, record.items("category_ids")) if key in names]
        return read_memory(place, record, dates, user, tags)

    for place, memory in numbered_items(document, found, "memories", "memory"):
        yield from guarded(place, read, memory)


def read_memory(
    place: str, record: Record, dates: DateReader, user: str = "", tags: list[str] | None = None
) -> Iterator[Finding]:
    if record.word("state") == "deleted":
        yield Notice("A memory that was deleted in OpenMemory was passed over.", place=place)
        return
    aside = SetAside()
    created, updated = (aside.attempt(name, record.get(name), dates.read_past) for name in ("created_at", "updated_at"))
    tags = tags or aside.attempt("categories", record.get("categories"), read_tags)
    metadata = plain(record.get("metadata"))
    body = save_body(
        text=record.get("content") or "",
        tags=tags,
        scope=user or None,
        saved_at=created or updated,
        source="openmemory",
        metadata=(metadata if isinstance(metadata, dict) else {}) | record.only("app") | aside.values,
    )
    yield from aside.notices(place)
    status = "archived" if record.word("state") in ("archived", "paused") else "current"
    yield Row(place, body, status, past={"saved_again_at": updated}, record_id=record.string("id"))
