"""Two texts side by side, with the words that differ marked."""

import re
from difflib import SequenceMatcher
from itertools import zip_longest

from django.utils.html import format_html, format_html_join

WORDS_SHOWN = 300
WORDS_BEFORE = 30
_BLOCK_CHARACTERS = 25_000
_WORD_OR_SIGN = re.compile(r"\s*(?:\w{1,80}|\S)")


def marked_pair(old: str, new: str) -> tuple[str, str]:
    """Returns both texts as HTML. Long texts are shown from just before their first difference."""
    before, after = (_WORD_OR_SIGN.findall(text) for text in _around_first_difference(old.strip(), new.strip()))
    differing = (place for place, (one, other) in enumerate(zip_longest(before, after)) if one != other)
    same = next(differing, 0) if max(len(before), len(after)) > WORDS_SHOWN else 0
    shown = slice(start := max(0, same - WORDS_BEFORE), start + WORDS_SHOWN)
    bare = [list(map(_compared, words[shown])) for words in (before, after)]
    runs = SequenceMatcher(None, *bare, autojunk=False).get_opcodes()  # type: ignore[call-overload]
    return (
        _html(before, shown, "del", [(kind, first, last) for kind, first, last, _, _ in runs]),
        _html(after, shown, "ins", [(kind, first, last) for kind, _, _, first, last in runs]),
    )


def _around_first_difference(old: str, new: str) -> tuple[str, str]:
    """Cuts both texts to the block in which they first differ and its neighbours, so that little is tokenized."""
    blocks = (slice(at, at + _BLOCK_CHARACTERS) for at in range(0, max(len(old), len(new)), _BLOCK_CHARACTERS))
    first = next((block.start for block in blocks if old[block] != new[block]), 0)
    window = slice(max(0, first - _BLOCK_CHARACTERS), first + 2 * _BLOCK_CHARACTERS)
    return old[window].rstrip(), new[window].rstrip()


def _compared(word: str) -> str:
    """Drops the white space before a word, unless it is the indentation of a line."""
    return word.rpartition("\n")[2] if "\n" in word else word.strip()


def _html(words: list[str], shown: slice, tag: str, runs: list[tuple[str, int, int]]) -> str:
    parts = ["…"] if shown.start else []
    for kind, first, last in runs:
        text = "".join(words[shown][first:last])
        if kind == "equal" or not text:
            parts.append(text)
        else:
            parts.append(format_html("{}<{}>{}</{}>", text.removesuffix(text.lstrip()), tag, text.lstrip(), tag))
    if len(words) > shown.stop:
        parts.append(" …")
    return format_html_join("", "{}", ([part] for part in parts))
