"""Storing many new memories at once, with COPY."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import connection
from django.db.models import Model

from memories.core.changes import Change
from memories.core.steps import Created
from memories.core.unsaved import Unsaved
from memories.index.connection import primary_connection
from memories.index.embedding import embedder_in
from memories.index.entries import Vectors, add_entries, embed_texts
from memories.index.graph import hold_graph
from memories.index.passages import Passage
from memories.models import Memory, Turn
from orgs.jobs import wake

IMPORTED = "memory.imported"


@dataclass(frozen=True, slots=True)
class Batch:
    unsaved: Sequence[Unsaved]
    passages: list[Passage]
    vectors: Vectors


def embed_batch(unsaved: Sequence[Unsaved]) -> Batch:
    """Cuts memories into passages and embeds them."""
    passages = [passage for item in unsaved for passage in item.passages()]
    model = embedder_in(unsaved[0].memory.workspace_id) if unsaved else None
    return Batch(unsaved, passages, embed_texts(model, (text for passage in passages for text in passage.texts)))


def insert_memories(change: Change, batch: Batch) -> None:
    """Stores and indexes the batch's memories as one step of a change. The caller has left out repeats."""
    if not batch.unsaved:
        return
    hold_graph(change.workspace.id)
    memories = [item.memory for item in batch.unsaved]
    copy_rows(Memory, memories)
    copy_rows(Turn, [turn for item in batch.unsaved for turn in item.turns])
    if waiting := add_entries(change.index, batch.passages, batch.vectors):
        Memory.objects.filter(id__in=waiting).update(indexed=False)
        wake(change.workspace.organization_id)
    change.steps.append(Created(memories=[str(memory.id) for memory in memories]))


def copy_rows(model: type[Model], rows: Sequence[Model]) -> None:
    """Inserts rows with COPY. `bulk_create` would spend a third as long on each as the model spends embedding it."""
    if not rows:
        return
    fields = [field for field in model._meta.concrete_fields if not field.auto_created]
    names = [field.attname for field in fields]
    statement = f"COPY {model._meta.db_table} ({', '.join(map(connection.ops.quote_name, names))}) FROM STDIN"
    with connection.wrap_database_errors, primary_connection().cursor() as cursor, cursor.copy(statement) as copy:
        for row in rows:
            values = map(vars(row).__getitem__, names)
            copy.write_row([json.dumps(value) if isinstance(value, dict) else value for value in values])
