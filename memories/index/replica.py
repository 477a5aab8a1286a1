"""A streaming replica, used only while it has replayed every write that the primary has acknowledged."""

import logging
import time
from typing import Any

import psycopg
from django.conf import settings
from django.db import DatabaseError, connection, connections

ALIAS = "replica"
CATCH_UP_SECONDS = 0.02
# A replica that is behind or down is skipped for a while, or every search would wait for it.
REST_WHEN_BEHIND_SECONDS = 1
REST_WHEN_DOWN_SECONDS = 10

logger = logging.getLogger(__name__)
_resting_until = 0.0


def caught_up_replica() -> psycopg.Connection[Any] | None:
    """Returns the replica's connection if it has replayed all of the primary's WAL, and else None."""
    # A transaction must see its own writes, which no replica has.
    if ALIAS not in settings.DATABASES or connection.in_atomic_block or time.monotonic() < _resting_until:
        return None
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_current_wal_flush_lsn()")
        [position] = cursor.fetchone()
    replica = connections[ALIAS]
    try:
        if replica.connection is not None and replica.connection.closed:
            replica.close()
        with replica.cursor() as cursor:
            deadline = time.monotonic() + CATCH_UP_SECONDS
            while True:
                cursor.execute("SELECT pg_last_wal_replay_lsn() >= %s", [position])
                if cursor.fetchone()[0]:
                    return replica.connection
                if time.monotonic() > deadline:
                    break
                time.sleep(0.001)
    except DatabaseError as error:
        give_up(error)
    else:
        _rest(REST_WHEN_BEHIND_SECONDS)
    return None


def is_replica(database: psycopg.Connection[Any]) -> bool:
    return ALIAS in settings.DATABASES and database is connections[ALIAS].connection


def give_up(error: DatabaseError) -> None:
    logger.warning("The replica failed, so searches read the primary for now: %s", error)
    _rest(REST_WHEN_DOWN_SECONDS)


def _rest(seconds: float) -> None:
    global _resting_until
    _resting_until = time.monotonic() + seconds
