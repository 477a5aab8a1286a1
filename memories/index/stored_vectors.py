"""The entries' vectors, one for each entry and model. The database deletes them with their entry."""

from collections.abc import Sequence
from uuid import UUID

from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet
from pgvector import HalfVector

from memories.index.connection import primary_connection, run
from memories.index.embedding import Vector
from memories.models.index import Embedding, Entry

_COPY = "COPY memories_embedding (workspace_id, number, model_id, vector) FROM STDIN (FORMAT BINARY)"
_OF_MEMORIES = """
    SELECT e.meaning_digest, v.vector FROM memories_entry AS e CROSS JOIN LATERAL (
        SELECT vector FROM memories_embedding
        WHERE workspace_id = e.workspace_id AND number = e.number AND model_id = %s OFFSET 0
    ) AS v WHERE e.memory_id = ANY(%s::uuid[])
"""


def packed(vector: Vector) -> bytes:
    return HalfVector(vector).to_binary()


def store_vectors(workspace_id: int, model_id: int, numbered: Sequence[tuple[int, bytes]]) -> None:
    if not numbered:
        return
    with connection.wrap_database_errors, primary_connection().cursor() as cursor, cursor.copy(_COPY) as copy:
        copy.set_types(["int8", "int4", "int8", "bytea"])
        for number, vector in numbered:
            copy.write_row((workspace_id, number, model_id, vector))


def vectors_of_memories(memory_ids: Sequence[UUID], model_id: int | None) -> dict[int, bytes]:
    """Returns these memories' vectors by meaning digest."""
    return dict(run(primary_connection(), _OF_MEMORIES, [model_id, list(memory_ids)]))


def entries_lacking(entries: QuerySet[Entry], model_id: int) -> QuerySet[Entry]:
    own = Embedding.objects.filter(index=OuterRef("workspace"), number=OuterRef("number"), model=model_id)
    return entries.filter(~Exists(own))
