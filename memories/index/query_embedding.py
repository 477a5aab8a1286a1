"""Embedding a query while the search goes on."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor

from memories.index.embedding import Embedder, Vector

_threads = ThreadPoolExecutor(thread_name_prefix="embed-query")
_last_used: dict[int, Embedder] = {}


class QueryEmbedding:
    """Starts, in another thread, the model that last served the workspace. Only its index says which serves it now."""

    def __init__(self, query: str, workspace_id: int) -> None:
        self._query, self._workspace_id = query, workspace_id
        self._guess = _last_used.get(workspace_id)
        self._running = _threads.submit(self._guess.read_query, query) if self._guess else None

    @property
    def is_running(self) -> bool:
        return self._running is not None and not self._running.done()

    def vector(self, model: Embedder, speakers: Collection[str]) -> Vector:
        if self._running and model is self._guess:
            return self._running.result()(speakers)
        _last_used[self._workspace_id] = model
        return model.read_query(self._query)(speakers)
