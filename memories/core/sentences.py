"""Splitting text into sentences and words. Everything outside the index uses this splitter."""

import re

from memories.index.english import COMMON_WORDS, stem
from memories.index.folding import fold
from memories.sameness import wording_digest

_ABBREVIATIONS = ("e.g.", "i.e.", "vs.", "cf.", "approx.", "Dr.", "Mr.", "Mrs.", "Ms.", "Prof.")
_NO_ABBREVIATION = "".join(rf"(?<!\b{re.escape(word)})" for word in _ABBREVIATIONS)
# A lone line break may be a wrapped line, and "Do not\nforce push" does not hold the sentence "force push".
_SENTENCE_BREAK = re.compile(rf"(?<=[.!?]){_NO_ABBREVIATION}\s+|(?<=[。！？])|\n[ \t\r]*\n|\n(?=(?:[-*•]|#{{1,6}}) )")
_WORD = re.compile(r"(?:(?<![\w-])[-+](?=\d))?\w+(?:[.,:/'-]\w+)*[+#]*|[%$€£¥<>=≠]|!=")


def sentences(text: str) -> list[str]:
    """Splits after closing punctuation, at blank lines, and before list items and headings."""
    return [sentence for part in _SENTENCE_BREAK.split(text) if (sentence := part.strip())]


def sentence_digests(text: str) -> list[str]:
    return [wording_digest(sentence) for sentence in sentences(text)]


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text).lower())


def topic_words(text: str) -> list[str]:
    """Returns the stems of the words that are not common."""
    return [stem(word.removesuffix("'s")) for word in words(text) if word not in COMMON_WORDS]


def holds(text: str, other: str) -> bool:
    """Whether the text has every sentence of the other, in the same order."""
    remaining = iter(sentence_digests(text))
    return all(sentence in remaining for sentence in sentence_digests(other))
