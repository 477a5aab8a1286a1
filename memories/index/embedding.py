"""The local embedding model."""

import functools
import re
import threading
import unicodedata
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from hashlib import file_digest
from pathlib import Path
from typing import NamedTuple

import numpy as np
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from numpy.typing import NDArray

from memories.index.english import question_frame, stem
from memories.index.folding import fold
from memories.index.transformer import Transformer, fetch_model, on_every_core

Vector = NDArray[np.float32]

SPEAKER_WEIGHT = 0.4
# Questions with their answers. Their cosines, matched and mismatched, give each model's own scale.
_CALIBRATION = {
    "When does the library close?": "The reading rooms are open until eight in the evening.",
    "why was the flight delayed": "Fog kept every plane on the ground for three hours.",
    "How do I get a new password?": "Use the reset link on the sign-in page to choose another one.",
    "Who waters the plants?": "The gardener looks after the flowers on Tuesdays.",
    "price of a concert ticket": "Seats for the orchestra's performance cost forty euros.",
    "What made the server crash?": "The machine ran out of memory and the process was killed.",
    "Which glue holds wood?": "Join the timber with a resin adhesive and clamp it overnight.",
    "treatment for a sprained ankle": "Rest the injured foot and keep ice on the swelling.",
}
# Sentences with their translations, which tell whether a model reads other languages than English.
_TRANSLATIONS = {
    "The shop is closed on Sundays.": "Das Geschäft ist sonntags geschlossen.",
    "My neighbour bought a red bicycle.": "Mon voisin a acheté un vélo rouge.",
    "The children are playing in the garden.": "Dzieci bawią się w ogrodzie.",
    "We need more money for the journey.": "Necesitamos más dinero para el viaje.",
    "It rained all night.": "Всю ночь шёл дождь.",
    "The doctor will see you tomorrow.": "医生明天会见你。",
}

_loading = threading.Lock()
_query_threads = ThreadPoolExecutor(thread_name_prefix="embed-query")


class _Recipe(NamedTuple):
    """The settings that determine a stored vector."""

    name: str
    weights: str
    pooling: str
    text_prefix: str

    @classmethod
    def configured(cls) -> "_Recipe":
        return cls(
            settings.KORIUM_EMBEDDING_MODEL,
            settings.KORIUM_EMBEDDING_FILE,
            settings.KORIUM_EMBEDDING_POOLING,
            settings.KORIUM_EMBEDDING_TEXT_PREFIX.strip(),
        )


def model_name() -> str:
    """Names the configured model, with its weights file, pooling and prefix."""
    return ":".join(_Recipe.configured()).removesuffix(":mean:")


def model_revision() -> str:
    """Returns a digest of the weights, which changes when a model is replaced under the same name."""
    return _digest_of_weights(settings.KORIUM_EMBEDDING_MODEL, settings.KORIUM_EMBEDDING_FILE)


@functools.lru_cache(maxsize=1)
def _digest_of_weights(name: str, weights: str) -> str:
    with (fetch_model(name, weights) / weights).open("rb") as file:
        return file_digest(file, "sha256").hexdigest()[:12]


def model_folder() -> Path:
    return fetch_model(settings.KORIUM_EMBEDDING_MODEL, settings.KORIUM_EMBEDDING_FILE)


class Embedder:
    def __init__(self, recipe: _Recipe) -> None:
        if recipe.pooling not in {"mean", "cls"}:
            raise ImproperlyConfigured(f"KORIUM_EMBEDDING_POOLING must be mean or cls; it is {recipe.pooling!r}.")
        self._recipe = recipe
        self.name = ":".join(recipe).removesuffix(":mean:")
        """Differs between models whose vectors cannot be compared."""
        self._model = Transformer(fetch_model(recipe.name, recipe.weights), recipe.weights)
        if self._model.run("text")[0].ndim != 2:
            raise ImproperlyConfigured(f"KORIUM_EMBEDDING_MODEL must give a vector per token; {recipe.name} does not.")

    def embed(self, text: str) -> Vector:
        lead_in = f"{self._recipe.text_prefix} " if self._recipe.text_prefix else ""
        return self._pooled(self._model.run(lead_in + _normal_width(text))[0])

    def embed_query(self, query: str) -> Vector:
        return self.read_query(query)(())

    def read_query(self, query: str) -> Callable[[Collection[str]], Vector]:
        """Runs the model on a query. Returns a function from the stems that name a speaker to the query's vector.

        The model reads every word, but "which", "did" and the like are left out of the mean. A speaker's name counts
        for less, or every greeting that holds it would be near.
        """
        prefix = settings.KORIUM_EMBEDDING_QUERY_PREFIX.strip()
        lead_in, query = f"{prefix} " if prefix else "", _normal_width(query)
        tokens, spans = self._model.run(lead_in + query)
        ends, frame = [end - len(lead_in) for _, end in spans], question_frame(query)

        def vector(speakers: Collection[str]) -> Vector:
            words = re.finditer(r"\w+", query) if speakers else ()
            weights = dict.fromkeys(frame, 0.0)
            weights |= {word.span(): SPEAKER_WEIGHT for word in words if stem(fold(word[0]).casefold()) in speakers}
            by_end = {at + 1: weight for span, weight in weights.items() for at in range(*span)}
            return self._pooled(tokens, np.array([by_end.get(end, 1.0) for end in ends], dtype=np.float32))

        return vector

    def knows(self, word: str) -> bool:
        """Whether the word is one token of the model's vocabulary, as only real and fairly common words are."""
        return self._model.count_tokens(word) == 1

    @functools.cached_property
    def multilingual(self) -> bool:
        """Whether it puts a translation near its original. It is measured, so that it holds for any model."""
        originals = np.array([self.embed(text) for text in _TRANSLATIONS])
        cosines = originals @ np.array([self.embed(text) for text in _TRANSLATIONS.values()]).T
        unrelated = cosines[~np.eye(len(cosines), dtype=bool)].mean()
        return bool(np.median(cosines.diagonal()) > (unrelated + 1) / 2)

    def closeness(self, cosine: float) -> float:
        """Rescales a cosine so that, for any model, unrelated texts are near 0 and a reworded answer is near 1."""
        unrelated, related = self._scale
        return (cosine - unrelated) / (related - unrelated)

    @functools.cached_property
    def _scale(self) -> tuple[float, float]:
        questions = np.array([self.embed_query(question) for question in _CALIBRATION])
        cosines = questions @ np.array([self.embed(answer) for answer in _CALIBRATION.values()]).T
        matched = np.eye(len(cosines), dtype=bool)
        return float(cosines[~matched].mean()), float(cosines[matched].mean())

    def embed_all(self, texts: Iterable[str]) -> dict[str, Vector]:
        return on_every_core(self.embed, texts)

    def _pooled(self, tokens: NDArray[np.float32], weights: NDArray[np.float32] | None = None) -> Vector:
        if self._recipe.pooling == "cls":
            return unit_length(tokens[0])
        return unit_length(tokens.sum(axis=0) if weights is None else weights @ tokens)


class QueryEmbedding:
    """Runs the model in another thread, so that the search goes on meanwhile."""

    def __init__(self, query: str) -> None:
        self._running = _query_threads.submit(lambda: embedder().read_query(query))

    def vector(self, speakers: Collection[str]) -> Vector:
        return self._running.result()(speakers)


def _normal_width(text: str) -> str:
    """A model's vocabulary has "API", but not "ＡＰＩ"."""
    return unicodedata.normalize("NFKC", text)


def unit_length(vector: Vector) -> Vector:
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def embedder() -> Embedder:
    with _loading:
        return _load(_Recipe.configured())


def embedder_for(organization_id: int) -> Embedder:
    """Returns the model that serves the organization now."""
    return embedder()


_load = functools.lru_cache(maxsize=1)(Embedder)
