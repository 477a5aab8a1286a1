"""Storing many memories at once. What the workspace already holds is skipped, and never counts as saved again."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db import connection
from django.db.models import F, Model, QuerySet

from memories.core.steps import Created, dump_steps
from memories.core.unsaved import Unsaved
from memories.index.connection import primary_connection, run
from memories.index.embedding import embedder
from memories.index.entries import Vectors, add_entries
from memories.index.graph import hold_graph
from memories.index.passages import Passage
from memories.models import IndexState, Memory, Turn
from orgs import audit
from orgs.access import Actor
from orgs.models import Workspace

IMPORTED = "memory.imported"

# `+ 0` hides the workspace from the planner. While its statistics say that the workspace is small, it would
# otherwise read all of it for each batch, and an import would take quadratic time.
_HELD = """
    SELECT wanted.digest, coalesce(
        (SELECT id FROM memories_memory WHERE workspace_id + 0 = %(workspace)s AND digest = wanted.digest COLLATE "C"
         ORDER BY status <> 'current' LIMIT 1),
        (SELECT m.id FROM memories_turn t JOIN memories_memory m ON m.id = t.memory_id
         WHERE t.opening_digest = wanted.digest COLLATE "C" AND m.workspace_id + 0 = %(workspace)s LIMIT 1)
    ) FROM unnest(%(digests)b::text[]) AS wanted (digest)
"""


@dataclass(frozen=True, slots=True)
class Batch:
    unsaved: Sequence[Unsaved]
    passages: list[Passage]
    vectors: Vectors


def held_ids(workspace: Workspace, unsaved: Sequence[Unsaved]) -> dict[str, UUID]:
    """By digest, the memories of any status that already hold these texts."""
    digests = [item.memory.digest for item in unsaved]
    rows = run(primary_connection(), _HELD, {"workspace": workspace.id, "digests": digests})
    return {digest: memory_id for digest, memory_id in rows if memory_id}


def with_digests(workspace: Workspace, digests: Iterable[str]) -> QuerySet[Memory]:
    """Planned as `_HELD` is."""
    return Memory.objects.alias(place=F("workspace_id") + 0).filter(place=workspace.id, digest__in=list(digests))


def embed_batch(unsaved: Sequence[Unsaved]) -> Batch:
    """Touches no database, so it can run in a thread while the batch before it is stored."""
    passages = [passage for item in unsaved for passage in item.passages()]
    return Batch(unsaved, passages, embedder().embed_all(text for passage in passages for text in passage.texts))


def insert_memories(actor: Actor, workspace: Workspace, state: IndexState, batch: Batch) -> None:
    """Stores, indexes and audits all of the batch's memories. The caller holds the lock and has left out repeats."""
    if not batch.unsaved:
        return
    hold_graph(workspace.id)
    memories = [item.memory for item in batch.unsaved]
    _copy(Memory, memories)
    _copy(Turn, [turn for item in batch.unsaved for turn in item.turns])
    ids = {memory.id for memory in memories}
    add_entries(state, [passage for passage in batch.passages if passage.memory.id in ids], batch.vectors)
    details = {"steps": dump_steps([Created(memories=[str(memory.id) for memory in memories])])}
    audit.record(actor, IMPORTED, organization=workspace.organization, workspace=workspace, details=details)


def _copy(model: type[Model], rows: Sequence[Model]) -> None:
    """`bulk_create` would spend a third as long on each row as the model spends embedding it."""
    fields = [field for field in model._meta.concrete_fields if not field.auto_created]
    names = [field.attname for field in fields]
    statement = f"COPY {model._meta.db_table} ({', '.join(map(connection.ops.quote_name, names))}) FROM STDIN"
    with connection.wrap_database_errors, primary_connection().cursor() as cursor, cursor.copy(statement) as copy:
        for row in rows:
            values = map(vars(row).__getitem__, names)
            copy.write_row([json.dumps(value) if isinstance(value, dict) else value for value in values])
