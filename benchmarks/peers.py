"""mem0, LanceDB and Hindsight behind one interface: loaded with texts, and searched by text.

Each is called as its own documentation shows, with its defaults, and embeds the query with Korium's embedder.
"""

import asyncio
import hashlib
import os
import uuid
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np
import psycopg
from numpy.typing import NDArray
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.json import Jsonb

Vectors = NDArray[np.float32]
Embed = Callable[[str], Vectors]
Rerank = Callable[[str, Sequence[str]], dict[str, float]]


class Mem0:
    """mem0 on pgvector with its HNSW index, without a language model or its optional spaCy."""

    name = "mem0"
    _USER = "benchmark"

    def __init__(
        self, texts: Sequence[str], vectors: Vectors, embed: Embed, *, folder: Path, database_url: str
    ) -> None:
        # Both are read when mem0 is first imported.
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(folder))
        from mem0 import Memory

        self._table = f"mem0_{uuid.uuid4().hex}"
        self._database_url = database_url
        store = {
            "connection_string": database_url,
            "collection_name": self._table,
            "embedding_model_dims": vectors.shape[1],
        }
        never_called = {"provider": "openai", "config": {"api_key": "unused"}}
        self._memory = Memory.from_config(
            {
                "vector_store": {"provider": "pgvector", "config": store},
                "llm": never_called,
                "embedder": never_called,
                "history_db_path": str(folder / f"{self._table}.db"),
            }
        )
        self._memory.llm = None
        self._memory.embedding_model = _Mem0Embedder(embed)
        self._load(texts, vectors)

    def search(self, query: str, limit: int = 10) -> list[int]:
        """Positions in the loaded texts, best first."""
        found = self._memory.search(query, top_k=limit, filters={"user_id": self._USER})
        return [uuid.UUID(result["id"]).int for result in found["results"]]

    def close(self) -> None:
        self._memory.vector_store.delete_col()
        self._memory.vector_store.connection_pool.close()
        self._memory.close()

    def _load(self, texts: Sequence[str], vectors: Vectors) -> None:
        """Write the rows that `add(infer=False)` writes, then let mem0 index them: far quicker than one by one."""
        from mem0.utils.lemmatization import lemmatize_for_bm25

        table, now = sql.Identifier(self._table), datetime.now(UTC).isoformat()
        create = sql.SQL("CREATE TABLE {} (id uuid PRIMARY KEY, vector vector({}), payload jsonb)")
        with psycopg.connect(self._database_url, autocommit=True) as database:
            database.execute("CREATE EXTENSION IF NOT EXISTS vector")
            database.execute(create.format(table, vectors.shape[1]))
            with database.cursor().copy(sql.SQL("COPY {} FROM STDIN").format(table)) as copy:
                for position, (text, vector) in enumerate(zip(texts, vectors, strict=True)):
                    payload = {
                        "data": text,
                        "text_lemmatized": lemmatize_for_bm25(text),
                        "hash": hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(),
                        "user_id": self._USER,
                        "role": "user",
                        "created_at": now,
                        "updated_at": now,
                    }
                    copy.write_row((uuid.UUID(int=position), str(vector.tolist()), Jsonb(payload)))
            store = self._memory.vector_store
            with store.connection_pool.connection() as builder:
                # The pool's only connection so far. A graph that fits in memory builds much sooner.
                builder.execute("SET maintenance_work_mem = '1GB'")
            store.create_col()
            database.execute(sql.SQL("VACUUM ANALYZE {}").format(table))


class _Mem0Embedder:
    def __init__(self, embed: Embed) -> None:
        self._embed = embed

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return self._embed(text).tolist()


class LanceHybrid:
    """LanceDB's hybrid search: its full-text index and its vector search, fused by reciprocal rank."""

    name = "LanceDB hybrid"
    EXACT_SCAN_LIMIT = 15_000

    def __init__(self, texts: Sequence[str], vectors: Vectors, embed: Embed, *, folder: Path) -> None:
        os.environ["LANCEDB_LOG"] = "error"  # Or each search that selects columns logs a deprecation.
        import lancedb
        import pyarrow
        from lancedb.index import FTS, HnswSq

        self._embed = embed
        self._database = lancedb.connect(folder)
        columns = {
            "position": np.arange(len(texts)),
            "text": texts,
            "vector": pyarrow.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1]),
        }
        self._table = self._database.create_table(f"lance_{uuid.uuid4().hex}", pyarrow.table(columns))
        self._table.create_index("text", config=FTS())
        if len(texts) > self.EXACT_SCAN_LIMIT:
            self._table.create_index("vector", config=HnswSq(distance_type="cosine"))

    def search(self, query: str, limit: int = 10) -> list[int]:
        """Positions in the loaded texts, best first."""
        search = self._table.search(query_type="hybrid").vector(self._embed(query)).text(query)
        found = search.distance_type("cosine").select(["position", "text"]).limit(limit).to_arrow()
        return found["position"].to_pylist()

    def close(self) -> None:
        self._database.drop_table(self._table.name)


class Turn(NamedTuple):
    speaker: str
    text: str
    said_at: datetime


class Hindsight:
    """Hindsight's engine with no language model, in which mode it stores each item as it is.

    It searches by meaning, words, links and dates, and reranks 300 candidates, as its REST route does by default.
    """

    name = "Hindsight"

    def __init__(self, embed: Embed, rerank: Rerank, *, database_url: str) -> None:
        # Its tables go in a database of their own, on the same server.
        self._server, self._database = database_url, f"hindsight_{uuid.uuid4().hex}"
        self._on_server("CREATE DATABASE {}")
        os.environ.update(
            HINDSIGHT_API_DATABASE_URL=_url_of(self._database, database_url),
            HINDSIGHT_API_LLM_PROVIDER="none",
            # Its default is 100, which is all that PostgreSQL allows.
            HINDSIGHT_API_DB_POOL_MAX_SIZE="10",
            # Or importing LiteLLM downloads a price list.
            LITELLM_LOCAL_MODEL_COST_MAP="True",
        )
        from hindsight_api import MemoryEngine, RequestContext
        from hindsight_api.engine.task_backend import SyncTaskBackend

        self._loop, self._context, self._bank = asyncio.Runner(), RequestContext(), ""
        self._engine = MemoryEngine(**_hindsight_models(embed, rerank), task_backend=SyncTaskBackend())
        self._loop.run(self._engine.initialize())

    def load(self, turns: Sequence[Turn]) -> None:
        """Puts the turns in a new bank, which later searches read."""
        self._bank = uuid.uuid4().hex
        items = [
            {
                "content": f"{turn.speaker}: {turn.text}",
                "event_date": turn.said_at,
                # With no language model to extract them, only these two show its reranker a date and its graph a name.
                "context": f"Said on {turn.said_at:%B} {turn.said_at.day}, {turn.said_at.year}",
                "entities": [{"text": turn.speaker, "type": "PERSON"}],
                "document_id": str(position),
            }
            for position, turn in enumerate(turns)
        ]
        self._loop.run(self._engine.retain_batch_async(self._bank, items, request_context=self._context))

    def search(self, query: str, limit: int = 10) -> list[int]:
        """Positions in the loaded turns, best first."""
        from hindsight_api.engine.memory_engine import Budget

        recalling = self._engine.recall_async(self._bank, query, budget=Budget.MID, request_context=self._context)
        return [int(fact.document_id) for fact in self._loop.run(recalling).results[:limit]]

    def close(self) -> None:
        self._loop.run(self._engine.close())
        self._loop.close()
        self._on_server("DROP DATABASE {} WITH (FORCE)")

    def _on_server(self, statement: str) -> None:
        with psycopg.connect(self._server, autocommit=True) as server:
            server.execute(sql.SQL(statement).format(sql.Identifier(self._database)))


def _url_of(database: str, server_url: str) -> str:
    """SQLAlchemy takes a socket's folder only as a parameter."""
    parameters = {name: value for name, value in conninfo_to_dict(server_url).items() if name != "dbname"}
    return f"postgresql:///{database}?{urlencode(parameters)}"


def _hindsight_models(embed: Embed, rerank: Rerank) -> dict[str, Any]:
    """Both run as Korium runs them, as int8 on every core. Hindsight's own PyTorch reranker is slower."""
    from hindsight_api import CrossEncoderModel, Embeddings

    class GivenEmbeddings(Embeddings):
        provider_name = "korium"
        dimension = len(embed("text"))

        async def initialize(self) -> None:
            pass

        async def encode(self, texts: list[str]) -> list[list[float]]:
            return [embed(text).tolist() for text in texts]

    class GivenCrossEncoder(CrossEncoderModel):
        provider_name = "korium"

        async def initialize(self) -> None:
            pass

        async def predict(self, pairs: list[tuple[str, str]]) -> list[float]:
            scores = rerank(pairs[0][0], [text for _, text in pairs])
            return [scores[text] for _, text in pairs]

    return {"embeddings": GivenEmbeddings(), "cross_encoder": GivenCrossEncoder()}
