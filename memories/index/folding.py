"""Spellings that count as the same: accents, width and invisible marks. Case is kept: words split on it."""

import unicodedata

import regex

# Only marks that a writer may leave out: Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel points.
# In Thai, Japanese and the Indic scripts a mark makes another letter.
_OPTIONAL_MARKS = regex.compile(
    r"[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\u0670"
    r"\p{Default_Ignorable_Code_Point}]"
)
_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
# What Unicode does not decompose.
_PLAIN = str.maketrans(
    _LETTERS
    | {letter.upper(): plain.upper() for letter, plain in _LETTERS.items()}
    | dict.fromkeys("’‘ʼ", "'")
    | dict.fromkeys("‐‑−", "-")
    | {"\u200b": " "}
)
# Normalizing sorts each run of marks in quadratic time, and no language stacks this many.
_PILE_OF_MARKS = regex.compile(r"([\p{M}\uff9e\uff9f]{8})[\p{M}\uff9e\uff9f]+")
# A character with whatever may combine with it. (\X takes quadratic time on a run of flags.)
_CHARACTER = regex.compile(r".[\p{M}\uff9e\uff9f\u1160-\u11ff]*", regex.DOTALL)


def fold(text: str) -> str:
    if text.isascii():
        return text
    decomposed = unicodedata.normalize("NFKD", _PILE_OF_MARKS.sub(r"\1", text))
    return unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", decomposed.translate(_PLAIN)))


def fold_with_origins(text: str) -> tuple[str, list[tuple[int, int]]]:
    """Returns the folded text, and for each of its characters the span of `text` that it came from."""
    folded: list[str] = []
    origins: list[tuple[int, int]] = []
    for character in _CHARACTER.finditer(text):
        folded.append(fold(character[0]))
        origins += [character.span()] * len(folded[-1])
    return "".join(folded), origins
