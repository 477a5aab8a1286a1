"""Which model each choice of language stands for, by this process's settings."""

import functools
from typing import NamedTuple

from django.conf import settings

from memories.index.transformer import MissingModelFileError, fetch_model, is_at_hand
from memories.models.index import EmbeddingModel, Language

# The first is the default of KORIUM_EMBEDDING_FILE. A model that lacks it is searched for the others.
USUAL_WEIGHTS = ("onnx/model_quantized.onnx", "model.safetensors", "onnx/model.onnx", "model.onnx")


class Recipe(NamedTuple):
    """All that a process needs to load a model."""

    name: str
    weights: str
    pooling: str = "mean"
    text_prefix: str = ""
    query_prefix: str = ""
    revision: str = ""
    """A digest of the weights. Empty stands for whichever the file holds."""

    @classmethod
    def of(cls, row: EmbeddingModel) -> "Recipe":
        return cls(*(getattr(row, field) for field in cls._fields))


MANY_LANGUAGES = Recipe("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "model.safetensors")


def configured(language: str) -> Recipe:
    """Returns the language's recipe. For a model that is not at hand, this may download the weights."""
    if language == Language.MANY:
        return MANY_LANGUAGES._replace(name=settings.KORIUM_MULTILINGUAL_MODEL or MANY_LANGUAGES.name)
    return Recipe(
        settings.KORIUM_EMBEDDING_MODEL,
        _weights_of(settings.KORIUM_EMBEDDING_MODEL, settings.KORIUM_EMBEDDING_FILE),
        settings.KORIUM_EMBEDDING_POOLING,
        settings.KORIUM_EMBEDDING_TEXT_PREFIX.strip(),
        settings.KORIUM_EMBEDDING_QUERY_PREFIX.strip(),
    )


@functools.cache
def _weights_of(name: str, named: str) -> str:
    files = USUAL_WEIGHTS if named == USUAL_WEIGHTS[0] else (named,)
    errors = []
    # What is at hand comes first, so that a machine without a network never asks for the others.
    for weights in sorted(files, key=lambda weights: not is_at_hand(name, weights)):
        try:
            fetch_model(name, weights)
        except MissingModelFileError as error:
            errors.append(error)
        else:
            return weights
    raise MissingModelFileError(
        f"{errors[0]} A model needs a tokenizer.json, and the .onnx or .safetensors that KORIUM_EMBEDDING_FILE names."
    )
