import json
import math
import subprocess
import sys

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models

from memories.index import conversion
from memories.index.transformer import ModelUnavailableError, Transformer, fetch_model, is_at_hand

MANY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WEIGHTS = "model.safetensors"
TEXTS = [
    "Die Rechnungen werden am ersten Werktag verschickt.",
    "Счета отправляют в первый рабочий день.",
    "تُرسل الفواتير في أول يوم عمل من الشهر.",
    "发票在每月第一个工作日寄出。",
    "चालान हर महीने के पहले दिन भेजे जाते हैं।",
    "ส่งใบแจ้งหนี้ในวันทำการแรก 🧾 ꧅",
]


@pytest.fixture(scope="module")
def folder():
    return fetch_model(MANY, WEIGHTS)


@pytest.fixture(scope="module")
def model(folder):
    return Transformer(folder, WEIGHTS)


@pytest.fixture(scope="module")
def published_tokenizer(folder):
    return Tokenizer.from_file(str(folder / "tokenizer.json"))


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """The folder of a model without layers, with an empty cache to convert it into."""
    monkeypatch.setattr("huggingface_hub.cached_assets_path", lambda *_: tmp_path / "cache")
    (tmp_path / "cache").mkdir()
    random = np.random.default_rng(0)
    shapes = {f"{kind}_embeddings.weight": (8, 4) for kind in ("word", "token_type", "position")}
    shapes |= {"LayerNorm.weight": (4,), "LayerNorm.bias": (4,)}
    weights = {f"embeddings.{name}": random.random(shape, np.float32) for name, shape in shapes.items()}
    save_file(weights, tmp_path / WEIGHTS)
    config = {"model_type": "bert", "hidden_act": "gelu", "hidden_size": 4, "num_hidden_layers": 0}
    (tmp_path / "config.json").write_text(json.dumps(config | {"layer_norm_eps": 1e-12}))
    Tokenizer(models.WordLevel({"?": 0, "word": 1}, "?")).save(str(tmp_path / "tokenizer.json"))
    return tmp_path


def unquantized(folder, ids):
    """BERT's arithmetic on the published weights, in plain numpy."""
    with safe_open(folder / WEIGHTS, "np") as file:
        weights = file.get_tensor

        def dense(values, name):
            return values @ weights(f"{name}.weight").T + weights(f"{name}.bias")

        def normalized(values, name):
            standard = (values - values.mean(1, keepdims=True)) / values.std(1, keepdims=True)
            return standard * weights(f"{name}.LayerNorm.weight") + weights(f"{name}.LayerNorm.bias")

        words = file.get_slice("embeddings.word_embeddings.weight")
        hidden = np.concatenate([words[token : token + 1] for token in ids])
        hidden += weights("embeddings.position_embeddings.weight")[: len(ids)]
        hidden = normalized(hidden + weights("embeddings.token_type_embeddings.weight")[0], "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(12)):
            query, key, value = (
                dense(hidden, f"{layer}.attention.self.{part}").reshape(len(ids), 12, 32).swapaxes(0, 1)
                for part in ("query", "key", "value")
            )
            scores = query @ key.swapaxes(1, 2) / math.sqrt(32)
            shares = np.exp(scores - scores.max(2, keepdims=True))
            attended = (shares / shares.sum(2, keepdims=True) @ value).swapaxes(0, 1).reshape(len(ids), -1)
            hidden += dense(attended, f"{layer}.attention.output.dense")
            hidden = normalized(hidden, f"{layer}.attention.output")
            wide = dense(hidden, f"{layer}.intermediate.dense")
            wide *= (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
            hidden = normalized(hidden + dense(wide, f"{layer}.output.dense"), f"{layer}.output")
    return hidden


def cosine(one, other):
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


@pytest.mark.parametrize("text", TEXTS)
def test_each_script_gets_the_tokens_and_the_vector_of_the_published_model(folder, model, published_tokenizer, text):
    published = published_tokenizer.encode(text)
    tokens, spans = model.run(text)
    assert len(spans) == len(published.ids) == model.count_tokens(text) + 2
    # A word's opening mark, where it is a token by itself, covers no letter.
    ends = zip(spans, published.offsets, published.tokens, strict=True)
    assert all(ours[1] == theirs[1] for ours, theirs, token in ends if token != "▁")
    assert cosine(tokens.mean(0), unquantized(folder, published.ids).mean(0)) > 0.99


def test_a_text_longer_than_the_model_was_trained_on_is_read_in_equal_parts(model):
    first, second = " ".join(["Haus"] * 100), " ".join(["Auto"] * 100)
    tokens, spans = model.run(f"{first} {second}")
    assert np.array_equal(tokens, np.concatenate([model.run(first)[0], model.run(second)[0]]))
    assert spans[-2][1] == len(f"{first} {second}")


def test_an_empty_text_has_a_vector_and_an_endless_one_is_cut(model):
    assert len(model.run("")[0]) == 2
    assert len(model.run("Haus " * 10_000)[0]) < 270


def test_a_model_is_at_hand_once_it_is_converted(tiny):
    assert not is_at_hand(str(tiny), WEIGHTS)
    assert Transformer(tiny, WEIGHTS).run("word")[0].shape == (1, 4)
    assert is_at_hand(str(tiny), WEIGHTS)


def test_converters_that_start_at_once_after_a_killed_one_leave_one_whole_model(tiny):
    target = tiny / "cache" / "model"
    target.with_suffix(".draft").mkdir()
    (target.with_suffix(".draft") / "model.pieces").write_text("half of a file")
    command = [sys.executable, "-P", conversion.__file__, tiny / WEIGHTS, tiny, target]
    assert [child.wait() for child in [subprocess.Popen(command) for _ in range(2)]] == [0, 0]
    assert {path.name for path in target.iterdir()} == {"model.onnx", "words.int8"}
    assert not target.with_suffix(".draft").exists()


def test_weights_of_another_architecture_are_refused(tiny):
    (tiny / "config.json").write_text(json.dumps({"model_type": "mpnet", "hidden_act": "gelu"}))
    with pytest.raises(ModelUnavailableError, match="not a plain BERT model"):
        Transformer(tiny, WEIGHTS)
