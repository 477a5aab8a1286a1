"""Making the indexes agree with the rows. Everything here runs under the workspace's lock."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from uuid import UUID

from django.db import connection
from pgvector import HalfVector

from memories.index.connection import primary_connection, run
from memories.index.embedding import Vector, embedder, model_name
from memories.index.passages import Passage, passages_of
from memories.index.postings import add_postings, remove_postings
from memories.models import IndexState, Memory, Turn
from memories.types import Status

# A save embeds this many texts itself, and leaves more to the worker.
INLINE_TEXTS = 32

Vectors = Mapping[str, Vector]

_COPY = """
    COPY memories_entry (
        workspace_id, number, memory_id, turn, start, stop, length,
        tiebreak, words_digest, meaning_digest, embedding, terms
    ) FROM STDIN (FORMAT BINARY)
"""
_COPY_TYPES = ["int8", "int4", "uuid", "int4", "int4", "int4", "int4", "int8", "int8", "int8", "bytea", "text[]"]
_STORED = """
    SELECT memory_id, words_digest, meaning_digest, number, embedding IS NOT NULL
    FROM memories_entry WHERE memory_id = ANY(%s)
"""
_REMOVE = """
    DELETE FROM memories_entry WHERE workspace_id = %s AND number = ANY(%s::integer[])
    RETURNING number, terms, length, meaning_digest, embedding
"""


def lock_index(workspace_id: int) -> IndexState:
    """One lock for each workspace: writers that share posting rows would deadlock without it."""
    return IndexState.objects.select_for_update().get_or_create(workspace_id=workspace_id)[0]


def embed_if_short(passages: Iterable[Passage], known: Vectors | None = None) -> Vectors:
    known = known or {}
    missing = {text for passage in passages for text in passage.texts if text not in known}
    return {**known, **embedder().embed_all(missing)} if 0 < len(missing) <= INLINE_TEXTS else known


def wanted_passages(memories: Sequence[Memory]) -> list[Passage]:
    current = [memory for memory in memories if memory.status == Status.CURRENT]
    turns = defaultdict(list)
    if transcripts := [memory for memory in current if memory.turn_count]:
        for turn in Turn.objects.filter(memory__in=transcripts):
            turns[turn.memory_id].append(turn)
    return [passage for memory in current for passage in passages_of(memory, turns[memory.id])]


def sync_entries(state: IndexState, memories: Sequence[Memory], vectors: Vectors) -> None:
    """Change only the entries that differ from what the memories now need, and set their `indexed`."""
    wanted = {(p.memory.id, p.words_digest, p.meaning_digest): p for p in wanted_passages(memories)}
    outdated = []
    for *key, number, embedded in run(primary_connection(), _STORED, [[memory.id for memory in memories]]):
        if not (embedded and wanted.pop(tuple(key), None)):
            outdated.append(number)
    reusable = remove_entries(state, outdated)
    vectors = embed_if_short((p for p in wanted.values() if p.meaning_digest not in reusable), vectors)
    waiting = add_entries(state, list(wanted.values()), vectors, reusable)
    for memory in memories:
        if memory.indexed != (indexed := memory.id not in waiting):
            memory.indexed, memory.indexing_failed = indexed, False
            memory.save(update_fields=["indexed", "indexing_failed"])


def remove_entries(state: IndexState, numbers: list[int]) -> dict[int, bytes]:
    """Returns their vectors by meaning digest, for the entries that take their place."""
    if not numbers:
        return {}
    rows = run(primary_connection(), _REMOVE, [state.workspace_id, numbers])
    remove_postings(state.workspace_id, [(number, terms) for number, terms, *_ in rows])
    state.entry_count -= len(rows)
    state.total_length -= sum(length for _, _, length, *_ in rows)
    state.save(update_fields=["entry_count", "total_length"])
    return {digest: vector for *_, digest, vector in rows if vector}


def add_entries(
    state: IndexState, passages: Sequence[Passage], vectors: Vectors, reusable: Mapping[int, bytes] | None = None
) -> set[UUID]:
    """Returns the memories that are found by words only, for want of a vector."""
    if not passages:
        return set()
    numbered = list(enumerate(passages, state.next_number))
    waiting = set()
    with connection.wrap_database_errors, primary_connection().cursor() as cursor, cursor.copy(_COPY) as copy:
        copy.set_types(_COPY_TYPES)
        for number, passage in numbered:
            meaning_digest = passage.meaning_digest
            vector = reusable.get(meaning_digest) if reusable else None
            if vector is None and all(text in vectors for text in passage.texts):
                vector = HalfVector(passage.vector(vectors)).to_binary()
            if vector is None:
                waiting.add(passage.memory.id)
            place = (state.workspace_id, number, passage.memory.id, passage.turn, passage.start, passage.stop)
            digests = (passage.tiebreak, passage.words_digest, meaning_digest)
            copy.write_row((*place, passage.length, *digests, vector, list(passage.terms)))
    add_postings(state.workspace_id, numbered)
    state.model = model_name() if state.model == model_name() or not state.entry_count else ""
    state.next_number += len(passages)
    state.entry_count += len(passages)
    state.total_length += sum(passage.length for passage in passages)
    state.save(update_fields=["model", "next_number", "entry_count", "total_length"])
    return waiting
