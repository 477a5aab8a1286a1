"""Telling a text's language, from its script, its small words, its letters and the shapes of its words."""

import re
import tomllib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import regex

from memories.index.english import COMMON_WORDS, ENGLISH_SHAPES, SENTENCE_BREAK
from memories.index.folding import fold, lower_case, spelled_out

ENGLISH = "en"
LATIN = "Latin"
# A language is named once it has this many votes. A small word that English lacks gives 1.
ENOUGH = 1.5
SHAPE_VOTE = 0.6
CHARACTERS_READ = 2000

# Small words and loanwords that English text holds too, as words, names or abbreviations. Folded.
ALSO_ENGLISH = frozenset(
    """
    ad ada ai aka al ale algo ami ante asi ate aux avant bare ben bet bile bin bio bis biz ca cafe car care cat ci
    cliche col come comment con contra creme dan dang dat day decor deja del dell den des deve die dies dig din dir
    dit dont door dos dove em entree era est facade fiance fiancee fins fra gan go gore ha ham han hans hat hay hem hi
    hoe hon hos hun ile ima ind inn ins io ise jak jalapeno jest kami kan kim kun las lei les los man mana manga mar
    mas med meg men met min mine mint mis mit mitt mod mon mot nad naive nam nas nav non nos num nun ok ole once one
    ons ont op opp os over par para pas per plus pod pole pot pour pre pred pro proc puree quant quest rat resume sans
    sara saute sea sedan see sem sen senor sense sig sin sine sit ska son sono soy sue sur tak take tam ten tes til
    till todo tom ton tot tout tres under upp vain van var ved vid vil volt vor war wen ya yang
    """.split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True)
class Language:
    """The head of languages.toml explains the fields."""

    script: str
    family: str = ""
    stemmer: str = ""
    letters: str = ""
    shapes: str = ""
    compounds: bool = False
    prefixes: str = ""
    endings: str = ""
    stem_ends: Mapping[str, str] = field(default_factory=dict)
    small_words: str = ""


LANGUAGES = {ENGLISH: Language(LATIN, shapes=ENGLISH_SHAPES, small_words=" ".join(COMMON_WORDS))} | {
    code: Language(**facts)
    for code, facts in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")).items()
}
_SCRIPTS = dict.fromkeys(language.script for language in LANGUAGES.values())
_SCRIPT = regex.compile("|".join([*(rf"(?P<{name}>\p{{sc={name}}})" for name in _SCRIPTS), r"(?P<Hiragana>\p{Kana})"]))
_UNSPACED_SCRIPTS = ("Hiragana", "Han", "Thai")
_SHAPES = {code: re.compile(language.shapes) for code, language in LANGUAGES.items() if language.shapes}
# A word of prose, and not of code: nothing but punctuation stands between it and the spaces around it.
_PROSE = regex.compile(
    r"""[\p{Pi}\p{Pf}„"'(*¿¡]*+ ( [\p{L}\p{M}]++ (?: ['’\u200c-] [\p{L}\p{M}]++ )*+ ) [\p{P}--[/_\\]]*+""",
    regex.V1 | regex.VERBOSE,
)
_ELISION = regex.compile(r"(\p{L}{1,6})'(?=[aeiouhy]\p{L})")


class _Evidence(NamedTuple):
    script: str | None = None
    words: float = 0.0
    votes: tuple[tuple[str, float], ...] = ()
    shared_with: tuple[str, ...] = ()
    """The languages that have this English stop word as a small word too."""


class _Verdict(NamedTuple):
    language: str | None
    possible: frozenset[str]
    may_be_mixed: bool


def language_of(text: str) -> str | None:
    """Returns an ISO 639-1 code, or None if the text is too short or too neutral to tell."""
    return _verdict(text[:CHARACTERS_READ]).language


def is_foreign(text: str) -> bool:
    """Whether the text is plainly not in English."""
    return language_of(text) not in (None, ENGLISH)


def possible_languages(text: str) -> frozenset[str]:
    """Returns the languages besides English that its words may be in: none for plain English, many for one word."""
    verdict = _verdict(text[:CHARACTERS_READ])
    if not verdict.may_be_mixed and len(text) <= CHARACTERS_READ:
        return verdict.possible
    sentences = map(_verdict, SENTENCE_BREAK.split(text))
    return verdict.possible.union(
        *(each.possible for each in sentences if each.language not in (None, verdict.language))
    )


@cache
def small_words(language: str | None) -> frozenset[str]:
    """Returns the language's stop words, folded and in lower case. English ones for None."""
    written = _written_small_words(language or ENGLISH)
    return frozenset(fold(word).casefold() for each in written for word in (each, spelled_out(each)))


def is_small(word: str, language: str | None, *, as_written: bool = False) -> bool:
    """Whether the word is a stop word. Accents that it has count: "thé" is not "the", nor "cửa" "của".

    With `as_written`, so do those that it lacks: the Czech "byt" is a flat, and "být" is "to be".
    """
    word = lower_case(word)
    if (word.isascii() and not as_written) or script_of(word) != LATIN:
        return fold(word).casefold() in small_words(language)
    return word in _written_small_words(language or ENGLISH)


@cache
def languages_in(script: str | None) -> tuple[str, ...]:
    return tuple(code for code, language in LANGUAGES.items() if language.script == script)


def script_of(word: str) -> str | None:
    """Returns the script of the first letter that is in a known one."""
    found = _SCRIPT.search(word)
    return found.lastgroup if found else None


@cache
def _written_small_words(language: str) -> frozenset[str]:
    return frozenset(LANGUAGES[language].small_words.split())


@lru_cache(maxsize=64)
def _verdict(text: str) -> _Verdict:
    words: dict[str | None, float] = defaultdict(float)
    votes: dict[str, float] = defaultdict(float)
    shared: list[str] = []
    opens_a_sentence = True
    for chunk in dict.fromkeys(text.split()):
        evidence = _evidence(chunk[:40], opens_a_sentence)
        opens_a_sentence = chunk[-1] in ".!?:-*#"
        words[evidence.script] += evidence.words
        shared += evidence.shared_with
        for code, vote in evidence.votes:
            votes[code] += vote
    english, latin = votes.pop(ENGLISH, 0), words.pop(LATIN, 0)
    words.pop(None, 0)
    if not words and english > sum(votes.values()) * 2 + max(Counter(shared).values(), default=0) + SHAPE_VOTE / 2:
        return _Verdict(ENGLISH if english >= 1 else None, frozenset(), max(votes.values(), default=0) >= ENOUGH)
    # A stop word that English shares, such as the Finnish "on", counts for both.
    standing = defaultdict(float, votes)
    for code in shared:
        standing[code] += 1
    likeliest = {script: _likeliest(script, standing) for script in words}
    own = _likeliest(LATIN, standing) if latin else []
    lead = standing[own[0]] - english if own else -english
    language = ENGLISH if english >= 1 and lead < 0 else None
    # Notes in other scripts are full of Latin product names, so a third of the words is enough.
    if sum(words.values()) > max(latin / 2 - 0.1, english):
        language = likeliest["Hiragana" if "Hiragana" in words else max(words, key=words.__getitem__)][0]
        own = own if own and votes[own[0]] >= ENOUGH else []
    elif own and lead >= 1 and votes[own[0]] >= 1 and standing[own[0]] >= max(ENOUGH, latin / 12):
        language = own[0]
    elif lead < -SHAPE_VOTE / 2 and not (own and votes[own[0]] >= english / 2):
        own = []
    return _Verdict(language, frozenset(own).union(*likeliest.values()), max(votes.values(), default=0) >= ENOUGH)


def _likeliest(script: str | None, standing: defaultdict[str, float]) -> list[str]:
    """Returns the languages of the script that are less than a vote behind the best, best first."""
    ranked = sorted((code for code in languages_in(script) if code != ENGLISH), key=standing.__getitem__, reverse=True)
    return [code for code in ranked if standing[code] > standing[ranked[0]] - 1]


@lru_cache(maxsize=10_000)
def _evidence(chunk: str, opens_a_sentence: bool) -> _Evidence:
    chunk = unicodedata.normalize("NFC", chunk)
    letters = Counter(letter.lastgroup for letter in _SCRIPT.finditer("" if chunk.isascii() else chunk))
    if unspaced := [script for script in _UNSPACED_SCRIPTS if script in letters]:
        return _Evidence(unspaced[0], sum(letters[script] for script in unspaced) / 2)
    if not (prose := _PROSE.fullmatch(chunk)):
        return _Evidence(next((script for script in letters if script != LATIN), None))
    word = prose[1].replace("’", "'")
    if len(word) <= 2 and word.isascii() and chunk[-1] in ",)":
        return _Evidence()  # A variable, as in "x, y".
    script, lower = script_of(word), lower_case(word)
    plain = fold(lower)
    is_a_name = word[0].isupper() and word != "I" and (word[1:2].isupper() or not opens_a_sentence)
    votes: dict[str, float] = defaultdict(float)
    elided = None if is_a_name else _ELISION.match(plain)
    small_in = [] if is_a_name and script == LATIN else _small_in(script).get(elided[1] if elided else plain, [])
    if lower in COMMON_WORDS and small_in:
        shared = tuple(code for code in small_in if code != ENGLISH and lower in _written_small_words(code))
        return _Evidence(script, 1.0, ((ENGLISH, 1.0),), shared)
    for code in small_in:
        if elided or (code != ENGLISH and is_small(lower, code)):
            votes[code] = 1.0 if elided else _vote_of_small_word(lower, code)
    share = 0.4 if is_a_name or plain in ALSO_ENGLISH else 1.0
    if script == LATIN and not small_in:
        for code, shapes in _SHAPES.items():
            if shapes.search(lower):
                # German gives every noun a capital.
                votes[code] += SHAPE_VOTE * (1 if code == "de" and len(word) > 7 else share)
    marked = [letter for letter in chunk + lower if not letter.isascii() and _sharing(letter, script)]
    for code in languages_in(script) if marked else ():
        telling = [_sharing(letter, script) for letter in marked if letter in LANGUAGES[code].letters]
        if telling and (script != LATIN or len(telling) == len(marked)):
            # A letter says more the fewer languages have it.
            votes[code] += share * (0.9 + 0.6 / min(telling))
    # A Greek letter alone is a symbol.
    return _Evidence(script, float(len(word) > 1), tuple(votes.items()))


def _vote_of_small_word(word: str, code: str) -> float:
    if not word.isascii():
        return 1.0
    vote = 0.5 if len(word) == 1 or word in ALSO_ENGLISH else 0.75 if len(word) == 2 else 1.0
    return vote if word in _written_small_words(code) else vote / 2  # Typed without its accents.


@cache
def _small_in(script: str | None) -> dict[str, list[str]]:
    """Maps each folded small word of the script to its languages."""
    languages = defaultdict(list)
    for code in languages_in(script):
        for word in small_words(code):
            languages[word].append(code)
    return languages


@lru_cache(maxsize=1000)
def _sharing(letter: str, script: str | None) -> int:
    return sum(letter in LANGUAGES[code].letters for code in languages_in(script))
