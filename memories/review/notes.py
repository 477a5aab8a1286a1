"""A note's text, analysed lazily as a comparison needs it."""

from abc import ABC, abstractmethod
from itertools import chain
from typing import Self

from django.utils.functional import cached_property

from memories.core.glossary import Token, glossed
from memories.core.sentences import sentence_digests, sentences, topic_words
from memories.core.terse import likely_language
from memories.index.languages import ENGLISH
from memories.review.change_statements import READ_CHARACTERS, ReportedChange, content_words, reported_changes
from memories.review.differences import Statement
from memories.review.foreign_changes import claim_words, glossed_changes
from memories.review.foreign_differences import GlossedStatement
from memories.sameness import loose_digest

BRIEF_WORDS = 11
DIFFERING_CHARACTERS = 10_000


class Reading(ABC):
    """A text as read in one language."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    @abstractmethod
    def changes(self) -> list[ReportedChange]: ...

    @cached_property
    @abstractmethod
    def claims(self) -> list[frozenset[str]]:
        """The content words of each sentence."""

    @abstractmethod
    def takes_up(self, old: Self) -> bool:
        """Whether it speaks of the subject that the other opens on."""

    @cached_property
    def topic(self) -> frozenset[str]:
        return frozenset().union(*self.claims)

    @cached_property
    def is_brief(self) -> bool:
        return len(self.text) <= 20 * BRIEF_WORDS and sum(map(len, self.claims)) <= BRIEF_WORDS


class EnglishReading(Reading):
    @cached_property
    def statement(self) -> Statement:
        return Statement(self.text)

    @cached_property
    def changes(self) -> list[ReportedChange]:
        return reported_changes(self.text)

    @cached_property
    def claims(self) -> list[frozenset[str]]:
        return [frozenset(content_words(sentence)) for sentence in sentences(self.text[:READ_CHARACTERS])]

    def takes_up(self, old: Self) -> bool:
        return not set(topic_words(old.text)[:1]).isdisjoint(topic_words(self.text))


class GlossedReading(Reading):
    def __init__(self, text: str, language: str) -> None:
        super().__init__(text)
        self._language = language

    @cached_property
    def statement(self) -> GlossedStatement:
        """Of its opening only, since each neighbour is read so, and a note may be a megabyte."""
        return GlossedStatement(list(chain.from_iterable(self._sentences)), self._language)

    def apart_from(self, other: Self) -> GlossedStatement:
        """Of a long note, reads the sentences that the other lacks."""
        if max(len(self.text), len(other.text)) <= READ_CHARACTERS:
            return self.statement
        known = set(sentences(other.text))
        own = " ".join(sentence for sentence in sentences(self.text) if sentence not in known)
        return GlossedStatement(glossed(own[:DIFFERING_CHARACTERS], self._language), self._language)

    @cached_property
    def changes(self) -> list[ReportedChange]:
        return [change for sentence in self._sentences for change in glossed_changes(sentence)]

    @cached_property
    def claims(self) -> list[frozenset[str]]:
        return [frozenset(claim_words(sentence)) for sentence in self._sentences]

    def takes_up(self, old: Self) -> bool:
        """Word order is freer than in English, so either may open on the subject. The other must say more of it."""
        openings = {word for each in (self, old) for word in claim_words(chain.from_iterable(each._sentences))[:1]}
        return bool(openings & self.topic & old.topic and old.topic - self.topic)

    @cached_property
    def _sentences(self) -> list[list[Token]]:
        return [glossed(sentence, self._language) for sentence in sentences(self.text[:READ_CHARACTERS])]


AnyReading = EnglishReading | GlossedReading


class Note:
    def __init__(self, text: str, *, is_english: bool = False) -> None:
        self.text, self._is_english = text, is_english
        self.in_english = EnglishReading(text)
        self._glossed: dict[str, GlossedReading] = {}

    @cached_property
    def language(self) -> str | None:
        return ENGLISH if self._is_english else likely_language(self.text)

    @cached_property
    def sentences(self) -> frozenset[str]:
        return frozenset(sentence_digests(self.text))

    @cached_property
    def loose_digest(self) -> str:
        return loose_digest(self.text)

    def glossed(self, language: str) -> GlossedReading:
        return self._glossed.setdefault(language, GlossedReading(self.text, language))

    def read_in(self, language: str | None) -> AnyReading:
        return self.glossed(language) if language and language != ENGLISH else self.in_english
