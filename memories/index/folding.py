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
# How they are typed on a keyboard that lacks them.
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "đ": "dj"})
# Letters that Arabic, Persian and Urdu keyboards give different codes, Hebrew's final forms, and optional Hindi marks.
_ONE_LETTER = str.maketrans("یىےکةۀہھەךםןףץँ", "يييكهههههכמנפצं", "\u093c")
_DIGIT = regex.compile(r"[\d--[0-9]]", regex.V1)
# Normalizing sorts each run of marks in quadratic time, and no language stacks this many.
_PILE_OF_MARKS = regex.compile(r"([\p{M}\uff9e\uff9f]{8})[\p{M}\uff9e\uff9f]+")
# A character with whatever may combine with it. (\X takes quadratic time on a run of flags.)
_CHARACTER = regex.compile(r".[\p{M}\uff9e\uff9f\u1160-\u11ff]*", regex.DOTALL)


def fold(text: str) -> str:
    if text.isascii():
        return text
    decomposed = unicodedata.normalize("NFKD", _PILE_OF_MARKS.sub(r"\1", text))
    return unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", decomposed.translate(_PLAIN)))


def lower_case(word: str) -> str:
    """Returns the word in lower case, with its accents, each in one way of encoding it."""
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFKC", _PILE_OF_MARKS.sub(r"\1", word)).replace("İ", "i").lower()


def spelled_out(word: str) -> str:
    """Returns "kuehl" for "kühl". The word is in lower case."""
    return word.translate(_SPELLED_OUT)


def unified(text: str) -> str:
    """Folds, and also gives one case, one form of each letter, and ASCII digits for those of any script."""
    if text.isascii():
        return text.lower()
    return with_ascii_digits(fold(text).casefold().translate(_ONE_LETTER))


def with_ascii_digits(text: str) -> str:
    return text if text.isascii() else _DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0], digit[0])), text)


def fold_with_origins(text: str) -> tuple[str, list[tuple[int, int]]]:
    """Returns the folded text, and for each of its characters the span of `text` that it came from."""
    folded: list[str] = []
    origins: list[tuple[int, int]] = []
    for character in _CHARACTER.finditer(text):
        folded.append(fold(character[0]))
        origins += [character.span()] * len(folded[-1])
    return "".join(folded), origins
