"""Storing search records. A web process stores them after the reply, in batches."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import IntegrityError, connection
from pydantic_core import to_json

from memories.index.connection import primary_connection, run

BATCH_SECONDS = 0.05
# Should the database fall this far behind, searches store their own records and so wait for it.
MOST_QUEUED = 200

Record = dict[str, Any]
"""By column of ranking_searchrecord."""

# A search does not wait for the disk: a crash may lose the last moment's records, and never a memory.
_INSERT = """
    INSERT INTO ranking_searchrecord
    SELECT record.* FROM jsonb_populate_recordset(NULL::ranking_searchrecord, %s::jsonb) AS record,
    set_config('synchronous_commit', CASE WHEN %s THEN 'off' ELSE current_setting('synchronous_commit') END, true)
"""

logger = logging.getLogger(__name__)
_queued: deque[Callable[[], Record]] = deque()
_batching, _has_work = threading.Event(), threading.Event()


def store_record(make: Callable[[], Record]) -> None:
    """Takes a function, so that even building the record can wait until after the reply."""
    if _batching.is_set() and len(_queued) < MOST_QUEUED and not connection.in_atomic_block:
        _queued.append(make)
        _has_work.set()
    else:
        _insert([make()])


def wait_for_records() -> None:
    """Gives every web process the time to store the records of the searches that it has answered."""
    if _batching.is_set():
        time.sleep(4 * BATCH_SECONDS)


@contextmanager
def storing_in_batches() -> Iterator[None]:
    """Queues this process's records meanwhile, and stores the last of them on leaving."""
    writer = threading.Thread(target=_keep_storing, name="search-records", daemon=True)
    _batching.set()
    writer.start()
    try:
        yield
    finally:
        _batching.clear()
        _has_work.set()
        writer.join()


def _keep_storing() -> None:
    while _batching.is_set() or _queued:
        if not _queued:
            _has_work.wait()
        time.sleep(BATCH_SECONDS)
        _has_work.clear()
        if batch := [_queued.popleft() for _ in range(len(_queued))]:
            _store_or_log(batch)
            connection.close()


def _store_or_log(records: Sequence[Callable[[], Record]]) -> None:
    try:
        _insert([make() for make in records])
    except Exception as error:
        if isinstance(error, IntegrityError) and len(records) > 1:
            # One record's workspace has been deleted since.
            for record in records:
                _store_or_log([record])
        else:
            logger.warning("%d search records were not stored: %s", len(records), error)


def _insert(records: Sequence[Record]) -> None:
    run(primary_connection(), _INSERT, [to_json(records).decode(), not connection.in_atomic_block])
