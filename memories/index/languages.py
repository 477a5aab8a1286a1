"""Telling a text's language, from its script, its small words and its letters."""

import tomllib
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import regex

from memories.index.english import COMMON_WORDS
from memories.index.folding import fold

ENGLISH = "en"
LATIN = "Latin"
# A language is named once it has this much evidence. One small word that only it has gives 1.
ENOUGH = 1.5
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
    script: str
    stemmer: str
    letters: frozenset[str]
    small_words: frozenset[str]
    """In lower case, with their accents."""


LANGUAGES = {ENGLISH: Language(LATIN, "english", frozenset(), COMMON_WORDS)} | {
    code: Language(
        facts["script"],
        facts.get("stemmer", ""),
        frozenset(facts.get("letters", "")),
        frozenset(facts.get("small_words", "").casefold().split()),
    )
    for code, facts in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")).items()
}
_SCRIPTS = list(dict.fromkeys(language.script for language in LANGUAGES.values()))
_SCRIPT = regex.compile(
    "|".join(rf"(?P<{script}>\p{{sc={script}}})" for script in _SCRIPTS) + r"|(?P<Hiragana>\p{Kana})"
)
_UNSPACED_SCRIPTS = {"Han", "Hiragana", "Thai"}
# A word of prose, and not of code: nothing but punctuation stands between it and the spaces around it.
_PROSE = regex.compile(
    r"""[\p{Pi}\p{Pf}„"'(*¿¡]*+([\p{L}\p{M}]++(?:['’\u200c-][\p{L}\p{M}]++)*+)[\p{P}--[/_\\]]*+""", regex.V1
)
_ELISION = regex.compile(r"(\p{L}{1,6})'(?=[aeiouhy]\p{L})")


class _Evidence(NamedTuple):
    script: str | None = None
    words: float = 0.0
    votes: tuple[tuple[str, float], ...] = ()


@cache
def small_words(language: str | None) -> frozenset[str]:
    """Returns the language's stop words, folded and in lower case. English ones for None."""
    known = LANGUAGES.get(language or ENGLISH)
    return frozenset(fold(word) for word in known.small_words) if known else frozenset()


@cache
def languages_in(script: str | None) -> tuple[str, ...]:
    return tuple(code for code, language in LANGUAGES.items() if language.script == script)


def script_of(word: str) -> str | None:
    """Returns the script of the first letter that is in a known one."""
    found = _SCRIPT.search(word)
    return found.lastgroup if found else None


def language_of(text: str) -> str | None:
    """Returns an ISO 639-1 code, or None if the text is too short or too neutral to tell."""
    return _language_of(text[:CHARACTERS_READ])


@lru_cache(maxsize=64)
def _language_of(text: str) -> str | None:
    scripts: dict[str | None, float] = defaultdict(float)
    votes: dict[str, float] = defaultdict(float)
    opens_a_sentence = True
    for chunk in dict.fromkeys(text.split()):
        evidence = _evidence(chunk[:40], opens_a_sentence)
        opens_a_sentence = chunk[-1] in ".!?:-*#"
        scripts[evidence.script] += evidence.words
        for code, vote in evidence.votes:
            votes[code] += vote
    latin = scripts.pop(LATIN, 0)
    # Notes in other scripts are full of Latin product names, so a third of the words is enough.
    if sum(scripts.values()) > max(latin / 2 - 0.1, votes[ENGLISH]):
        script = "Hiragana" if scripts["Hiragana"] else max(scripts, key=scripts.__getitem__)
        return max(languages_in(script), key=votes.__getitem__)
    best = max(languages_in(LATIN), key=votes.__getitem__) if len(votes) > 1 else ENGLISH
    if best != ENGLISH and votes[best] >= max(ENOUGH, votes[ENGLISH] + 0.5, latin / 12):
        return best
    return ENGLISH if votes[ENGLISH] >= max(1, votes[best]) else None


@lru_cache(maxsize=20_000)
def _evidence(chunk: str, opens_a_sentence: bool) -> _Evidence:
    chunk = unicodedata.normalize("NFC", chunk)
    scripts = Counter(letter.lastgroup for letter in _SCRIPT.finditer("" if chunk.isascii() else chunk))
    if unspaced := sorted(_UNSPACED_SCRIPTS & scripts.keys()):
        return _Evidence("Hiragana" if "Hiragana" in unspaced else unspaced[0], sum(scripts[s] for s in unspaced) / 2)
    if not (prose := _PROSE.fullmatch(chunk)) or not (script := script_of(word := prose[1].replace("’", "'"))):
        return _Evidence()
    lower = word.replace("İ", "i").casefold()
    is_a_name = word[0].isupper() and not (opens_a_sentence and not word[1:2].isupper()) and word != "I"
    if len(word) <= 2 and word.isascii() and chunk[-1] in ",)":
        return _Evidence()  # A variable, as in "x, y".
    elided = _ELISION.match(fold(lower))
    votes = []
    for code in languages_in(script):
        vote = 0.0 if is_a_name and script == LATIN else _vote_of_small_word(elided[1] if elided else lower, code)
        if elided and vote:
            vote = 1.0
        if letters := LANGUAGES[code].letters.intersection(word.lower() + chunk):
            vote += _vote_of_letters(letters, script) * (0.4 if is_a_name or fold(lower) in ALSO_ENGLISH else 1)
        if vote:
            votes.append((code, vote))
    # A Greek letter alone is a symbol.
    return _Evidence(script, 1.0 if len(word) > 1 else 0.0, tuple(votes))


def _vote_of_small_word(word: str, code: str) -> float:
    if (word not in LANGUAGES[code].small_words) and not (word.isascii() and word in small_words(code)):
        return 0.0
    if code == ENGLISH or not word.isascii():
        return 1.0
    if word not in LANGUAGES[code].small_words:  # It was typed without its accents.
        return 0.25 if word in ALSO_ENGLISH or word in COMMON_WORDS else 0.5
    return 0.5 if len(word) == 1 or word in ALSO_ENGLISH or word in COMMON_WORDS else 0.75 if len(word) == 2 else 1.0


def _vote_of_letters(letters: frozenset[str], script: str) -> float:
    """A letter says more the fewer languages have it."""
    sharing = min(sum(letter in LANGUAGES[code].letters for code in languages_in(script)) for letter in letters)
    return 0.9 + 0.6 / sharing
