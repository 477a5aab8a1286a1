"""A word without its endings and prefixes, in any language."""

import re
import threading
from functools import cache, lru_cache

import regex
import Stemmer

from memories.index.english import stem
from memories.index.folding import fold, lower_case, unified
from memories.index.languages import ENGLISH, LANGUAGES, LATIN, is_small, language_of, script_of

SHORTEST_STEM = 3
LONGEST_PREFIX = 4
WORD = regex.compile(r"[\p{L}\p{M}\p{N}]++(?:[\u00ad\u200c][\p{L}\p{M}]++)*+")

_IN_ARABIC_LETTERS = str.maketrans("یک", "يك")
_lock = threading.Lock()  # A Snowball stemmer is not thread-safe.


@lru_cache(maxsize=4000)
def stem_in(word: str, language: str | None) -> str:
    """Returns one folded stem, for comparing two texts. Give the word with its accents, if it had any."""
    if language in (None, ENGLISH) or LANGUAGES[language].script != script_of(word):
        return stem(fold(word).casefold())
    word = lower_case(word)
    bare = min([word, *without_prefixes(word, language, SHORTEST_STEM)], key=len)
    # Twice, because some stemmers take "faturalar" to "fatura", and that to "fatur".
    once = without_ending(bare, language)
    twice = without_ending(once, language)
    return unified(twice if len(twice) > SHORTEST_STEM else once)


def content_words(text: str, language: str | None = None) -> list[str]:
    """Returns the stems of the words that are not small, in order. The language is the text's own, unless given."""
    language = language or language_of(text)
    return [stem_in(word, language) for word in WORD.findall(text) if not is_small(word, language)]


def without_ending(word: str, language: str) -> str:
    """Takes a word in lower case, and keeps its accents as far as the language's stemmer does."""
    facts = LANGUAGES[language]
    if facts.stemmer:
        with _lock:
            stemmed: str = _stemmer(facts.stemmer).stemWord(word.translate(_IN_ARABIC_LETTERS))
    else:
        stemmed = _ending(language).sub("", word, count=1) if facts.endings else word
    for end, usual in facts.stem_ends.items():
        stemmed = re.sub(f"{end}$", usual, stemmed)
    return stemmed if len(stemmed) >= (2 if facts.script == LATIN else SHORTEST_STEM) else word


def without_prefixes(word: str, language: str, shortest: int) -> list[str]:
    """Returns what is left after each start that may be a prefix. Only a dictionary could tell which is one."""
    if not (prefixes := LANGUAGES[language].prefixes):
        return []
    word = fold(word)
    cuts = range(1, min(LONGEST_PREFIX, len(word) - shortest) + 1)
    return [word[cut:] for cut in cuts if re.fullmatch(prefixes, word[:cut])]


@cache
def _stemmer(algorithm: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(algorithm, 0)


@cache
def _ending(language: str) -> re.Pattern[str]:
    return re.compile(rf"(?<=.{{{SHORTEST_STEM}}})(?:{LANGUAGES[language].endings})$")
