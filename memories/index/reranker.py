"""The optional cross-encoder, which reads a query and a passage together."""

import functools
import threading
from collections.abc import Sequence

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from memories.index.transformer import Transformer, fetch_model, on_every_core

_loading = threading.Lock()


class Reranker:
    def __init__(self, name: str, weights: str) -> None:
        self._model = Transformer(fetch_model(name, weights), weights)
        if self._model.run("query", "passage")[0].shape != (1,):
            raise ImproperlyConfigured(f"KORIUM_RERANKER_MODEL must be a cross-encoder with one score; {name} is not.")

    def scores(self, query: str, texts: Sequence[str]) -> dict[str, float]:
        """Scores how well each text answers the query, on the model's own scale."""
        return on_every_core(lambda text: self._model.run(query, text)[0].item(), texts)


def reranker() -> Reranker | None:
    if not settings.KORIUM_RERANKER_MODEL:
        return None
    with _loading:
        return _load(settings.KORIUM_RERANKER_MODEL, settings.KORIUM_RERANKER_FILE)


_load = functools.lru_cache(maxsize=1)(Reranker)
