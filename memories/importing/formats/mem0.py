"""Reads what mem0's `get_all` returns."""

from collections.abc import Iterator

from memories.importing.dates import DateReader
from memories.importing.rows import Finding, Notice, Row
from memories.importing.values import Record, SetAside, plain, read_tags, save_body

DEFAULT_PAGE_SIZE = 20
ONE_PAGE = Notice(
    "The file holds exactly 20 memories, which is mem0's default page. "
    "If you have more, export again with a higher limit."
)
MORE_PAGES = Notice("The file is one page of mem0's reply and names a next one. Import the other pages too.")


def read_memory(place: str, record: Record, dates: DateReader) -> Iterator[Finding]:
    given = plain(record.get("metadata"))
    metadata = given if isinstance(given, dict) else {"metadata": given} if given else {}
    aside = SetAside()
    created, updated = (aside.attempt(name, record.get(name), dates.read_past) for name in ("created_at", "updated_at"))
    expires = aside.attempt("expiration_date", record.get("expiration_date"), dates.read)
    tags = aside.attempt("categories", record.get("categories"), read_tags)
    body = save_body(
        text=record.get("memory") or "",
        label=metadata["type"] if isinstance(metadata.get("type"), str) else None,
        tags=tags,
        saved_at=created or updated,
        scope=record.string("user_id") or None,
        source="mem0",
        metadata=metadata | record.only("user_id", "agent_id", "app_id", "run_id") | aside.values,
    )
    status = "archived" if expires and expires < dates.now else "current"
    yield from aside.notices(place)
    yield Row(place, body, status, past={"saved_again_at": updated}, record_id=record.string("id"))
