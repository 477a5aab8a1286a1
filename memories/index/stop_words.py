"""Taking the small words out of a text that is not in English."""

from functools import cache

import regex

from memories.index.english import COMMON_WORDS
from memories.index.languages import ENGLISH, LANGUAGES, is_small, possible_languages

# Their small words stand inside a run of characters.
_UNSPACED = {"zh", "ja", "ko", "th"}
_ELIDING = {"fr", "it", "ca"}
_TOKEN = regex.compile(r"(?<![\w./@#$-])[\p{L}\p{M}\d]++(?:['’\u200c-][\p{L}\p{M}]++){0,6}+(?![\w/@+#]|[.-]\w)")
_ELIDED = regex.compile(r"(\p{L}{1,6})['’](?=\p{L}{2})")
_HYPHENATED = regex.compile(r"-(\p{Ll}+)$")
_TURKISH_SUFFIX = regex.compile(r"^([\p{Lu}\d][^'’]*+)['’]\p{Ll}+$")


def without_small_words(text: str, language: str | None) -> str:
    """Also takes off those that cling to a word: "l'école", "dure-t-il", "Ankara'da". English ones stay."""
    if language == ENGLISH or (language is None and "'" not in text and "’" not in text):
        return text
    if language in _UNSPACED:
        return _inside_a_run(language).sub(" ", text)
    possible = {language} if language else possible_languages(text)
    shouted, has_accents = text.isupper(), not text.isascii()

    def rest(token: regex.Match[str]) -> str:
        word = token[0]
        if (elided := _ELIDED.match(word)) and any(is_small(elided[1], code) for code in _ELIDING & possible):
            word = word[elided.end() :]
        elif "tr" in possible and word.lower().replace("’", "'") not in COMMON_WORDS:
            word = _TURKISH_SUFFIX.sub(r"\1", word)
        if not language:
            return word
        while (last := _HYPHENATED.search(word)) and is_small(last[1], language):
            word = word[: last.start()]
        # As in English, capitals make a name of it: "DAS", or the "Waren" of "neue Waren".
        follows_a_word = text[max(0, token.start() - 2) : token.start()].rstrip().islower()
        is_a_name = word[0].isupper() and (follows_a_word or (len(word) > 1 and word.isupper() and not shouted))
        return "" if not is_a_name and is_small(word, language, as_written=has_accents) else word

    return _TOKEN.sub(rest, text)


@cache
def _inside_a_run(language: str) -> regex.Pattern[str]:
    words = [word for word in LANGUAGES[language].small_words.split() if len(word) > 1]
    return regex.compile("|".join(sorted(words, key=len, reverse=True)))
