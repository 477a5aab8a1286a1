"""Looking for a word in the whole database."""

from django.db import connection


def tables_holding(word):
    holding = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names(cursor):
            cursor.execute(
                f'SELECT FROM "{table}" AS row WHERE row::text ILIKE %s OR row::text LIKE %s',
                [f"%{word}%", f"%{word.encode().hex()}%"],
            )
            holding |= {table} if cursor.rowcount else set()
    return holding
