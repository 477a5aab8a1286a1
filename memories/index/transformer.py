"""Fetching a small language model and running it with onnxruntime."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

MAX_TOKENS = 256
# So that every installation gets the weights that were measured. Any other model is fetched at its latest revision.
PINNED_REVISIONS = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}

Result = TypeVar("Result")


def fetch_model(name: str, weights: str) -> Path:
    """Returns the folder that holds a model. The hub is asked only for a file that is not cached."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    revision = PINNED_REVISIONS.get(name)

    def fetch(file: str) -> Path:
        cached = try_to_load_from_cache(name, file, revision=revision)
        return Path(cached if isinstance(cached, str) else hf_hub_download(name, file, revision=revision))

    if _needs_converting(weights):
        fetch("config.json")
    fetch(weights)
    return fetch("tokenizer.json").parent


class Transformer:
    def __init__(self, folder: Path, weights: str) -> None:
        # Imported here, so that commands which run no model start quickly.
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        # Requests and texts already run in parallel.
        options.intra_op_num_threads = 1
        graph = _converted(folder, weights) if _needs_converting(weights) else folder / weights
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._inputs = [tensor.name for tensor in self._session.get_inputs()]

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def run(self, text: str, second_text: str | None = None) -> tuple[NDArray[np.float32], list[tuple[int, int]]]:
        """Returns the model's output, and each token's span in the text.

        One input a call: an int8 model's output varies with its batch, and equal texts must tie.
        """
        tokens = self._tokenizer.encode(text, second_text)
        ids, segments = np.array([[tokens.ids], [tokens.type_ids]], dtype=np.int64)
        tensors = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": segments}
        return self._session.run(None, {name: tensors[name] for name in self._inputs})[0][0], tokens.offsets


def on_every_core(work: Callable[[str], Result], texts: Iterable[str]) -> dict[str, Result]:
    """Returns each distinct text's result, working on all cores."""
    distinct = list(dict.fromkeys(texts))
    if len(distinct) < 4:
        return {text: work(text) for text in distinct}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(distinct, pool.map(work, distinct), strict=True))


def _needs_converting(weights: str) -> bool:
    return weights.endswith(".safetensors")


def _converted(folder: Path, weights: str) -> Path:
    from huggingface_hub import cached_assets_path

    source = (folder / weights).resolve()
    version = sha256(f"{source} {source.stat().st_mtime_ns}".encode()).hexdigest()
    target = cached_assets_path("korium", "converted") / f"{version}.onnx"
    if not target.exists():
        from memories.index.conversion import convert_bert

        convert_bert(source, folder / "config.json", target)
    return target
