"""The three exports of a workspace."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass

from django.utils import timezone

from memories.exporting.backup import write_backup
from memories.exporting.csv_table import write_table
from memories.exporting.vault import write_vault
from orgs.access import Actor, Right, require
from orgs.errors import Invalid
from orgs.models import Workspace

_CHUNK_BYTES = 64 * 1024


@dataclass(frozen=True)
class ExportFormat:
    suffix: str
    content_type: str
    write: Callable[[Actor, Workspace], Iterator[bytes]]


FORMATS = {
    "json": ExportFormat("json", "application/json", write_backup),
    "markdown": ExportFormat("zip", "application/zip", write_vault),
    "csv": ExportFormat("csv", "text/csv; charset=utf-8", write_table),
}


@dataclass(frozen=True)
class Export:
    file_name: str
    content_type: str
    chunks: Generator[bytes]


def export_workspace(actor: Actor, workspace: Workspace, format_name: str) -> Export:
    """Checks the request at once, and returns an export that reads the memories as its chunks are consumed."""
    require(actor, workspace, Right.READ)
    if not (chosen := FORMATS.get(format_name)):
        raise Invalid.of("format", f"Choose one of {', '.join(FORMATS)}.")
    name = f"korium-{workspace.organization.slug}-{workspace.slug}-{timezone.localdate()}.{chosen.suffix}"
    return Export(name, chosen.content_type, _in_chunks(chosen.write(actor, workspace)))


def _in_chunks(pieces: Iterator[bytes]) -> Generator[bytes]:
    chunk = bytearray()
    for piece in pieces:
        chunk += piece
        if len(chunk) >= _CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)
