"""Telling the language of a short note or question, where one or two words must decide."""

import re
from collections import Counter, defaultdict
from functools import cache

from memories.core.glossary import GLOSSARY
from memories.index.english import COMMON_WORDS
from memories.index.languages import ALSO_ENGLISH, ENGLISH, LANGUAGES, LATIN, language_of, languages_in, small_words

LONGEST_TERSE = 200
ENOUGH = 2

_WORD = re.compile(r"(?<![\w./-])[^\W\d_]+(?![\w/])")
_FREQUENT = ("filler", "not", "now", "instead")


def likely_language(text: str) -> str | None:
    """As `language_of`, but it also tells "Deploy robimy we wtorek", whose only small word is English too."""
    language = language_of(text)
    if language not in {None, ENGLISH} or len(text) > LONGEST_TERSE:
        return language
    words, signs = set(_WORD.findall(text.casefold())), _signs()
    votes: Counter[str] = sum((signs[word] for word in sorted(words) if word in signs), Counter())
    for code, vote in votes.most_common():
        shared = words & small_words(code) & (COMMON_WORDS | ALSO_ENGLISH)
        has_letter = not set(LANGUAGES[code].letters).isdisjoint(text.casefold())
        if words & COMMON_WORDS <= shared and vote + has_letter + bool(shared) >= ENOUGH:
            return code
    return language


@cache
def _signs() -> dict[str, Counter[str]]:
    """Returns the words that are not English, with their vote for each language."""
    signs: dict[str, Counter[str]] = defaultdict(Counter)
    for code in languages_in(LATIN):
        entries = GLOSSARY.get(code, {})
        frequent = (phrase.strip() for sense in _FREQUENT for phrase in entries.get(sense, "").split(","))
        for word in {*LANGUAGES[code].small_words.split(), *(word for word in frequent if len(word) > 5)}:
            if word not in COMMON_WORDS and word not in ALSO_ENGLISH and (len(word) > 2 or not word.isascii()):
                signs[word][code] = 1
        for word in entries.get("telling", "").split():
            signs[word][code] = ENOUGH
    return dict(signs)
