from io import StringIO

import numpy as np
import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command

from memories.index.embedding import embedder, load, record
from memories.index.english import question_frame
from memories.index.recipes import MANY_LANGUAGES
from memories.index.transformer import fetch_model

TEXT = "Invoices are sent on the first working day of each month."


def test_converted_weights_give_the_vectors_of_the_published_onnx_build(settings):
    published = embedder().embed(TEXT)
    settings.KORIUM_EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
    settings.KORIUM_EMBEDDING_FILE = "model.safetensors"
    converted = embedder().embed(TEXT)
    assert converted @ published > 0.97
    assert not np.array_equal(converted, published)


def test_each_prefix_goes_before_its_own_kind_of_text(settings):
    as_text, as_query = embedder().embed(f"passage: {TEXT}"), embedder().embed(f"query: {TEXT}")
    settings.KORIUM_EMBEDDING_TEXT_PREFIX, settings.KORIUM_EMBEDDING_QUERY_PREFIX = "passage:", "query: "
    assert np.array_equal(embedder().embed(TEXT), as_text)
    # A query's tokens are summed by a matrix product, whose rounding depends on the processor.
    assert np.allclose(embedder().embed_query(TEXT), as_query, rtol=0, atol=1e-6)


@pytest.mark.parametrize(("setting", "value"), [("POOLING", "cls"), ("TEXT_PREFIX", "passage:")])
def test_a_setting_that_changes_stored_vectors_changes_the_recorded_model(db, settings, setting, value):
    model_id, vector = record(embedder()), embedder().embed(TEXT)
    setattr(settings, f"KORIUM_EMBEDDING_{setting}", value)
    assert record(embedder()) != model_id
    assert embedder().embed(TEXT) @ vector < 0.99


def test_the_same_weights_in_another_folder_or_with_another_query_prefix_are_the_same_model(db, settings, tmp_path):
    model = embedder()
    (tmp_path / "model").symlink_to(fetch_model(model.recipe.name, model.recipe.weights))
    settings.KORIUM_EMBEDDING_MODEL, settings.KORIUM_EMBEDDING_QUERY_PREFIX = str(tmp_path / "model"), "query:"
    assert embedder() is not model
    assert record(embedder()) == record(model)


def test_a_model_named_alone_is_loaded_from_the_weights_it_has_and_tells_if_it_is_multilingual(settings):
    assert not embedder().multilingual
    many = load(MANY_LANGUAGES)
    settings.KORIUM_EMBEDDING_MODEL = MANY_LANGUAGES.name
    assert embedder() is many
    assert many.multilingual


def test_missing_weights_are_named_with_the_setting_that_mends_it(settings, tmp_path):
    for name in ("tokenizer.json", "config.json"):
        (tmp_path / name).write_text("{}")
    settings.KORIUM_EMBEDDING_MODEL = str(tmp_path)
    with pytest.raises(SystemExit, match=r"has no file onnx/model_quantized\.onnx\. .* KORIUM_EMBEDDING_FILE"):
        call_command("prepare", stderr=StringIO())


def test_an_unknown_pooling_is_refused(settings):
    settings.KORIUM_EMBEDDING_POOLING = "max"
    with pytest.raises(ImproperlyConfigured, match="must be mean or cls"):
        embedder()


@pytest.mark.parametrize(
    ("query", "frame"),
    [("Which host did IT pick?", {"Which", "did"}), ("deploy before the review", set()), ("Who are you?", set())],
)
def test_only_a_question_with_other_words_has_a_frame(query, frame):
    assert {query[start:end] for start, end in question_frame(query)} == frame


def test_a_question_is_embedded_nearer_to_its_subject_without_its_frame():
    question, subject = "What did we do about the invoices?", embedder().embed("invoices")
    assert embedder().embed_query(question) @ subject > embedder().embed(question) @ subject


def test_width_does_not_change_meaning():
    usual = embedder().embed("API key")
    assert np.array_equal(embedder().embed("ＡＰＩ ｋｅｙ"), usual)
    assert np.array_equal(embedder().embed_query("ＡＰＩ ｋｅｙ"), embedder().embed_query("API key"))
