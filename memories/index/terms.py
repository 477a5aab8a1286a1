"""Text to the terms that the word index holds.

A word gives its stem. An identifier gives itself, its parts and each two neighbouring parts, so that
`billing/tax.py` finds `src/billing/tax.py` before `src/tax/billing.py`. Scripts written without spaces give
their characters and each two neighbouring characters. These plain terms are the same in every language, and
`matching` adds each word's other forms. After changing any of this, raise `version.FORMAT`.
"""

import hashlib
from collections import Counter
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

import regex

from memories.index.english import COMMON_WORDS, first_sentence, stem
from memories.index.folding import fold, fold_with_origins, with_ascii_digits
from memories.index.languages import ENGLISH, LANGUAGES, LATIN, language_of, small_words
from memories.index.stop_words import without_small_words

# No text produces a term that starts with one of these.
PSEUDO = "\x01"  # A fact about a memory, such as its type.
VALUED = "\x02"  # A fact whose postings hold a number, such as the time of the save.
SPELLING = "\x03"  # A word as it is written. Together they are the vocabulary that slips are tried against.
VERSION_TERM = f"{PSEUDO}version"
LONGEST_TERM = 64
# A longer token, such as base64, is found by its words and not by their parts, which would be most of the index.
LONGEST_IDENTIFIER = 200

_SCRIPTS = "".join(rf"\p{{scx={s}}}" for s in ("Han", "Hira", "Kana", "Hang", "Thai", "Laoo", "Khmr", "Mymr"))
_UNSPACED = rf"[[{_SCRIPTS}]&&[\p{{L}}\p{{M}}\p{{N}}]]"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_SCRIPTS}]]"
_TOKEN = regex.compile(
    rf"""
    (?P<unspaced> {_UNSPACED}++ )
  | (?P<sigil> (?<! {_LETTER} | [-.] ) (?: --? | __? | [.$@\#] ) )?
    (?P<body> {_LETTER}++ (?: (?: :// | :: | -> | __ | [-_./\\:@\#&+'] | (?<=\d),(?=\d\d\d\b) ) {_LETTER}++ )*+ )
    (?P<suffix> \+\+ | [+\#] | __ )?
  | (?P<symbol> \p{{Regional_Indicator}}{{2}} | [\p{{Extended_Pictographic}}\p{{Sc}}] )
    """,
    regex.VERBOSE | regex.V1,
)
_UNSPACED_CHARACTER = regex.compile(_UNSPACED, regex.V1)
_CLITIC = regex.compile(r"'(?:s|d|m|ll|re|ve)$", regex.IGNORECASE)
_SEGMENT = regex.compile(r"(?:(?!->)[^/\\:@#>])+")
_WORD = regex.compile(rf"{_LETTER}+", regex.V1)
_PART = regex.compile(r"\p{N}+|\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?[^\p{Lu}\p{N}]+")
_HASH = regex.compile(r"(?=.*\d[a-f]+\d)[\da-f]{7,}", regex.IGNORECASE)
_RELEASE = regex.compile(r"(v?)(\d+(?:\.\d+){1,2})")
_STATES_A_VERSION = regex.compile(r"(?<![\w.])(?:v\d++|\d++\.\d++\.\d++(?!\.\d))|\bto \W{0,3}\d++\.\d")
PLAIN_WORD = regex.compile(rf"(?<!{_LETTER})[[\p{{L}}\p{{M}}]--[{_SCRIPTS}]]{{4,30}}+(?!{_LETTER})", regex.V1)
# A word as it was written, before folding.
WRITTEN_WORD = regex.compile(rf"{_LETTER}++(?:[\u00ad\u200c]{_LETTER}++)*+", regex.V1)
_GROUPED_NUMBER = regex.compile(r"\d{1,3}(?:,\d\d\d)+")


class _Found(NamedTuple):
    term: str
    start: int
    end: int
    weight: float = 1.0  # In a query. The fragments of one word share a word's weight between them.


class _Chunk(NamedTuple):
    terms: tuple[str, ...]
    length: int


def text_terms(text: str) -> Counter[str]:
    return Counter(chain.from_iterable(_read(chunk).terms for chunk in fold(text).split()))


def text_length(text: str) -> int:
    """Returns the length for BM25, in words. Common words and the fragments of an identifier add nothing."""
    return sum(_read(chunk).length for chunk in fold(without_small_words(text, language_of(text))).split())


def query_terms(query: str, language: str | None = None) -> dict[str, float]:
    """Returns each term to look up, with its weight. The language is the query's own, unless given."""
    weights: dict[str, float] = {}
    for each in _significant(query, language or language_of(query)) or _query_words(fold(query)):
        weights[each.term] = max(each.weight, weights.get(each.term, 0))
        if each.weight == 1 and (other := other_spelling(each.term)):
            weights[other] = 1.0
    return weights


def other_spelling(term: str) -> str | None:
    """Returns "v1.2" for "1.2", and the reverse. A query looks up both."""
    release = _RELEASE.fullmatch(term)
    return None if not release else release[2] if release[1] else f"v{release[2]}"


def implied_terms(text: str) -> list[str]:
    """Returns the terms that a text answers to without holding them."""
    return [stem("version"), VERSION_TERM] if _STATES_A_VERSION.search(first_sentence(text)) else []


def spelling_terms(text: str) -> list[str]:
    """Returns a vocabulary term for each distinct plain word of four letters or more."""
    words = dict.fromkeys(PLAIN_WORD.findall(fold(text).casefold()))
    return [SPELLING + word for word in words if word not in COMMON_WORDS]


def names_in(query: str) -> list[str]:
    """Returns the terms that could name a speaker: "Ada", but not "user" or the name in "Thanks, Ada!"."""
    query = fold(query)
    names = (
        word.term
        for word in _query_words(query)
        if word.weight == 1
        and not query[word.start].islower()
        and _is_significant(query, word)
        and not (query.startswith((",", "!"), word.end) or query.endswith(", ", 0, word.start))
    )
    return list(dict.fromkeys(names))


def speaker_term(name: str) -> str:
    """Marks a turn whose speaker's name has this term."""
    return f"{PSEUDO}speaker:{name}"


def listener_term(name: str) -> str:
    """Marks a turn that is next to such a speaker's, but not theirs."""
    return f"{PSEUDO}listener:{name}"


def places_of(terms: Container[str], text: str) -> list[tuple[int, int]]:
    """Returns the (start, end) of each place where the text gives one of the terms."""
    folded, origins = fold_with_origins(text)
    return [(origins[each.start][0], origins[each.end - 1][1]) for each in _scan(folded) if each.term in terms]


def plain_term(word: str) -> str:
    return _term(fold(word))


def _significant(query: str, language: str | None) -> list[_Found]:
    """Returns what is left of a query without its language's small words."""
    folded = fold(without_small_words(query, language))
    found = _query_words(folded)
    if language not in (None, ENGLISH) and LANGUAGES[language].script == LATIN:
        return list(found)  # The French "but" is a goal.
    if query.isascii():
        return [each for each in found if _is_significant(folded, each)]
    accented = {plain_term(word) for word in WRITTEN_WORD.findall(query) if not word.isascii()}
    characters = {word for word in small_words(language) if _UNSPACED_CHARACTER.fullmatch(word)}
    return [
        # Such a character may be a word of its own, or half of another.
        each if characters.isdisjoint(each.term) else each._replace(weight=0.25)
        for each in found
        if each.term not in characters and (each.term in accented or _is_significant(folded, each))
    ]


def _is_significant(query: str, word: _Found) -> bool:
    """A common word counts only where capitals make it a name: "IT", "Will", or the "A" of "plan A"."""
    if word.term not in COMMON_WORDS:
        return True
    written = query[word.start : word.end]
    if len(written) > 1 and written.isupper():
        return not query.isupper()
    follows_a_word = query[: word.start].rstrip()[-1:].islower()
    return follows_a_word and written[0].isupper() and written != "I"


def _read(chunk: str) -> _Chunk:
    # Short chunks recur. A long one is kept only from `text_terms` to `text_length`, which bounds the caches' size.
    return _read_short(chunk) if len(chunk) <= 32 else _read_long(chunk)


def _read_chunk(chunk: str) -> _Chunk:
    found = list(_scan(chunk))
    length = sum(each.weight == 1 and each.term not in COMMON_WORDS for each in found)
    return _Chunk(tuple(each.term for each in found), length)


_read_short, _read_long = lru_cache(maxsize=50_000)(_read_chunk), lru_cache(maxsize=16)(_read_chunk)


@lru_cache(maxsize=1)
def _query_words(folded: str) -> tuple[_Found, ...]:
    """A search reads its query twice: for terms, and for names."""
    return tuple(_scan(folded))


def _scan(folded: str) -> Iterator[_Found]:
    for token in _TOKEN.finditer(with_ascii_digits(folded)):
        if token["body"]:
            yield from _word_terms(token)
        elif token["unspaced"]:
            yield from _character_terms(token[0], token.start())
        else:
            yield _Found(token[0], *token.span())


def _character_terms(run: str, start: int) -> Iterator[_Found]:
    for at, character in enumerate(run, start):
        yield _Found(character, at, at + 1, 1.0 if len(run) == 1 else 0.25)
    for at, pair in enumerate(pairwise(run), start):
        yield _Found("".join(pair), at, at + 2)


def _word_terms(token: regex.Match[str]) -> Iterator[_Found]:
    body, start = _CLITIC.sub("", token["body"]), token.start("body")
    end = start + len(body)
    if _GROUPED_NUMBER.fullmatch(body):
        body = body.replace(",", "")
    whole = _Found(_term(body), start, end)
    is_plain = whole.term in COMMON_WORDS or (body.isascii() and body.isalpha() and body[1:].islower())
    fragments = [] if is_plain else list(_fragments(body, start))
    if token["sigil"] or token["suffix"]:
        fragments.append(whole)
        whole = _Found(_capped(token[0].casefold()), *token.span())
    yield whole
    distinct = {each.term: each for each in fragments if each.term != whole.term}
    for each in distinct.values():
        yield each._replace(weight=min(0.5, 1 / len(distinct)))


def _fragments(body: str, offset: int) -> Iterator[_Found]:
    # Such as the file in a path, the package in "owner/package" and the host before a port.
    for segment in _SEGMENT.finditer(body):
        yield _Found(_term(segment[0]), offset + segment.start(), offset + segment.end())
    parts: list[tuple[int, int]] = []
    for word in _WORD.finditer(body):
        yield _Found(_term(word[0]), offset + word.start(), offset + word.end())
        if len(body) > LONGEST_IDENTIFIER:
            continue
        if _HASH.fullmatch(word[0][:LONGEST_TERM]):
            parts.append(word.span())
        else:
            parts += [part.span() for part in _PART.finditer(body, *word.span())]
    for start, end in parts:
        yield _Found(_term(body[start:end]), offset + start, offset + end)
    for (start, first_end), (second_start, end) in pairwise(parts):
        first, second = body[start:first_end], body[second_start:end]
        # Joined, "e-mail" meets "email"; but 1.22 is not 12.2.
        joint = "." if first.isdigit() and second.isdigit() else ""
        yield _Found(_term(first + joint + second), offset + start, offset + end)


def _term(word: str) -> str:
    word = word.casefold()
    return stem(word) if word.isalpha() and len(word) <= LONGEST_TERM else _capped(word)


def _capped(term: str) -> str:
    if len(term) <= LONGEST_TERM:
        return term
    return term[: LONGEST_TERM - 16] + hashlib.blake2b(term.encode(), digest_size=8).hexdigest()
