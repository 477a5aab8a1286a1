"""Reading a text that is not English, by giving an English sense to the words that rules depend on.

"Wir liefern dienstags nicht" is read as: filler, "liefer", `tuesday`, `not`. So one set of rules serves every language.
"""

import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import regex

from memories.core import cldr
from memories.index.folding import fold, spelled_out, unified
from memories.index.languages import LANGUAGES
from memories.index.stems import stem_in

LONGEST_PHRASE = 6
# Stems that are shorter than this are too often those of other words.
SHORTEST_STEM = 4

CLAUSE_END = frozenset({"and", "because", "pause"})
QUESTION_WORDS = frozenset({"what", "when", "why", "how_many", "how_long"})
UNITS = frozenset({*cldr.DURATIONS, "quarter"})
TIMES = frozenset({*cldr.WEEKDAYS, *cldr.MONTHS, *cldr.DAY_PERIODS, *UNITS, "weekend"})
_GRAMMAR = {"the", "filler", "not", "anymore", "from", "to", "by", "instead", "now", "before", "after", "did"}
_SMALL = CLAUSE_END | QUESTION_WORDS | _GRAMMAR
_BEFORE_VERBS = {"small", "filler", "did", "not"}
# A word with only these senses is still compared by its own stem.
_VAGUE = {"changed", "replaced", "ended", "time"}
_NOT_SENSES = {"un", "telling", "capitalises_nouns"}

GLOSSARY = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]"
_TOKEN = regex.compile(
    rf"""(?P<digits> (?:(?<![\w-])-)? (?: \d{{1,3}} (?:[ .,']\d{{3}})++ (?![.,]?\d) | \d++ (?:[.,:/h]\d++)*+ ) )
    | (?P<pause> [,;:()!?–—、。] | \.(?!\w) )
    | {_UNSPACED}\p{{M}}*+ | [[\p{{L}}\p{{M}}]--{_UNSPACED}]++[+\#]*+ | [%<>\p{{Sc}}]""",
    regex.VERBOSE | regex.V1,
)
_THOUSANDS = regex.compile(r"-?\d{1,3}(?:[ .,']\d{3})+")
_PADDING = regex.compile(r"(?<![\d.])0+(?=\d)|[.:]00$")


class Role(Enum):
    SMALL = auto()
    VALUE = auto()
    """A number, a time or a unit."""
    CONTENT = auto()


class Token(NamedTuple):
    """A word, or a phrase of the glossary."""

    written: str
    key: str
    """What it is compared by: its digits, its sense or its stem."""
    role: Role
    senses: frozenset[str] = frozenset()
    is_name: bool = False
    may_be_verb: bool = False
    start: int = 0

    @property
    def end(self) -> int:
        return self.start + len(self.written)


class _Lexicon:
    def __init__(self, language: str) -> None:
        self._language = language
        self._phrases: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._openings: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._stems: dict[str, set[str]] = {}
        for sense, phrases in GLOSSARY.get(language, {}).items():
            for phrase in phrases.split(",") if sense not in _NOT_SENSES else ():
                (self._openings if phrase.endswith("*") else self._phrases)[_words(phrase)].add(sense)
        for name, sense in cldr.time_words(language):
            if (words := _words(name)) not in self._phrases:
                self._phrases[words].add(sense)
            if len(words) == 1 and len(stem := stem_in(words[0], language)) >= SHORTEST_STEM:
                self._stems.setdefault(stem, {sense})
        for spelt, digits in cldr.number_words(language):
            if not self._phrases[_words(spelt)] & TIMES:
                self._phrases[_words(spelt)].add(digits)
        for word in LANGUAGES[language].small_words.split():
            self._phrases[_words(word)].add("small")
        for table in (self._phrases, self._openings):
            for words, senses in list(table.items()):
                table.setdefault(tuple(map(fold, words)), senses)
                table.setdefault(tuple(map(spelled_out, words)), senses)
        self._leads = {words[0] for words in [*self._phrases, *self._openings] if len(words) > 1}

    def read(self, words: Sequence[str]) -> tuple[int, frozenset[str]]:
        """Returns the length and the senses of the longest phrase that the words open with."""
        for length in range(len(words) if words[0] in self._leads else 1, 0, -1):
            *first, last = words[:length]
            ends = range(min(len(last), 20), 1, -1)
            opening = next(filter(None, (self._openings.get((*first, last[:end])) for end in ends)), set())
            senses = self._phrases.get((*first, last), set())
            # A small word may have a sense that is listed by its opening, but a number or a weekday has no other.
            if senses := senses | opening if senses <= _SMALL | {"small"} else senses:
                return length, frozenset(senses)
        return 1, frozenset()

    def read_stem(self, word: str) -> frozenset[str]:
        """Returns the sense of a weekday, a month or a unit with another ending."""
        return frozenset(self._stems.get(stem_in(word, self._language), ()))


_lexicon = cache(_Lexicon)


def negating_prefixes(language: str) -> list[str]:
    return fold(GLOSSARY.get(language, {}).get("un", "")).replace(",", " ").split()


def knows_changes(language: str) -> bool:
    return "changed" in GLOSSARY.get(language, {})


def glossed(text: str, language: str) -> list[Token]:
    """Returns the tokens, whose places are those in the text's NFKC form."""
    tokens: list[Token] = []
    text = normalize("NFKC", text)
    for token in _with_names_and_verbs(_tokens(text, language), language):
        if tokens and (number := _joined(tokens[-1], token)):
            tokens[-1] = tokens[-1]._replace(written=text[tokens[-1].start : token.end], key=str(number))
            continue
        # "Ein" is an article, and a number in "ein Monat".
        if tokens and token.key in UNITS and (digits := min(filter(str.isdigit, tokens[-1].senses), default="")):
            tokens[-1] = tokens[-1]._replace(key=digits, role=Role.VALUE)
        tokens.append(token)
    return tokens


def clauses(tokens: Iterable[Token]) -> list[list[Token]]:
    runs = groupby(tokens, lambda token: token.senses.isdisjoint(CLAUSE_END))
    return [list(run) for is_inside, run in runs if is_inside]


def _tokens(text: str, language: str) -> Iterator[Token]:
    found = list(_TOKEN.finditer(text))
    words, lexicon = [each[0].casefold() for each in found], _lexicon(language)
    place = 0
    while place < len(found):
        first, length = found[place], 1
        if first["digits"]:
            token = Token(first[0], _plain_number(unified(first[0])), Role.VALUE)
        elif first["pause"]:
            token = Token(first[0], ",", Role.SMALL, frozenset({"pause"}))
        else:
            length, senses = lexicon.read(words[place : place + LONGEST_PHRASE])
            # "Marta" has the stem of "martes".
            if not senses and (place == 0 or first[0].islower() or capitalises_nouns(language)):
                senses = lexicon.read_stem(words[place])
            token = _word(text[first.start() : found[place + length - 1].end()], senses, language)
        yield token._replace(start=first.start())
        place += length


def _with_names_and_verbs(tokens: Iterable[Token], language: str) -> Iterator[Token]:
    """Where every noun has a capital, a name is a noun without an article, and any other word may be a verb.

    Elsewhere the verb is looked for before any article or preposition, as in "où peut-on garer la voiture".
    """
    nouns_have_capitals = capitalises_nouns(language)
    opens_sentence, in_opening, in_noun_phrase = True, True, False
    for token in tokens:
        written, is_small = token.written, token.role is Role.SMALL
        has_capital = written[0].isupper() and not opens_sentence and not (nouns_have_capitals and in_noun_phrase)
        is_name = (
            token.role is Role.CONTENT and not token.senses and (has_capital or written[1:] != written[1:].lower())
        )
        may_be_verb = written.islower() if nouns_have_capitals else in_opening and not is_name
        yield token._replace(is_name=is_name, may_be_verb=may_be_verb and token.role is Role.CONTENT)
        opens_sentence = written in ".!?:。"
        in_opening = bool(token.senses & QUESTION_WORDS) or (in_opening and is_small and token.senses <= _BEFORE_VERBS)
        is_adjective = in_noun_phrase and written.islower() and not is_small
        in_noun_phrase = "the" in token.senses or token.role is Role.VALUE or is_adjective


def capitalises_nouns(language: str) -> bool:
    return "capitalises_nouns" in GLOSSARY.get(language, {})


def _word(written: str, senses: frozenset[str], language: str) -> Token:
    """Of several senses, a small word's counts first, and then a value's."""
    values = sorted(sense for sense in senses if sense.isdigit() or sense in TIMES or sense == "half")
    if senses & _SMALL or "small" in senses:
        return Token(written, min(senses & _SMALL, default=fold(written.casefold())), Role.SMALL, senses)
    if values or not written[0].isalpha():
        return Token(written, values[0] if values else written, Role.VALUE, senses)
    return Token(written, min(senses - _VAGUE, default=stem_in(written.casefold(), language)), Role.CONTENT, senses)


def _joined(first: Token, second: Token) -> int | None:
    """Makes one number of "25 tys." and of "deux cent cinquante-deux"."""
    if not (first.key.isdecimal() and second.key.isdecimal() and second.senses and len(first.key + second.key) < 20):
        return None
    one, other = int(first.key), int(second.key)
    if other == 1000 > one:
        return one * other
    return one + other if one and one % 10 ** len(second.key) == 0 else None


def _plain_number(written: str) -> str:
    """Writes "1.200" as "1200", "2,5" as "2.5", "09h30" as "9:30", and "9:00" as "9"."""
    if _THOUSANDS.fullmatch(written):
        return regex.sub(r"[ .,']", "", written)
    return _PADDING.sub("", written.replace(",", ".").replace("h", ":"))


def _words(phrase: str) -> tuple[str, ...]:
    return tuple(each[0].casefold() for each in _TOKEN.finditer(normalize("NFKC", phrase)))
