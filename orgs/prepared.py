"""Prepared statements for the queries of every request, which the ORM takes longer to build than to run."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, TypeVar

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections, models

ModelT = TypeVar("ModelT", bound=models.Model)


def fetch_row(sql: str, parameters: Mapping[str, Any]) -> tuple[Any, ...] | None:
    """Runs a prepared query on the primary, never a replica, so that a revocation applies at once."""
    database = connections[DEFAULT_DB_ALIAS]
    database.close_if_health_check_failed()
    database.ensure_connection()
    wrap = database.make_debug_cursor if database.queries_logged else database.make_cursor
    # Django's own cursors bind on the client, and such statements are never prepared.
    server_bound: Any = psycopg.Cursor(database.connection)
    with database.wrap_database_errors, wrap(server_bound) as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchone()


def columns(model: type[models.Model], alias: str) -> str:
    return ", ".join(f'{alias}."{field.column}"' for field in model._meta.concrete_fields)


def instance(model: type[ModelT], values: Iterator[Any]) -> ModelT:
    """Builds a model from the next of `values`, which were selected with `columns`."""
    names = [field.attname for field in model._meta.concrete_fields]
    return model.from_db(DEFAULT_DB_ALIAS, names, list(islice(values, len(names))))
