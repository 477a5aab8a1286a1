"""CSV for spreadsheets."""

import codecs
from collections.abc import Iterable, Iterator

from memories.exporting.contents import exported_memories
from memories.exporting.spreadsheets import guard_cell
from orgs.access import Actor
from orgs.models import Workspace

_HEADER = (
    "text",
    "type",
    "importance",
    "tags",
    "saved_at",
    "status",
    "source",
    "author",
    "id",
    "title",
    "key",
    "scope",
)


def write_table(actor: Actor, workspace: Workspace) -> Iterator[bytes]:
    # Excel takes a file without a byte-order mark to be in the computer's legacy encoding.
    yield codecs.BOM_UTF8 + _line(_HEADER)
    for memory in exported_memories(workspace):
        text = memory.text or "\n".join(f"{turn['speaker']}: {turn['text']}" for turn in memory.turn_list)
        yield _line(
            (
                text,
                memory.type,
                str(memory.importance),
                ", ".join(memory.tags),
                memory.saved_at.isoformat(),
                memory.status,
                memory.source,
                memory.author_email or "",
                str(memory.id),
                memory.title,
                memory.key,
                memory.scope,
            )
        )


def _line(cells: Iterable[str]) -> bytes:
    # The csv module takes many times longer over a long text, and no other request runs meanwhile.
    quoted = (b'"%b"' % guard_cell(cell).encode().replace(b'"', b'""') for cell in cells)
    return b",".join(quoted) + b"\r\n"
