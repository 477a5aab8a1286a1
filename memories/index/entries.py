"""Keeping the index entries in step with the memories. Everything here runs under the workspace's lock."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from uuid import UUID

from django.db import connection
from django.db.models import F, OuterRef, Subquery

from memories.index.connection import primary_connection, run, unpack_vector
from memories.index.embedding import Embedder, Vector, choice_of, embedder_of
from memories.index.languages import ENGLISH, language_of
from memories.index.passages import Passage, passages_of
from memories.index.postings import add_postings, remove_postings
from memories.index.stored_vectors import packed, store_vectors, vectors_of_memories
from memories.index.version import FORMAT
from memories.models import IndexState, Memory, Turn
from memories.models.index import Embedding
from memories.types import Status

# A save embeds this many texts itself, and leaves more to the worker.
INLINE_TEXTS = 32

# By model and text, since the model may change between embedding and taking the lock.
Vectors = Mapping[tuple[Embedder, str], Vector]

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
    "foreign": "bool",
    "terms": "text[]",
}
_COPY = f"COPY memories_entry ({', '.join(map(connection.ops.quote_name, _COLUMNS))}) FROM STDIN (FORMAT BINARY)"
_VECTOR = """
    SELECT vector FROM memories_embedding WHERE workspace_id = e.workspace_id AND number = e.number AND model_id = %s
"""
_STORED = f"""
    SELECT memory_id, words_digest, meaning_digest, number, ({_VECTOR}) IS NOT NULL
    FROM memories_entry AS e WHERE memory_id = ANY(%s)
"""
_REMOVE = f"""
    DELETE FROM memories_entry AS e WHERE workspace_id = %s AND number = ANY(%s::integer[])
    RETURNING number, terms, length, e.foreign, meaning_digest, ({_VECTOR})
"""
_SERVING = "SELECT serving_id FROM memories_modelchoice WHERE organization_id = %s FOR SHARE"


def lock_index(workspace_id: int) -> IndexState:
    """Takes the workspace's write lock. Writers that share posting rows would deadlock without it."""
    return IndexState.objects.select_for_update().get_or_create(workspace_id=workspace_id)[0]


def embed_texts(model: Embedder | None, texts: Iterable[str]) -> Vectors:
    """Without a model there are no vectors, and a worker adds them later."""
    return {(model, text): vector for text, vector in model.embed_all(texts).items()} if model else {}


def embed_if_short(model: Embedder | None, passages: Iterable[Passage], known: Vectors | None = None) -> Vectors:
    known = known or {}
    missing = {text for passage in passages for text in passage.texts if (model, text) not in known}
    return {**known, **embed_texts(model, missing)} if 0 < len(missing) <= INLINE_TEXTS else known


def vector_of(text: str, model: Embedder, known: Vectors) -> Vector:
    """Returns the text's vector by this model, which is run only if the vector is not known."""
    return known[model, text] if (model, text) in known else model.embed(text)


def entry_vector(entry: str = "") -> Subquery:
    """Selects an entry's vector by the model that serves it, or null. `entry` is a path such as "entries__"."""
    own = Embedding.objects.filter(index=OuterRef(f"{entry}workspace"), number=OuterRef(f"{entry}number"))
    return Subquery(own.filter(model=F("index__model")).values("vector"))


def vectors_from(memory: Memory, passages: Iterable[Passage]) -> Vectors:
    """Returns the vectors that a note's new version can take over from it, for its unchanged pieces."""
    model_id = IndexState.objects.filter(pk=memory.workspace_id).values_list("model", flat=True).first()
    if not (model_id and (model := embedder_of(model_id))):
        return {}
    stored = vectors_of_memories([memory.id], model_id)
    return {
        (model, passage.texts[0]): unpack_vector(vector)
        for passage in passages
        if len(passage.blend) == 1 and (vector := stored.get(passage.meaning_digest))
    }


def model_id_of(state: IndexState) -> int:
    """Returns the id of the index's model. A new index takes its organization's, and holds off a switch of it."""
    if state.model_id is None:
        organization_id = choice_of(state.workspace.organization_id).pk
        [(state.model_id,)] = run(primary_connection(), _SERVING, [organization_id])
        state.save(update_fields=["model"])
    return state.model_id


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
    stored = run(primary_connection(), _STORED, [state.model_id, [memory.id for memory in memories]])
    for *key, number, embedded in stored:
        if not (embedded and wanted.pop(tuple(key), None)):
            outdated.append(number)
    reusable = remove_entries(state, outdated)
    if new := [passage for passage in wanted.values() if passage.meaning_digest not in reusable]:
        vectors = embed_if_short(embedder_of(model_id_of(state)), new, vectors)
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
    rows = run(primary_connection(), _REMOVE, [state.workspace_id, numbers, state.model_id])
    remove_postings(state.workspace_id, [(number, terms) for number, terms, *_ in rows])
    state.entry_count -= len(rows)
    state.total_length -= sum(length for _, _, length, *_ in rows)
    state.foreign_count -= sum(foreign for _, _, _, foreign, *_ in rows)
    state.save(update_fields=["entry_count", "total_length", "foreign_count"])
    return {digest: vector for *_, digest, vector in rows if vector}


def add_entries(
    state: IndexState, passages: Sequence[Passage], vectors: Vectors, reusable: Mapping[int, bytes] | None = None
) -> set[UUID]:
    """Adds an entry for each passage. Returns the memories that still lack a vector, and so are found by words only."""
    if not passages:
        return set()
    numbered = list(enumerate(passages, state.next_number))
    model_id = model_id_of(state)
    model = embedder_of(model_id) if vectors else None
    by_text = {text: vector for (maker, text), vector in vectors.items() if maker is model}
    embedded, waiting = [], set()
    with connection.wrap_database_errors, primary_connection().cursor() as cursor, cursor.copy(_COPY) as copy:
        copy.set_types(list(_COLUMNS.values()))
        for number, passage in numbered:
            meaning_digest = passage.meaning_digest
            if reusable and meaning_digest in reusable:
                embedded.append((number, reusable[meaning_digest]))
            elif all(text in by_text for text in passage.texts):
                embedded.append((number, packed(passage.vector(by_text))))
            else:
                waiting.add(passage.memory.id)
            foreign = language_of(passage.text) not in {None, ENGLISH}
            state.foreign_count += foreign
            place = (state.workspace_id, number, passage.memory.id, passage.turn, *passage.piece[:2])
            shown = (passage.text, passage.truncated, passage.heading, passage.saved_at, passage.series)
            digests = (passage.tiebreak, passage.words_digest, meaning_digest)
            copy.write_row((*place, *shown, passage.length, *digests, foreign, list(passage.terms)))
    store_vectors(state.workspace_id, model_id, embedded)
    add_postings(state.workspace_id, numbered)
    if not state.entry_count:
        state.format = FORMAT
    state.next_number += len(passages)
    state.entry_count += len(passages)
    state.total_length += sum(passage.length for passage in passages)
    state.save(update_fields=["format", "next_number", "entry_count", "total_length", "foreign_count"])
    return waiting
