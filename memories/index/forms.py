"""The other forms of one word: the terms that the index holds for it, and those that a query looks up.

A text's language may be unknown or mistaken, and a query of one word has none. So each side uses every language that
is possible for it, and they meet if they have one in common. After changing any of this, raise `version.FORMAT`.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

from memories.index.english import stem
from memories.index.folding import fold, lower_case, spelled_out, unified
from memories.index.languages import LANGUAGES, LATIN, is_small, languages_in, script_of
from memories.index.stems import without_ending, without_prefixes

# No word starts with one of these, so English searches never meet their terms.
STEM = "\x04"
GUESSED_STEM = "\x05"  # Of a word whose language is anyone's guess.
GRAM = "\x06"  # A few letters of a word that may be a compound.

# What an entry gains by each form, as a share of what the word itself gives.
STEM_SHARE = 0.9
PART_SHARE = 0.55
DOUBTFUL_SHARE = 0.5
FAINT_SHARE = 0.3

MOST_LANGUAGES_UNGUESSED = 5
SHORTEST_COMPOUND = 7
SHORTEST_PART = 3
GRAM_SIZE = 5
SHORTEST_CUT_STEM = 5
LONGEST_ENDING = 4

_ACCENTED_SCRIPTS = (LATIN, "Greek", "Cyrillic")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")


class Form(NamedTuple):
    share: float
    parts: tuple[tuple[str, ...], ...]
    """An entry holds the form if it holds a term of each part."""
    in_one_word: bool = True


def accented_term(word: str) -> str | None:
    """Returns a term that only the word with these accents gives, if it has any."""
    lower = _visible(word)
    return stem(lower) if (fold(lower) != lower or "ß" in lower) and script_of(lower) in _ACCENTED_SCRIPTS else None


@lru_cache(maxsize=4000)
def indexed_terms(word: str, possible: frozenset[str]) -> tuple[str, ...]:
    """Returns the terms that the index holds for a word besides its plain one."""
    lower, languages = _visible(word), _languages_of(word, possible)
    terms = {*_spellings(word), *_pieces(word), *filter(None, [accented_term(word)])}
    languages = [language for language in languages if not is_small(word, language, as_written=True)]
    for language in languages:
        bare = without_prefixes(lower, language, 2)
        stems = {*map(unified, bare), *(each for form in (lower, *bare) for each in _stems(form, language))}
        marker = _marker(language) if len(languages) <= MOST_LANGUAGES_UNGUESSED else GUESSED_STEM
        terms.update(marker + each for each in stems)
    if len(lower) >= SHORTEST_COMPOUND and (compounding := _compounding(languages)):
        plain = unified(lower)
        terms.update(GRAM + plain[at : at + GRAM_SIZE] for at in range(len(plain) - GRAM_SIZE + 1))
        for whole in {plain}.union(*(_stems(lower, language) for language in compounding)):
            terms.update(edge for size in range(SHORTEST_PART, GRAM_SIZE) for edge in _edges(whole, size))
    return tuple(sorted(terms))


@lru_cache(maxsize=256)
def sought_forms(word: str, possible: frozenset[str]) -> tuple[Form, ...]:
    """Returns the forms that a query's word is looked up in besides its plain one."""
    lower, languages = _visible(word), _languages_of(word, possible)
    forms = [Form(1.0, ((spelling,),)) for spelling in _spellings(word)]
    if pieces := _pieces(word):
        forms.append(Form(1.0, tuple((piece,) for piece in pieces), in_one_word=False))
    if languages:
        forms += _inflected(lower, languages)
    if compounding := _compounding(languages):
        forms += [*_inside_a_compound(lower, compounding), *_taken_apart(lower, compounding)]
    return tuple(forms)


def _inflected(word: str, languages: list[str]) -> Iterator[Form]:
    terms: dict[float, set[str]] = defaultdict(set)
    for language in languages:
        bare = (word, *without_prefixes(word, language, SHORTEST_PART))
        stems = {stemmed for each in bare for stemmed in (unified(each), *_stems(each, language))}
        terms[STEM_SHARE].update(_marker(language) + each for each in stems)
        terms[DOUBTFUL_SHARE].update(GUESSED_STEM + each for each in stems)
        # Some stemmers take "faturalar" to "fatura", and that to "fatur".
        once = without_ending(word, language)
        if len(twice := unified(without_ending(once, language))) > SHORTEST_PART:
            terms[DOUBTFUL_SHARE].add(_marker(language) + twice)
        # Others leave an ending on one form that they take off another.
        shorter = (unified(once)[:-cut] for cut in (1, 2))
        terms[FAINT_SHARE].update(_marker(language) + each for each in shorter if len(each) >= SHORTEST_CUT_STEM)
    return (Form(share, (tuple(sorted(each)),)) for share, each in terms.items() if each)


def _inside_a_compound(word: str, languages: list[str]) -> Iterator[Form]:
    """As "Rechnung" is in "Stromrechnung": all of its grams are there."""
    plain = unified(word)
    for part in sorted({plain}.union(*(_stems(word, language) for language in languages))):
        lost = len(plain) - len(part)
        if len(part) >= GRAM_SIZE and lost <= LONGEST_ENDING:
            starts = [*range(0, len(part) - GRAM_SIZE, 2), len(part) - GRAM_SIZE]
            grams = tuple((GRAM + part[at : at + GRAM_SIZE],) for at in starts)
            yield Form(FAINT_SHARE if lost > 2 else DOUBTFUL_SHARE if lost else PART_SHARE, grams)
        elif SHORTEST_PART <= len(part) < GRAM_SIZE and lost <= len(part) - 2:
            yield Form(FAINT_SHARE if lost or len(part) == SHORTEST_PART else PART_SHARE, (_edges(part, len(part)),))


def _taken_apart(word: str, languages: list[str]) -> Iterator[Form]:
    """As "Stromrechnung" is in "die Rechnung für Strom": both halves of some cut are words there."""

    def terms(*halves: str) -> tuple[str, ...]:
        stems = ((code, each) for code in languages for half in halves for each in _stems(half, code))
        return tuple(sorted({_marker(code) + each for code, each in stems if len(each) >= SHORTEST_PART}))

    for cut in range(SHORTEST_PART, len(word) - SHORTEST_PART + 1) if len(word) >= SHORTEST_COMPOUND else ():
        # An "s" may link the two.
        parts = terms(word[:cut], word[:cut].removesuffix("s")), terms(word[cut:])
        if all(parts):
            yield Form(PART_SHARE, parts, in_one_word=False)


def _visible(word: str) -> str:
    return lower_case(word if word.isascii() else _INVISIBLE.sub("", word))


def _spellings(word: str) -> list[str]:
    """Returns the plain terms of the word as other keyboards give it."""
    lower = _visible(word)
    return sorted(map(stem, {unified(lower), unified(spelled_out(lower))} - {fold(lower).casefold(), ""}))


def _pieces(word: str) -> list[str]:
    """Where Persian has a zero-width non-joiner, many type a space."""
    pieces = word.split("\u200c") if "\u200c" in word else []
    return [stem(plain) for piece in pieces if (plain := unified(piece))]


def _languages_of(word: str, possible: frozenset[str]) -> list[str]:
    """Returns those of the possible languages that have the word's script and letters, and that inflect."""
    script = script_of(word)
    codes = [code for code in languages_in(script) if code in possible]
    if script == LATIN and (accented := {letter for letter in lower_case(word) if not letter.isascii()}):
        codes = [code for code in codes if accented.issubset(LANGUAGES[code].letters)] or codes
    return [code for code in codes if LANGUAGES[code].stemmer or LANGUAGES[code].endings]


def _compounding(languages: list[str]) -> list[str]:
    return [code for code in languages if LANGUAGES[code].compounds]


def _stems(word: str, language: str) -> set[str]:
    # A stemmer needs the accents, but the other side may have left them out.
    written = {word, fold(word)} if LANGUAGES[language].script == LATIN else {word}
    return {unified(without_ending(each, language)) for each in written}


def _edges(word: str, size: int) -> tuple[str, str]:
    return f"{GRAM}^{word[:size]}", f"{GRAM}{word[-size:]}$"


def _marker(language: str) -> str:
    return STEM + LANGUAGES[language].family[:1]
