"""Reads Google Keep's notes, which Google Takeout writes as one JSON file each."""

from collections.abc import Iterator

from memories.importing.dates import DateReader
from memories.importing.rows import Finding, Notice, Row
from memories.importing.values import Record, SetAside, save_body


def read_note(place: str, record: Record, dates: DateReader) -> Iterator[Finding]:
    title = record.string("title")
    items = map(Record, record.items("listContent"))
    checklist = [f"- [{'x' if item.flag('isChecked') else ' '}] {item.string('text')}" for item in items]
    text = "\n".join([record.string("textContent"), *checklist]).strip() or title.strip()
    if record.flag("isTrashed") or not text:
        yield Notice("A note that is empty, or is in Google Keep's trash, was passed over.")
        return
    aside = SetAside()
    created, edited = (
        aside.attempt(name, record.get(name) or None, dates.read_past)
        for name in ("createdTimestampUsec", "userEditedTimestampUsec")
    )
    body = save_body(
        text=text,
        title=title or None,
        tags=[Record(label).string("name") for label in record.items("labels")],
        saved_at=created or edited,
        source="google-keep",
        metadata=aside.values or None,
    )
    yield from aside.notices()
    status = "archived" if record.flag("isArchived") else "current"
    yield Row("", body, status, past={"saved_again_at": edited}, is_document=True)
