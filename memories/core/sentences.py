"""A note as sentences and words, for comparing it with another."""

import re

from memories.index.english import COMMON_WORDS, stem
from memories.index.folding import fold
from memories.sameness import wording_digest

# A lone line break may be a wrapped line, and "Do not\nforce push" does not hold the sentence "force push".
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)\s+|(?<=[。！？])|\n[ \t\r]*\n|\n(?=[-*•] )")
_WORD = re.compile(r"(?:(?<![\w-])[-+](?=\d))?\w+(?:[.,:/'-]\w+)*[+#]*|[%$€£¥<>=≠]|!=")


def sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_BREAK.split(text) if (sentence := part.strip())]


def sentence_digests(text: str) -> list[str]:
    return [wording_digest(sentence) for sentence in sentences(text)]


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text).lower())


def topic_words(text: str) -> list[str]:
    """Stems, without the common words."""
    return [stem(word.removesuffix("'s")) for word in words(text) if word not in COMMON_WORDS]


def holds(text: str, other: str) -> bool:
    """Whether the text has every sentence of the other, in the same order."""
    remaining = iter(sentence_digests(text))
    return all(sentence in remaining for sentence in sentence_digests(other))
