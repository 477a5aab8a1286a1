"""The local embedding models, and which of them serves an organization."""

import logging
import re
import threading
import time
import unicodedata
from collections.abc import Callable, Collection, Iterable
from contextlib import closing, suppress
from hashlib import file_digest

import numpy as np
from django.db import DatabaseError, connections
from django.db.models import Q
from django.utils.functional import cached_property
from numpy.typing import NDArray

from memories.index.english import question_frame, stem
from memories.index.folding import fold
from memories.index.recipes import Recipe, configured
from memories.index.transformer import ModelUnavailableError, Transformer, fetch_model, is_at_hand, on_every_core
from memories.models.index import EmbeddingModel, Language, ModelChoice
from memories.sameness import short_digest
from orgs.errors import Unavailable

Vector = NDArray[np.float32]

SPEAKER_WEIGHT = 0.4
# A model that did not load is left alone for this long, or every search would try it.
REST_SECONDS = 30
# Sentences with their translations, which tell whether a model reads other languages than English.
_TRANSLATIONS = {
    "The shop is closed on Sundays.": "Das Geschäft ist sonntags geschlossen.",
    "My neighbour bought a red bicycle.": "Mon voisin a acheté un vélo rouge.",
    "The children are playing in the garden.": "Dzieci bawią się w ogrodzie.",
    "We need more money for the journey.": "Necesitamos más dinero para el viaje.",
    "It rained all night.": "Всю ночь шёл дождь.",
    "The doctor will see you tomorrow.": "医生明天会见你。",
}

logger = logging.getLogger(__name__)


class Embedder:
    def __init__(self, recipe: Recipe) -> None:
        if recipe.pooling not in {"mean", "cls"}:
            raise ModelUnavailableError(f"KORIUM_EMBEDDING_POOLING must be mean or cls; it is {recipe.pooling!r}.")
        folder = fetch_model(recipe.name, recipe.weights)
        with (folder / recipe.weights).open("rb") as file:
            self.recipe = recipe._replace(revision=file_digest(file, "sha256").hexdigest()[:12])
        if recipe.revision not in {"", self.recipe.revision}:
            raise ModelUnavailableError(f"The weights of {recipe.name} have been replaced. Run reindex.")
        self.name = ":".join([recipe.name, recipe.weights, recipe.pooling, recipe.text_prefix]).removesuffix(":mean:")
        self._model = Transformer(folder, recipe.weights)
        if self._model.run("text")[0].ndim != 2:
            raise ModelUnavailableError(f"KORIUM_EMBEDDING_MODEL must give a vector per token; {recipe.name} does not.")

    def embed(self, text: str) -> Vector:
        lead_in = f"{self.recipe.text_prefix} " if self.recipe.text_prefix else ""
        return self._pooled(self._model.run(lead_in + _normal_width(text))[0])

    def embed_query(self, query: str) -> Vector:
        return self.read_query(query)(())

    def read_query(self, query: str) -> Callable[[Collection[str]], Vector]:
        """Runs the model on a query. Returns a function from the stems that name a speaker to the query's vector.

        The model reads every word, but "which", "did" and the like are left out of the mean. A speaker's name counts
        for less, or every greeting that holds it would be near.
        """
        prefix = self.recipe.query_prefix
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

    @cached_property
    def multilingual(self) -> bool:
        """Whether it puts a translation near its original. It is measured, so that it holds for any model."""
        originals = np.array([self.embed(text) for text in _TRANSLATIONS])
        cosines = originals @ np.array([self.embed(text) for text in _TRANSLATIONS.values()]).T
        unrelated = cosines[~np.eye(len(cosines), dtype=bool)].mean()
        return bool(np.median(cosines.diagonal()) > (unrelated + 1) / 2)

    def embed_all(self, texts: Iterable[str]) -> dict[str, Vector]:
        return on_every_core(self.embed, texts)

    def _pooled(self, tokens: NDArray[np.float32], weights: NDArray[np.float32] | None = None) -> Vector:
        if self.recipe.pooling == "cls":
            return unit_length(tokens[0])
        return unit_length(tokens.sum(axis=0) if weights is None else weights @ tokens)


def _normal_width(text: str) -> str:
    """A model's vocabulary has "API", but not "ＡＰＩ"."""
    return unicodedata.normalize("NFKC", text)


def unit_length(vector: Vector) -> Vector:
    return (vector / np.linalg.norm(vector)).astype(np.float32)


# By recipe without its revision. Each has a lock of its own, so that loading one model holds up no user of another.
_loaded: dict[Recipe, Embedder] = {}
_loading: dict[Recipe, threading.Lock] = {}
_resting_until: dict[Recipe, float] = {}
_by_id: dict[int, Embedder] = {}


def embedder() -> Embedder:
    """Returns the model that this process's settings call "English". An organization's may be another."""
    return load(configured(Language.ENGLISH))


def embedder_for(organization_id: int) -> Embedder:
    """Returns the model that serves the organization now."""
    if model := _serving(Q(organization=organization_id)):
        return model
    raise Unavailable("This server has not loaded the embedding model yet. Try again in a minute.")


def embedder_in(workspace_id: int) -> Embedder | None:
    """Returns the model that serves the workspace now, or None as `available` does."""
    return _serving(Q(organization__workspaces=workspace_id))


def embedder_of(model_id: int) -> Embedder | None:
    """Returns a recorded model, or None as `available` does. Once it is loaded, this costs no query."""
    if model_id not in _by_id and (model := available(Recipe.of(EmbeddingModel.objects.get(id=model_id)))):
        _by_id[model_id] = model
    return _by_id.get(model_id)


def preload(model_id: int) -> None:
    """Loads a model that is about to serve, without waiting for it."""
    if model_id not in _by_id:
        recipe = Recipe.of(EmbeddingModel.objects.get(id=model_id))
        if model := _if_loaded(recipe):
            _by_id[model_id] = model
        else:
            _load_in_background(recipe)


def preload_serving() -> None:
    """Begins to load every model that serves an organization. A web process starts even without its database."""

    def read_and_preload() -> None:
        with suppress(DatabaseError), closing(connections["default"]):
            for model_id in ModelChoice.objects.values_list("serving", flat=True).distinct():
                preload(model_id)

    threading.Thread(target=read_and_preload, name="load-models", daemon=True).start()


def available(recipe: Recipe) -> Embedder | None:
    """Returns the model, but never waits for a download: that goes on in the background, and this returns None."""
    if model := _if_loaded(recipe):
        return model
    if is_at_hand(recipe.name, recipe.weights):
        return _try_to_load(recipe)
    _load_in_background(recipe)
    return None


def load(recipe: Recipe) -> Embedder:
    """Returns the model, downloading and converting it if need be."""
    with _lock_of(recipe):
        if model := _if_loaded(recipe):
            return model
        try:
            model = _loaded[recipe._replace(revision="")] = Embedder(recipe)
        except ModelUnavailableError:
            raise
        except Exception as error:  # onnxruntime and the tokenizers raise errors of their own.
            raise ModelUnavailableError(f"Could not open the model {recipe.name} ({type(error).__name__}).") from error
        return model


def record(model: Embedder, *, renew: bool = False) -> int:
    """Returns the model's id. The same weights from another folder are the same model, and `renew` notes the move."""
    recipe = model.recipe
    same_weights = Q(revision=recipe.revision) | Q(revision="", name=recipe.name, weights=recipe.weights)
    known = EmbeddingModel.objects.filter(same_weights, pooling=recipe.pooling, text_prefix=recipe.text_prefix).first()
    model_id = known.id if known else short_digest(recipe.revision, recipe.pooling, recipe.text_prefix)
    store = EmbeddingModel.objects.update_or_create if renew else EmbeddingModel.objects.get_or_create
    store(id=model_id, defaults=recipe._asdict())
    return model_id


def choice_of(organization_id: int) -> ModelChoice:
    """Returns the organization's choice. One that has none yet begins with "English"."""
    if choice := ModelChoice.objects.filter(pk=organization_id).first():
        return choice
    english = dict.fromkeys(["serving_id", "wanted_id"], record(embedder()))
    return ModelChoice.objects.get_or_create(pk=organization_id, defaults=english)[0]


def _serving(organization: Q) -> Embedder | None:
    model_id = ModelChoice.objects.filter(organization).values_list("serving", flat=True).first()
    return embedder_of(model_id) if model_id else embedder()


def _lock_of(recipe: Recipe) -> threading.Lock:
    return _loading.setdefault(recipe._replace(revision=""), threading.Lock())


def _if_loaded(recipe: Recipe) -> Embedder | None:
    model = _loaded.get(recipe._replace(revision=""))
    return model if model and recipe.revision in {"", model.recipe.revision} else None


def _is_resting(recipe: Recipe) -> bool:
    return time.monotonic() < _resting_until.get(recipe, 0)


def _try_to_load(recipe: Recipe) -> Embedder | None:
    try:
        return None if _is_resting(recipe) else load(recipe)
    except ModelUnavailableError as error:
        logger.warning("An embedding model did not load: %s", error)
        _resting_until[recipe] = time.monotonic() + REST_SECONDS
        return None


def _load_in_background(recipe: Recipe) -> None:
    if not (_lock_of(recipe).locked() or _is_resting(recipe)):
        threading.Thread(target=_try_to_load, args=[recipe], name="load-model", daemon=True).start()
