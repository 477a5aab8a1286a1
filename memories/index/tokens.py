"""Cutting a text into a model's tokens."""

from pathlib import Path
from typing import NamedTuple

MAX_TOKENS = 256


class Tokens(NamedTuple):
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

    def encode(self, text: str, second_text: str | None = None) -> Tokens:
        tokens = self._tokenizer.encode(text, second_text)
        return Tokens(tokens.ids, tokens.type_ids, tokens.offsets)


class CompactTokenizer:
    """Holds a multilingual vocabulary in a fraction of the memory that the published tokenizer takes."""

    def __init__(self, path: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        self._pieces = SentencePieceProcessor(model_file=str(path))

    def count(self, text: str) -> int:
        return len(self._pieces.encode(text))

    def encode(self, text: str, second_text: str | None = None) -> Tokens:
        """Only a classifier tells two texts apart, and it keeps its published tokenizer."""
        found = self._pieces.encode(f"{text} {second_text}" if second_text else text, return_type="offset_mapping")
        ids = [self._pieces.bos_id(), *found["ids"][: MAX_TOKENS - 2], self._pieces.eos_id()]
        return Tokens(ids, [0] * len(ids), [(0, 0), *found["offsets"][: MAX_TOKENS - 2], (0, 0)])


def tokenizer_of(folder: Path, graph: Path) -> PublishedTokenizer | CompactTokenizer:
    """The converter leaves a compact tokenizer beside its graph, where it can make one."""
    compact = graph.with_suffix(".pieces")
    return CompactTokenizer(compact) if compact.exists() else PublishedTokenizer(folder / "tokenizer.json")
