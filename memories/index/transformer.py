"""Fetching a small language model and running it with onnxruntime."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import numpy as np
from django.core.exceptions import ImproperlyConfigured
from numpy.typing import NDArray

from memories.index.tokens import Window, tokenizer_of

# So that every installation gets the weights that were measured. Any other model is fetched at its latest revision.
PINNED_REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "ibm-granite/granite-embedding-107m-multilingual": "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
}
_CONVERTER = Path(__file__).with_name("conversion.py")
# Raise it whenever the converter writes something else, so that each model is converted again.
_CONVERTED_FORMAT = 3

Result = TypeVar("Result")


class ModelUnavailableError(ImproperlyConfigured):
    """A model could not be fetched or converted. The message names the cause, and is fit to show."""


class MissingModelFileError(ModelUnavailableError):
    """The model exists, but lacks a file."""


def fetch_model(name: str, weights: str) -> Path:
    """Returns the folder that holds a model. The hub is asked only for a file that is not cached."""
    files = _files(weights)
    if not Path(name).is_dir():
        fetched = {file: _fetch(name, file) for file in files}
        return fetched["tokenizer.json"].parent
    for file in files:
        if not Path(name, file).is_file():
            raise MissingModelFileError(f"The folder {name} has no file {file}.")
    return Path(name)


def is_at_hand(name: str, weights: str) -> bool:
    """Whether the model loads with no download and no conversion."""
    local = Path(name).is_dir()
    if not all(Path(name, file).is_file() if local else _cached(name, file) for file in _files(weights)):
        return False
    return not _needs_converting(weights) or _converted_folder(fetch_model(name, weights) / weights).exists()


def _files(weights: str) -> list[str]:
    return ["tokenizer.json", *(["config.json"] if _needs_converting(weights) else []), weights]


def _cached(name: str, file: str) -> Path | None:
    from huggingface_hub import errors, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(name, file, revision=PINNED_REVISIONS.get(name))
    except errors.HFValidationError:
        return None
    return Path(cached) if isinstance(cached, str) else None


def _fetch(name: str, file: str) -> Path:
    from huggingface_hub import errors, hf_hub_download

    try:
        return _cached(name, file) or Path(hf_hub_download(name, file, revision=PINNED_REVISIONS.get(name)))
    except errors.HFValidationError as error:
        raise ModelUnavailableError(f"{name} is neither a folder nor the name of a Hugging Face model.") from error
    except Exception as error:  # The hub's client raises its own errors, its HTTP library's and the disk's.
        raise _explained(name, file, error) from error


def _explained(name: str, file: str, error: Exception) -> ModelUnavailableError:
    from huggingface_hub import errors

    # The client reports a mirror's plain 404 as a lost connection, with the reply as its cause.
    cause = error.__cause__ or error if isinstance(error, errors.LocalEntryNotFoundError) else error
    if isinstance(cause, errors.HfHubHTTPError):
        status = cause.response.status_code
        if isinstance(cause, errors.RepositoryNotFoundError) or status in {401, 403}:
            return ModelUnavailableError(f"Hugging Face has no public model named {name}.")
        if status != 404:
            return ModelUnavailableError(f"Hugging Face answered with status {status} for the model {name}.")
        if file == "tokenizer.json" and not isinstance(cause, errors.EntryNotFoundError):
            return ModelUnavailableError(f"Hugging Face has no model named {name} with a {file}.")
        return MissingModelFileError(f"The model {name} has no file {file}.")
    if isinstance(error, OSError) and error.filename:
        return ModelUnavailableError(f"Could not store the model {name} at {error.filename}: {error.strerror}.")
    return ModelUnavailableError(
        f"Could not download the model {name} from Hugging Face ({type(cause).__name__}); check the network."
    )


class Transformer:
    def __init__(self, folder: Path, weights: str) -> None:
        # Imported here, so that commands which run no model start quickly.
        import onnxruntime

        graph = _converted(folder, weights) / "model.onnx" if _needs_converting(weights) else folder / weights
        self._tokenizer = tokenizer_of(folder, graph)
        options = onnxruntime.SessionOptions()
        # Requests and texts already run in parallel.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._inputs = [tensor.name for tensor in self._session.get_inputs()]

    def count_tokens(self, text: str) -> int:
        return self._tokenizer.count(text)

    def run(self, text: str, second_text: str | None = None) -> tuple[NDArray[np.float32], list[tuple[int, int]]]:
        """Returns the model's output, and each token's span in the text.

        One input a call: an int8 model's output varies with its batch, and equal texts must tie.
        """
        windows = self._tokenizer.windows(text, second_text)
        if len(windows) == 1:
            return self._read(windows[0]), windows[0].spans
        return np.concatenate([*map(self._read, windows)]), [span for window in windows for span in window.spans]

    def _read(self, window: Window) -> NDArray[np.float32]:
        ids, segments = np.array([[window.ids], [window.segments]], dtype=np.int64)
        tensors = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": segments}
        output: NDArray[np.float32] = self._session.run(None, {name: tensors[name] for name in self._inputs})[0][0]
        return output


def on_every_core(work: Callable[[str], Result], texts: Iterable[str]) -> dict[str, Result]:
    """Returns each distinct text's result, working on all cores."""
    distinct = list(dict.fromkeys(texts))
    if len(distinct) < 4:
        return {text: work(text) for text in distinct}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(distinct, pool.map(work, distinct), strict=True))


def _needs_converting(weights: str) -> bool:
    return weights.endswith(".safetensors")


def _converted_folder(weights: Path) -> Path:
    from huggingface_hub import cached_assets_path

    source = weights.resolve()
    version = sha256(f"{_CONVERTED_FORMAT} {source} {source.stat().st_mtime_ns}".encode()).hexdigest()
    return cached_assets_path("korium", "converted") / version


def _converted(folder: Path, weights: str) -> Path:
    target = _converted_folder(folder / weights)
    if not target.exists():
        command = [sys.executable, "-P", str(_CONVERTER), str(folder / weights), str(folder), str(target)]
        child = subprocess.run(command, capture_output=True, text=True, check=False)
        if child.returncode:
            stopped = f"The converter was ended by signal {-child.returncode}, perhaps for lack of memory."
            cause = stopped if child.returncode < 0 else child.stderr.strip().rpartition("\n")[2]
            raise ModelUnavailableError(f"Could not convert {folder / weights}. {cause}")
    return target
