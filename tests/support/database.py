"""Emptying the database quickly after a test that commits."""

import pytest
from django.db import connection, transaction
from django.test import TransactionTestCase

# Filled by `migrate`, and changed by no test.
KEPT = {"auth_permission", "django_content_type", "django_migrations"}


def empty_tables(_test_case):
    """Django's own flush truncates every table and recreates the permissions, which takes half a second."""
    tables = sorted(set(connection.introspection.table_names()) - KEPT)
    with transaction.atomic(), connection.cursor() as cursor:
        # Locked first, so that a request still in flight cannot add a row whose parent is gone.
        cursor.execute(f"LOCK {', '.join(tables)} IN EXCLUSIVE MODE")
        cursor.execute("; ".join(f"DELETE FROM {table}" for table in tables))


@pytest.fixture(scope="session", autouse=True)
def quick_flush():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TransactionTestCase, "_fixture_teardown", empty_tables)
        yield
