"""Prepared statements for the queries of every request, which the ORM takes longer to build than to run."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, TypeVar

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections, models
from pgvector import HalfVector
from pgvector.psycopg.halfvec import HalfVectorBinaryDumper

MOST_CURSORS = 50

ModelT = TypeVar("ModelT", bound=models.Model)


def fetch_row(sql: str, parameters: Mapping[str, Any]) -> tuple[Any, ...] | None:
    """Runs a prepared query on the primary, never a replica, so that a revocation applies at once."""
    database = connections[DEFAULT_DB_ALIAS]
    database.close_if_health_check_failed()
    database.ensure_connection()
    kept: Any = kept_cursor(database.connection, sql)
    cursor = database.make_debug_cursor(kept) if database.queries_logged else kept
    with database.wrap_database_errors:
        cursor.execute(sql, parameters)
        return cursor.fetchone()


def kept_cursor(connection: psycopg.Connection[Any], sql: str) -> psycopg.Cursor[Any]:
    """Returns the connection's cursor for this statement, which has its converters set up already.

    Django's own cursors bind on the client, and such statements are never prepared.
    """
    cursors = vars(connection).setdefault("kept_cursors", {})
    if sql not in cursors:
        if len(cursors) >= MOST_CURSORS:
            cursors.clear()
        cursors[sql] = psycopg.Cursor(connection)
        # The dumper has no oid, so the server takes the type from the statement's cast.
        cursors[sql].adapters.register_dumper(HalfVector, HalfVectorBinaryDumper)
    return cursors[sql]


def columns(model: type[models.Model], alias: str) -> str:
    return ", ".join(f'{alias}."{field.column}"' for field in model._meta.concrete_fields)


def instance(model: type[ModelT], values: Iterator[Any]) -> ModelT:
    """Builds a model from the next of `values`, which were selected with `columns`."""
    names = [field.attname for field in model._meta.concrete_fields]
    return model.from_db(DEFAULT_DB_ALIAS, names, list(islice(values, len(names))))
