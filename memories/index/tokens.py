"""Cutting a text into a model's tokens."""

import json
import math
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

MAX_TOKENS = 256


class Window(NamedTuple):
    """The tokens that a model reads at once."""

    ids: list[int]
    segments: list[int]
    """Which text of a pair each token is from."""
    spans: list[tuple[int, int]]


class PublishedTokenizer:
    def __init__(self, path: Path) -> None:
        # Imported here, so that commands which run no model start quickly.
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(path))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)

    def count(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def windows(self, text: str, second_text: str | None = None) -> list[Window]:
        tokens = self._tokenizer.encode(text, second_text)
        return [Window(tokens.ids, tokens.type_ids, tokens.offsets)]


class CompactTokenizer:
    """Holds a multilingual vocabulary in a fraction of the memory that the published tokenizer takes."""

    def __init__(self, path: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        self._pieces = SentencePieceProcessor(model_file=str(path))
        self._trained_length = json.loads(path.with_suffix(".json").read_text()).get("max_length", math.inf)

    def count(self, text: str) -> int:
        return len(self._pieces.encode(text))

    def windows(self, text: str, second_text: str | None = None) -> list[Window]:
        """Cuts a text longer than the model was trained on into equal parts, which it reads better than the whole.

        Two texts are joined: only a classifier tells them apart, and it keeps its published tokenizer.
        """
        found = self._pieces.encode(f"{text} {second_text}" if second_text else text, return_type="offset_mapping")
        count = min(len(found["ids"]), MAX_TOKENS)
        parts = max(1, math.ceil(count / (self._trained_length - 2)))
        windows = []
        for start, stop in pairwise(count * part // parts for part in range(parts + 1)):
            ids = [self._pieces.bos_id(), *found["ids"][start:stop], self._pieces.eos_id()]
            windows.append(Window(ids, [0] * len(ids), [(0, 0), *found["offsets"][start:stop], (0, 0)]))
        return windows


def tokenizer_of(folder: Path, graph: Path) -> PublishedTokenizer | CompactTokenizer:
    """The converter leaves a compact tokenizer beside its graph, where it can make one."""
    compact = graph.with_suffix(".pieces")
    return CompactTokenizer(compact) if compact.exists() else PublishedTokenizer(folder / "tokenizer.json")
