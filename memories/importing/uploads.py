"""Keeping an uploaded file in the database until its rows are staged."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from memories.importing.sources import Source, open_file, require_within_limit
from memories.models.imports import ImportJob, UploadChunk

_CHUNK_BYTES = 1024**2


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def keep_upload(job: ImportJob, file: Readable) -> int:
    """Stores the file a chunk at a time, and returns its size."""
    size = 0
    for number, content in enumerate(iter(lambda: file.read(_CHUNK_BYTES), b"")):
        require_within_limit(size := size + len(content))
        UploadChunk.objects.create(job=job, number=number, content=content)
    return size


@contextmanager
def opened_upload(job: ImportJob) -> Iterator[Source]:
    # A file without a name, so that a killed worker leaves no copy on its disk.
    with tempfile.TemporaryFile() as file:
        file.writelines(job.chunks.order_by("number").values_list("content", flat=True).iterator(4))
        file.flush()
        yield open_file(file, job.file_name, job.file_modified)
