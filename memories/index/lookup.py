"""One query against the indexes of one or more workspaces."""

from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from pgvector import HalfVector

from memories.index.connection import reading_connection, run
from memories.index.embedding import Vector, embedder, model_name
from memories.index.hit import Hit
from memories.index.meaning import nearest
from memories.index.words import ScoredIndex, best_by_words, score_words

# Room for a few pieces of the same note, which count once.
SPARE_ENTRIES = 3

_embedding_threads = ThreadPoolExecutor(thread_name_prefix="embed-query")

_HITS = """
    SELECT e.workspace_id, e.number, e.memory_id, e.turn, e.tiebreak, m.digest,
        coalesce(-(e.embedding <#> %(vector)b::halfvec), 0),
        substr(coalesce(t.text, m.text), e.start + 1, e.stop - e.start),
        e.start > 0 OR substr(coalesce(t.text, m.text), e.stop + 1, 1) <> '',
        t.speaker, m.type, m.given_importance, m.tags,
        (SELECT email FROM orgs_user WHERE id = m.author_id), m.source, m.saved_at,
        greatest(m.saved_at, m.current_since, m.labelled_at, coalesce(t.saved_again_at, m.saved_again_at)),
        m.given_durability, m.open, m.closed_at, m.confirmed_at, m.approved_at, m.conflict_at, m.pinned_trust,
        (SELECT true FROM memories_link WHERE source_id = m.id LIMIT 1) IS NOT NULL, m.title, m.key, m.scope
    FROM unnest({wanted}) AS wanted (key)
    CROSS JOIN LATERAL (SELECT * FROM memories_entry WHERE {entries} OFFSET 0) AS e
    CROSS JOIN LATERAL (SELECT * FROM memories_memory WHERE id = e.memory_id OFFSET 0) AS m
    LEFT JOIN LATERAL (
        SELECT * FROM memories_turn WHERE e.turn IS NOT NULL AND memory_id = m.id AND number = e.turn OFFSET 0
    ) AS t ON true
"""
# OFFSET 0 keeps each join a lookup by key, whatever the statistics say after a bulk load.
_BY_NUMBER = _HITS.format(wanted="%(keys)b::integer[]", entries="workspace_id = %(workspace)s AND number = wanted.key")
_BY_MEMORY = _HITS.format(wanted="%(keys)b::uuid[]", entries="memory_id = wanted.key")
_LINKS = "SELECT source_id, target_id FROM memories_link WHERE source_id = ANY(%b::uuid[])"


@dataclass(frozen=True, slots=True)
class Halves:
    """Each half's results, best first and each once, and every passage that was read on the way."""

    by_words: list[Hit]
    by_meaning: list[Hit]
    passages: list[Hit]


def start_embedding(query: str) -> Callable[[], Vector]:
    """The model runs without the interpreter's lock, so a search goes on meanwhile. Call the result to wait for it."""
    return _embedding_threads.submit(lambda: embedder().embed_query(query)).result


class Lookup:
    def __init__(
        self,
        workspace_ids: Sequence[int],
        query: str,
        *,
        types: Sequence[str] = (),
        tags: Sequence[str] = (),
        embedding: Callable[[], Vector] | None = None,
    ) -> None:
        self._embedding = embedding or start_embedding(query)
        self.query = query
        self._database = reading_connection()
        scored = score_words(self._database, workspace_ids, query, types, tags)
        self._indexes = {index.workspace_id: index for index in scored}

    @cached_property
    def _vector(self) -> HalfVector:
        return HalfVector(self._embedding())

    @property
    def words_only(self) -> bool:
        """Whether an index was built by another model, whose vectors say nothing about this query's."""
        return any(index.model != model_name() for index in self._indexes.values())

    def word_score(self, hit: Hit) -> float:
        return self._indexes[hit.workspace_id].word_score(hit.number)

    def halves(self, count: int) -> Halves:
        parts = [self._halves_of(index, count) for index in self._indexes.values()]
        if len(parts) == 1:
            return Halves(parts[0].by_words[:count], parts[0].by_meaning[:count], parts[0].passages)
        return Halves(
            _each_once((hit for part in parts for hit in part.by_words), self.word_score)[:count],
            _each_once((hit for part in parts for hit in part.by_meaning), _cosine)[:count],
            [hit for part in parts for hit in part.passages],
        )

    def links(self, hits: Iterable[Hit]) -> list[tuple[UUID, UUID]]:
        """Each link from these hits' memories, as (from, to)."""
        sources = list({hit.memory_id for hit in hits if hit.has_links})
        return run(self._database, _LINKS, [sources]) if sources else []

    def passages_of(self, memory_ids: Collection[UUID]) -> list[Hit]:
        """Every passage of those of the memories that are current and pass the filters."""
        hits = self._read(_BY_MEMORY, list(memory_ids)) if memory_ids else []
        return [hit for hit in hits if (index := self._indexes.get(hit.workspace_id)) and index.allows(hit.number)]

    def _halves_of(self, index: ScoredIndex, count: int) -> Halves:
        depth = count + SPARE_ENTRIES
        while True:
            words = set(best_by_words(self._database, index, depth))
            meaning = set() if self.words_only else set(nearest(self._database, index, self._vector, depth))
            passages = self._read(_BY_NUMBER, sorted(words | meaning), index.workspace_id)
            by_words = _each_once((hit for hit in passages if hit.number in words), self.word_score)
            by_meaning = _each_once(_meaning_half(passages, meaning), _cosine)
            if all(
                len(half) >= count or len(asked) < depth for half, asked in ((by_words, words), (by_meaning, meaning))
            ):
                return Halves(by_words, by_meaning, passages)
            depth *= 4

    def _read(self, statement: str, keys: list[int] | list[UUID], workspace_id: int | None = None) -> list[Hit]:
        parameters = {"keys": keys, "workspace": workspace_id, "vector": None if self.words_only else self._vector}
        return [Hit(*row) for row in run(self._database, statement, parameters)]


def _meaning_half(passages: Sequence[Hit], found: Collection[int]) -> list[Hit]:
    """A graph misses a few of the nearest, and the word half has often read them. Without a vector, none is near."""
    farthest = min((hit.cosine for hit in passages if hit.number in found), default=0.0)
    return [hit for hit in passages if hit.number in found or hit.cosine > max(farthest, 0.0)]


def _cosine(hit: Hit) -> float:
    return hit.cosine


def _each_once(hits: Iterable[Hit], score: Callable[[Hit], float]) -> list[Hit]:
    best: dict[tuple[UUID, int | None], Hit] = {}
    for hit in sorted(hits, key=lambda hit: (-score(hit), hit.digest, hit.text)):
        best.setdefault(hit.key, hit)
    return list(best.values())
