"""The connection that a search reads from, and binary statements on it."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import psycopg
from django.db import OperationalError, connection
from django.db.models import BinaryField, Func
from django.db.models.expressions import Combinable
from numpy.typing import NDArray
from pgvector import HalfVector

from memories.index import replica
from memories.index.embedding import Vector
from orgs.prepared import kept_cursor

Connection = psycopg.Connection[Any]
HalfFloats = NDArray[np.float16]

# Selects many rows of memories_embedding as two values, for `unpack_vectors`.
PACKED_VECTORS = "string_agg(int4send(number), ''), string_agg(halfvec_send(vector), '')"


def primary_connection() -> Connection:
    """Returns Django's own connection, so that its transaction covers these statements."""
    connection.ensure_connection()
    return connection.connection


def reading_connection() -> Connection:
    """Returns the connection that a search reads from: a replica that has caught up, or else the primary."""
    return replica.caught_up_replica() or primary_connection()


def run(database: Connection, statement: str, parameters: Sequence[Any] | dict[str, Any]) -> list[Any]:
    """Runs a statement with server-side binding and binary results. Django's cursor would send postings as hex."""
    try:
        return _run(database, statement, parameters)
    except OperationalError as error:
        if not replica.is_replica(database):
            raise
        # The primary has all that the replica had, so a search can switch between any two statements.
        replica.give_up(error)
        return _run(primary_connection(), statement, parameters)


def _run(database: Connection, statement: str, parameters: Sequence[Any] | dict[str, Any]) -> list[Any]:
    with connection.wrap_database_errors:
        cursor = kept_cursor(database, statement).execute(statement, parameters, binary=True)
        rows = cursor.fetchall() if cursor.rownumber is not None else []
    if cursor.pgresult:
        cursor.pgresult.clear()  # Or the cursor would hold megabytes until its next use.
    return rows


def integer_array(numbers: Iterable[int]) -> str:
    """Writes an `integer[]` as text. psycopg's own adapter inspects every item, and is several times slower."""
    return f"{{{','.join(map(str, numbers))}}}"


def packed_vector(field: str | Combinable) -> Func:
    """Selects a `halfvec` column in binary, for `unpack_vector`."""
    return Func(field, function="halfvec_send", output_field=BinaryField())


def unpack_vector(binary: bytes | memoryview) -> Vector:
    """Reads a `halfvec` that was fetched in binary."""
    return HalfVector.from_binary(binary).to_numpy().astype(np.float32)


def unpack_vectors(numbers: bytes | None, vectors: bytes | None) -> tuple[NDArray[np.int32], HalfFloats]:
    """Reads what PACKED_VECTORS selected: the entries' numbers, and a row for each."""
    if not (numbers and vectors):
        return np.empty(0, np.int32), np.empty((0, 0), np.float16)
    unpacked = np.frombuffer(numbers, ">i4").astype(np.int32)
    # Each vector begins with a header as long as two values.
    return unpacked, np.frombuffer(vectors, ">f2").reshape(len(unpacked), -1)[:, 2:].astype(np.float16)
