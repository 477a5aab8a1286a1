"""Reading and storing thousands of rows by one parameter, where the ORM would prepare each value."""

from collections.abc import Iterable
from typing import TypeVar
from uuid import UUID

from django.db import connection, models
from django.db.models.expressions import RawSQL
from pydantic_core import to_json

ModelT = TypeVar("ModelT", bound=models.Model)


def any_of(ids: Iterable[UUID]) -> RawSQL:
    """Returns the value for an `__in` lookup."""
    return RawSQL("SELECT unnest(%s::uuid[])", [f"{{{','.join(each.hex for each in ids)}}}"])


def insert_or_update(model: type[ModelT], rows: Iterable[ModelT]) -> None:
    """Stores whole rows by their primary key. Every value must have a JSON form that PostgreSQL reads."""
    table, fields = model._meta.db_table, model._meta.concrete_fields
    changes = ", ".join(f'"{field.column}" = excluded."{field.column}"' for field in fields if not field.primary_key)
    values = [{field.column: getattr(row, field.attname) for field in fields} for row in rows]
    with connection.cursor() as cursor:
        cursor.execute(
            f"""INSERT INTO {table} SELECT * FROM jsonb_populate_recordset(NULL::{table}, %s::jsonb)
            ON CONFLICT ("{model._meta.pk.column}") DO UPDATE SET {changes}""",
            [to_json(values).decode()],
        )
