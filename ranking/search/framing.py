"""Telling the subject of a question about time from the words that only frame it."""

import re
from enum import Enum

from memories.index.english import COMMON_WORDS, stem

# With this many words of its own, a subject outweighs the frame anyway, and the model reads the question better whole.
LONG_SUBJECT = 4


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


# They ask what went on. A query with nothing else, such as "what changed last week?", has no subject.
_FRAMING = _stems(
    """
    activity affect anybody anyone anything around back catch change concern cover development discuss done else ever
    everything evolve exactly far find get give go going happen highlight history important info information interesting
    involve know learn look make many modification modify much new news notable noteworthy occur overview people
    please progress recap regard relate relevant remind say see show somebody someone something stuff summarise
    summarize summary tell thing touch up work
    """
)
# They frame a subject ("commits about Redis"), and are one when there is no other ("commits last week").
_GENERIC = _stems(
    """
    adjustment bump commit decide deliver edit effort entry event improvement item kind land list memory mention merge
    note pin place record release report run same save ship state status take team tweak update upgrade use version
    """
)
# In this form, these framing words more often name a thing: "development", but not "developments".
_NOUNS = {"change", "development", "history", "information", "people"}
_OPENERS = {"what", "which", "how", "who", "any", "anything", "the"}
_WORD = re.compile(r"\w\S*")
_PUNCTUATION = re.compile(r"(?:['’]s)?[?!.,:;)\"”]*$")
_BEFORE_A_SUBJECT = {"about", "with", "to", "on", "regarding", "concerning", "around", "for", "of"}
_BEFORE_A_VERB = {"we", "i", "you", "they", "anyone", "anybody", "someone", "team"}


class _Role(Enum):
    COMMON, FRAMING, GENERIC, SUBJECT = range(4)


def subject_of(text: str) -> tuple[str, frozenset[str]]:
    """Returns the text without its framing words, and the terms left in it that should count for little."""
    found = list(_WORD.finditer(text))
    written = [_PUNCTUATION.sub("", word[0]) for word in found]
    roles = [_role(written, place, shouted=text.isupper()) for place in range(len(found))]
    subjects = roles.count(_Role.SUBJECT)
    if not subjects and _Role.GENERIC not in roles:
        return "", frozenset()

    def stems(*wanted: _Role) -> frozenset[str]:
        return frozenset(stem(word.lower()) for word, role in zip(written, roles, strict=True) if role in wanted)

    minor = stems(_Role.FRAMING, _Role.GENERIC) - stems(_Role.SUBJECT) if subjects else frozenset()
    for word, role in reversed(list(zip(found, roles, strict=True))):
        if role is _Role.FRAMING and subjects < LONG_SUBJECT:
            text = text[: word.start()] + "?" * word[0].endswith("?") + text[word.end() :]
    return re.sub(r" (?=[?.!,]+(?: |$))", "", " ".join(text.split())).strip(":, "), minor


def _role(words: list[str], place: int, *, shouted: bool) -> _Role:
    word = words[place].lower()
    before = words[place - 1].lower() if place else ""
    if place and words[place][:1].isupper() and word != "i" and not shouted and len(word) > 1 and word not in _OPENERS:
        return _Role.SUBJECT
    if word in COMMON_WORDS:
        return _Role.COMMON
    if stem(word) in _FRAMING:
        return _Role.GENERIC if _is_asked_about([each.lower() for each in words], place) else _Role.FRAMING
    # As in "what did we ship for billing?".
    is_verb = before in _BEFORE_A_VERB and not _BEFORE_A_SUBJECT.isdisjoint(words[place + 1 : place + 3])
    return _Role.GENERIC if is_verb or stem(word) in _GENERIC else _Role.SUBJECT


def _is_asked_about(words: list[str], place: int) -> bool:
    """As in "news about history" or "people changes", but not "catch me up on everything" or "notable changes"."""
    word, before, after = words[place], words[:place], words[place + 1 :]
    if word in _NOUNS and (after == ["changes"] or (before[-2:] in ([], ["happened", "to"]) and not after)):
        return True
    return not after and before[-1:] in (["about"], ["with"], ["regarding"]) and not word.endswith("thing")
