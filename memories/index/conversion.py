"""A BERT model's published weights as an int8 ONNX graph, so that running it takes no PyTorch.

It is a program of its own, so that the memory which converting takes is given back when it ends.
"""

import base64
import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from filelock import FileLock
from numpy.typing import NDArray
from onnxruntime.quantization import quantize_dynamic
from safetensors import safe_open
from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

_RUNTIME = "com.microsoft"  # The domain of onnxruntime's fused operators.
_WORDS = "embeddings.word_embeddings.weight"
_TABLE = "words.int8"
_ROWS_AT_ONCE = 16_384


def convert(weights: Path, folder: Path, target: Path) -> None:
    """Makes the folder `target`, whole or not at all. Of several processes, one converts and the others wait."""
    draft = target.with_suffix(".draft")
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            _write(weights, folder, draft)
            draft.rename(target)


def _write(weights: Path, folder: Path, target: Path) -> None:
    """The graph takes one unpadded text. It gives a classifier's scores, or else a vector for each token."""
    config = json.loads((folder / "config.json").read_text())
    kind = (config.get("hidden_act"), config.get("position_embedding_type", "absolute"))
    if config.get("model_type") not in {"bert", "xlm-roberta"} or kind != ("gelu", "absolute"):
        sys.exit("It is not a plain BERT model. Choose one that is, or an ONNX file.")
    graph = _Graph(_Weights(weights), config)
    hidden = graph.embeddings(target / _TABLE)
    for layer in range(config["num_hidden_layers"]):
        hidden = graph.layer(hidden, f"encoder.layer.{layer}")
    classifies = "classifier.weight" in graph.weights.names
    quantize_dynamic(
        graph.model(graph.classifier(hidden) if classifies else hidden),
        target / "model.onnx",
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        reduce_range=True,  # Full-range products overflow on processors without VNNI.
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
    _link_table(target / "model.onnx")
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    if not classifies and (pieces := _sentencepiece(tokenizer)):
        (target / "model.pieces").write_bytes(pieces)
        (target / "model.json").write_text(json.dumps(tokenizer["truncation"] or {}))


def _link_table(path: Path) -> None:
    """onnxruntime maps a separate file into memory: only the rows in use are read, and processes share them."""
    model = onnx.load(path)
    shape = [dimension.dim_value for dimension in model.graph.input.pop().type.tensor_type.shape.dim]
    table = model.graph.initializer.add(
        name=_TABLE, data_type=onnx.TensorProto.INT8, dims=shape, data_location=onnx.TensorProto.EXTERNAL
    )
    table.external_data.add(key="location", value=_TABLE)
    path.write_bytes(model.SerializeToString())


def _sentencepiece(tokenizer: dict[str, Any]) -> bytes | None:
    """Returns a tokenizer of XLM-R's kind in SentencePiece's format, with the same ids. Returns None for any other."""
    normalizer = tokenizer["normalizer"] or {"type": None}
    steps = {step["type"]: step for step in normalizer.get("normalizers", [normalizer])}
    if tokenizer["model"].get("type") != "Unigram" or steps.keys() - {"Replace", "Strip"} != {"Precompiled"}:
        return None
    kinds, model = ModelProto.SentencePiece, ModelProto()
    special = {token["content"]: kinds.CONTROL for token in tokenizer["added_tokens"]} | {"<unk>": kinds.UNKNOWN}
    if not special.keys() >= {"<s>", "</s>"}:
        return None
    model.normalizer_spec.precompiled_charsmap = base64.b64decode(steps["Precompiled"]["precompiled_charsmap"])
    for piece, score in tokenizer["model"]["vocab"]:
        model.pieces.add(piece=piece, score=score, type=special.get(piece, kinds.NORMAL))
    return bytes(model.SerializeToString())


class _Weights:
    """The file is opened for each read, so that no more of it than one read stays in memory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with safe_open(path, "np") as file:
            self.names = {name.removeprefix("bert.").removeprefix("roberta."): name for name in file.keys()}  # noqa: SIM118
            self.vocabulary_size: int = file.get_slice(self.names[_WORDS]).get_shape()[0]

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return self.rows(name, slice(None))

    def rows(self, name: str, rows: slice) -> NDArray[np.float32]:
        with safe_open(self._path, "np") as file:
            return np.asarray(file.get_slice(self.names[name])[rows], dtype=np.float32)


class _Graph:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self, weights: _Weights, config: dict[str, Any]) -> None:
        self.weights = weights
        self._config = config
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def embeddings(self, table: Path) -> str:
        types, positions = (self.weights[f"embeddings.{kind}_embeddings.weight"] for kind in ("token_type", "position"))
        if self._config["model_type"] == "xlm-roberta":
            positions = positions[self._config["pad_token_id"] + 1 :]
        tokens = self._op("Add", self._words(table), self._op("Gather", types, "token_type_ids"))
        places = self._op("Slice", positions, np.array([0]), self._op("Shape", "input_ids", start=1))
        return self._normalized_sum(tokens, places, "embeddings")

    def _words(self, table: Path) -> str:
        """Writes each token's vector as int8 with a scale of its own. Until `_link_table`, the table is an input."""
        scales, size = [], self.weights.vocabulary_size
        with table.open("wb") as file:
            for start in range(0, size, _ROWS_AT_ONCE):
                rows = self.weights.rows(_WORDS, slice(start, min(start + _ROWS_AT_ONCE, size)))
                scales.append(np.abs(rows).max(axis=1, keepdims=True).clip(min=1e-12) / 127)
                file.write(np.rint(rows / scales[-1]).astype(np.int8).tobytes())
        rounded = self._op("Cast", self._op("Gather", _TABLE, "input_ids"), to=onnx.TensorProto.FLOAT)
        return self._op("Mul", rounded, self._op("Gather", np.concatenate(scales), "input_ids"))

    def layer(self, hidden: str, name: str) -> str:
        projections = [self._dense(hidden, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = self._config["num_attention_heads"]
        attended = self._op("MultiHeadAttention", *projections, domain=_RUNTIME, num_heads=heads)
        attended = self._dense(attended, f"{name}.attention.output.dense")
        hidden = self._normalized_sum(attended, hidden, f"{name}.attention.output")
        widened = self._op("Gelu", self._dense(hidden, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self._normalized_sum(self._dense(widened, f"{name}.output.dense"), hidden, f"{name}.output")

    def classifier(self, hidden: str) -> str:
        first_token = self._op("Gather", hidden, np.array(0), axis=1)
        return self._dense(self._op("Tanh", self._dense(first_token, "pooler.dense")), "classifier")

    def model(self, output: str) -> onnx.ModelProto:
        describe = onnx.helper.make_tensor_value_info
        inputs = [describe(name, onnx.TensorProto.INT64, [1, "n"]) for name in ("input_ids", "token_type_ids")]
        inputs.append(
            describe(_TABLE, onnx.TensorProto.INT8, [self.weights.vocabulary_size, self._config["hidden_size"]])
        )
        outputs = [describe(output, onnx.TensorProto.FLOAT, None)]
        graph = onnx.helper.make_graph(self._nodes, "bert", inputs, outputs, self._constants)
        opsets = [onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid(_RUNTIME, 1)]
        return onnx.helper.make_model(graph, opset_imports=opsets, ir_version=8)

    def _dense(self, value: str, name: str) -> str:
        product = self._op("MatMul", value, self.weights[f"{name}.weight"].T)
        return self._op("Add", product, self.weights[f"{name}.bias"])

    def _normalized_sum(self, one: str, other: str, name: str) -> str:
        scale, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        epsilon = self._config["layer_norm_eps"]
        return self._op("LayerNormalization", self._op("Add", one, other), scale, bias, epsilon=epsilon)

    def _op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        result = f"value{len(self._nodes)}"
        self._nodes.append(onnx.helper.make_node(kind, names, [result], name=result, **attributes))
        return result

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(onnx.numpy_helper.from_array(array, name))
        return name


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
