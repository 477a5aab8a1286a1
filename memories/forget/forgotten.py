"""The memories being forgotten, and whether another text quotes them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import punctuation

from django.db.models import QuerySet, Sum
from django.db.models.functions import Length
from django.utils.functional import cached_property

from memories.index.english import COMMON_WORDS
from memories.index.joined import joined_in
from memories.index.languages import language_of
from memories.index.postings import POSTING
from memories.index.stop_words import without_small_words
from memories.index.terms import text_terms
from memories.models import Entry, Memory, PostingBlock, Turn
from orgs.models import User, Workspace

# A shorter word that no other memory happens to use, such as "staff", is no sign of a quotation.
TELLING_LETTERS = 8
TELLING_CHARACTERS_WITH_A_DIGIT = 4
MIN_WORDS_QUOTED_WHOLE = 3
MAX_CHARACTERS_QUOTED_WHOLE = 2000


@dataclass(frozen=True)
class Forgotten:
    """Use it before the memories are deleted: it reads their texts, turns and index entries."""

    workspace: Workspace
    memories: Sequence[Memory]
    forgotten_by: User | None

    def is_quoted_in(self, text: str, known_from: Sequence[Memory] = ()) -> bool:
        """Whether the text holds one of the notes whole, or a word that no other memory has.

        That word must look like a name or a code, or most of the text's words must be the memories' too.
        Words that the `known_from` memories have do not count.
        """
        folded = text.casefold()
        if any(note in folded for note in self._notes):
            return True
        terms = _uncommon_terms(text)
        rare = (terms & self._rare_terms) - _terms_of(known_from)
        return any(map(_is_telling, rare)) or (bool(rare) and 2 * len(terms & self._terms) > len(terms))

    def has_every_word_of(self, text: str) -> bool:
        terms = _uncommon_terms(text)
        return bool(terms) and terms <= self._terms

    @cached_property
    def _notes(self) -> list[str]:
        short = _stored(self.memories).alias(size=Length("text")).filter(size__lte=MAX_CHARACTERS_QUOTED_WHOLE)
        notes = {text.strip().casefold() for text in short.values_list("text", flat=True)}
        return [note for note in notes if len(note.split()) >= MIN_WORDS_QUOTED_WHOLE]

    @cached_property
    def _terms(self) -> set[str]:
        return _terms_of(self.memories)

    @cached_property
    def _rare_terms(self) -> set[str]:
        """The terms that no other current memory in the workspace has."""
        own: Counter[str] = Counter()
        for terms in Entry.objects.filter(memory__in=self.memories).values_list("terms", flat=True).iterator():
            own.update(terms)
        blocks = PostingBlock.objects.filter(workspace=self.workspace, term__in=self._terms)
        sizes = blocks.values_list("term").annotate(size=Sum(Length("postings")))
        return self._terms - {term for term, size in sizes if size // POSTING.itemsize > own[term]}


def _uncommon_terms(text: str) -> set[str]:
    # Not `query_terms`, which is several times slower: this runs on every search record of the workspace.
    rest = without_small_words(text, language_of(text))
    words = (word for word in rest.split() if word.strip(punctuation).lower() not in COMMON_WORDS)
    return {*text_terms(" ".join(words)), *(joined.terms[0] for joined in joined_in(text))}


def _terms_of(memories: Sequence[Memory]) -> set[str]:
    # Versions share most of their words, so each distinct word is turned into terms once.
    words: set[str] = set()
    for text in _texts(memories):
        # A phone number is quoted with or without its spaces.
        words.update(text.split(), *(joined.terms for joined in joined_in(text)))
    return set(text_terms(" ".join(words)))


def _texts(memories: Sequence[Memory]) -> Iterator[str]:
    for memory in memories:
        yield from (memory.title, memory.key, *memory.tags)
    if memories:
        yield from _stored(memories).values_list("text", flat=True).iterator(20)
        yield from Turn.objects.filter(memory__in=memories).values_list("text", flat=True).iterator(200)


def _stored(memories: Sequence[Memory]) -> QuerySet[Memory]:
    return Memory.objects.filter(id__in=[memory.id for memory in memories])


def _is_telling(term: str) -> bool:
    return len(term) >= (TELLING_LETTERS if term.isalpha() else TELLING_CHARACTERS_WITH_A_DIGIT)
