"""Digests that say when two texts are the same. Each is salted with the scope, so no two scopes share one."""

import re
import unicodedata
from collections.abc import Iterable
from hashlib import blake2b

ARTICLES = frozenset({"a", "an", "the"})
# Not a question mark, which takes the statement back, nor the dots of "cd ..", "src/." or "main..".
_CLOSING_PUNCTUATION = re.compile(r"(?<=[^.!/\\$*=\s])(?:\.|\.\.\.|!{1,3}|[。！…])$")


def note_digest(text: str, scope: str = "") -> str:
    """Digests a note. Unicode composition and white space make no difference, but a line's indentation does."""
    return _scoped(scope, " ".join(_indented_words(text)))


def wording_digest(text: str, scope: str = "") -> str:
    """Digests a note as `note_digest` does, also ignoring a first capital and closing punctuation."""
    return _scoped(scope, " ".join(_plain_ends(_indented_words(text))))


def loose_digest(text: str) -> str:
    """Digests a text as `wording_digest` does, also ignoring articles and indentation.

    The first release made its tombstones from this digest, so it must never change.
    """
    *words, last = _plain_ends(_words(text))
    # Nothing follows a last "a", so it is a name, as in "zone a".
    return _digest(" ".join([*(word for word in words if word not in ARTICLES), last]))


def opening_digests(turns: Iterable[tuple[str, str]], scope: str = "") -> list[str]:
    """Returns, for each (speaker, text) of a transcript, a digest of the transcript up to there."""
    digests = [scope and _digest(scope)]
    for speaker, text in turns:
        digests.append(_digest(digests[-1], " ".join(_words(speaker)), " ".join(_words(text))))
    return digests[1:]


def short_digest(*parts: str) -> int:
    """Returns a digest that fits a bigint."""
    return int(_digest(*parts)[:15], 16)


def _digest(*parts: str) -> str:
    # No stored text holds a NUL, so the parts cannot run together.
    return blake2b("\x00".join(parts).encode(), digest_size=16).hexdigest()


def _scoped(scope: str, text: str) -> str:
    return _digest(scope, text) if scope else _digest(text)


def _words(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).split()


def _indented_words(text: str) -> list[str]:
    """Splits a text into words. The first word of an indented line keeps its indentation, except on the first line."""
    words = []
    for line in unicodedata.normalize("NFC", text).strip().splitlines():
        if on_line := line.split():
            on_line[0] = line[: len(line) - len(line.lstrip())] + on_line[0]
            words += on_line
    return words


def _plain_ends(words: list[str]) -> list[str]:
    words[-1] = _CLOSING_PUNCTUATION.sub("", words[-1])
    # In "MB" or "-V" a capital is part of the word.
    if words[0][1:] == words[0][1:].lower():
        words[0] = words[0].lower()
    return words
