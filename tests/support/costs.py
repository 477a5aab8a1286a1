"""What a piece of work asks of the database, counted where every statement passes."""

from dataclasses import dataclass, field

import psycopg
import pytest


@dataclass
class Cost:
    queries: int = 0
    bytes_read: int = 0
    statements: list[tuple[int, str]] = field(default_factory=list, repr=False)
    """Each with the bytes that it returned."""


@pytest.fixture
def cost_of(monkeypatch):
    """`cost_of(work)` runs it, and returns its result and its Cost."""
    execute = psycopg.Cursor.execute

    def measure(work):
        cost = Cost()

        def counted(cursor, statement, *arguments, **options):
            outcome = execute(cursor, statement, *arguments, **options)
            size = 0
            if rows := cursor.pgresult:
                size = sum(len(rows.get_value(r, c) or b"") for r in range(rows.ntuples) for c in range(rows.nfields))
            cost.queries += 1
            cost.bytes_read += size
            cost.statements.append((size, str(statement)))
            return outcome

        with monkeypatch.context() as patch:
            patch.setattr(psycopg.Cursor, "execute", counted)
            return work(), cost

    return measure
