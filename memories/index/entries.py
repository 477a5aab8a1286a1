"""Keeping the index entries in step with the memories. Everything here runs under the workspace's lock."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from uuid import UUID

from django.db import connection
from django.db.models import F
from django.db.models.expressions import Combinable
from pgvector import HalfVector

from memories.index.connection import primary_connection, run, unpack_vector
from memories.index.embedding import Embedder, Vector, embedder
from memories.index.passages import Passage, passages_of
from memories.index.postings import add_postings, remove_postings
from memories.index.version import FORMAT, model_version, usable_models
from memories.models import IndexState, Memory, Turn
from memories.types import Status

# A save embeds this many texts itself, and leaves more to the worker.
INLINE_TEXTS = 32

Vectors = Mapping[str, Vector]

_COLUMNS = {
    "workspace_id": "int8",
    "number": "int4",
    "memory_id": "uuid",
    "turn": "int4",
    "start": "int4",
    "stop": "int4",
    "text": "text",
    "truncated": "bool",
    "heading": "text",
    "saved_at": "timestamptz",
    "series": "int8",
    "length": "int4",
    "tiebreak": "int8",
    "words_digest": "int8",
    "meaning_digest": "int8",
    "embedding": "bytea",
    "terms": "text[]",
}
_COPY = f"COPY memories_entry ({', '.join(_COLUMNS)}) FROM STDIN (FORMAT BINARY)"
_VECTORS = """
    SELECT meaning_digest, embedding FROM memories_entry JOIN memories_indexstate USING (workspace_id)
    WHERE memory_id = ANY(%s::uuid[]) AND embedding IS NOT NULL AND model = ANY(%s)
"""
_STORED = """
    SELECT memory_id, words_digest, meaning_digest, number, embedding IS NOT NULL
    FROM memories_entry WHERE memory_id = ANY(%s)
"""
_REMOVE = """
    DELETE FROM memories_entry WHERE workspace_id = %s AND number = ANY(%s::integer[])
    RETURNING number, terms, length, meaning_digest, embedding
"""


def lock_index(workspace_id: int) -> IndexState:
    """Takes the workspace's write lock. Writers that share posting rows would deadlock without it."""
    return IndexState.objects.select_for_update().get_or_create(workspace_id=workspace_id)[0]


def embed_if_short(passages: Iterable[Passage], known: Vectors | None = None) -> Vectors:
    known = known or {}
    missing = {text for passage in passages for text in passage.texts if text not in known}
    return {**known, **embedder().embed_all(missing)} if 0 < len(missing) <= INLINE_TEXTS else known


def vector_of(text: str, model: Embedder, known: Vectors) -> Vector:
    """Returns the text's vector by this model, which is run only if the vector is not known."""
    return known[text] if text in known else model.embed(text)


def entry_vector(entry: str = "") -> Combinable:
    """Selects an entry's vector by the model that serves it, or null. `entry` is a path such as "entries__"."""
    return F(f"{entry}embedding")


def stored_vectors(memory_ids: Sequence[UUID]) -> dict[int, bytes]:
    """Returns these memories' vectors by meaning digest, unless another model made them."""
    return dict(run(primary_connection(), _VECTORS, [list(memory_ids), list(usable_models())]))


def vectors_from(memory_ids: Sequence[UUID], passages: Iterable[Passage]) -> Vectors:
    """Returns the vectors that a note's new version can take over from these memories, for its unchanged pieces."""
    stored = stored_vectors(memory_ids)
    return {
        passage.texts[0]: unpack_vector(vector)
        for passage in passages
        if len(passage.blend) == 1 and (vector := stored.get(passage.meaning_digest))
    }


def wanted_passages(memories: Sequence[Memory]) -> list[Passage]:
    current = [memory for memory in memories if memory.status == Status.CURRENT]
    turns = defaultdict(list)
    if transcripts := [memory for memory in current if memory.turn_count]:
        for turn in Turn.objects.filter(memory__in=transcripts):
            turns[turn.memory_id].append(turn)
    return [passage for memory in current for passage in passages_of(memory, turns[memory.id])]


def sync_entries(state: IndexState, memories: Sequence[Memory], vectors: Vectors) -> None:
    """Replaces only the entries that differ from what the memories now need, and sets each memory's `indexed`."""
    wanted = {(p.memory.id, p.words_digest, p.meaning_digest): p for p in wanted_passages(memories)}
    outdated = []
    for *key, number, embedded in run(primary_connection(), _STORED, [[memory.id for memory in memories]]):
        if not (embedded and wanted.pop(tuple(key), None)):
            outdated.append(number)
    reusable = remove_entries(state, outdated)
    vectors = embed_if_short((p for p in wanted.values() if p.meaning_digest not in reusable), vectors)
    mark_indexed(memories, add_entries(state, list(wanted.values()), vectors, reusable))


def mark_indexed(memories: Sequence[Memory], waiting: set[UUID]) -> None:
    for memory in memories:
        if memory.indexed != (indexed := memory.id not in waiting):
            memory.indexed, memory.indexing_failed = indexed, False
            memory.save(update_fields=["indexed", "indexing_failed"])


def remove_entries(state: IndexState, numbers: list[int]) -> dict[int, bytes]:
    """Removes entries, and returns their vectors by meaning digest, for reuse by the entries that replace them."""
    if not numbers:
        return {}
    rows = run(primary_connection(), _REMOVE, [state.workspace_id, numbers])
    remove_postings(state.workspace_id, [(number, terms) for number, terms, *_ in rows])
    state.entry_count -= len(rows)
    state.total_length -= sum(length for _, _, length, *_ in rows)
    state.save(update_fields=["entry_count", "total_length"])
    return {digest: vector for *_, digest, vector in rows if vector and state.model in usable_models()}


def add_entries(
    state: IndexState, passages: Sequence[Passage], vectors: Vectors, reusable: Mapping[int, bytes] | None = None
) -> set[UUID]:
    """Adds an entry for each passage. Returns the memories that still lack a vector, and so are found by words only."""
    if not passages:
        return set()
    numbered = list(enumerate(passages, state.next_number))
    waiting = set()
    with connection.wrap_database_errors, primary_connection().cursor() as cursor, cursor.copy(_COPY) as copy:
        copy.set_types(list(_COLUMNS.values()))
        for number, passage in numbered:
            meaning_digest = passage.meaning_digest
            vector = reusable.get(meaning_digest) if reusable else None
            if vector is None and all(text in vectors for text in passage.texts):
                vector = HalfVector(passage.vector(vectors)).to_binary()
            if vector is None:
                waiting.add(passage.memory.id)
            place = (state.workspace_id, number, passage.memory.id, passage.turn, *passage.piece[:2])
            shown = (passage.text, passage.truncated, passage.heading, passage.saved_at, passage.series)
            digests = (passage.tiebreak, passage.words_digest, meaning_digest)
            copy.write_row((*place, *shown, passage.length, *digests, vector, list(passage.terms)))
    add_postings(state.workspace_id, numbered)
    if not state.entry_count:
        state.format, state.model = FORMAT, model_version()
    elif state.model not in usable_models():
        state.model = ""
    state.next_number += len(passages)
    state.entry_count += len(passages)
    state.total_length += sum(passage.length for passage in passages)
    state.save(update_fields=["format", "model", "next_number", "entry_count", "total_length"])
    return waiting
