"""A whole text or query in all of its words' forms, and where the two meet."""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice

import regex

from memories.index.forms import DOUBTFUL_SHARE, Form, accented_term, indexed_terms, sought_forms
from memories.index.joined import joined_in, runs_of_groups
from memories.index.languages import CHARACTERS_READ, ENGLISH, LANGUAGES, is_foreign, language_of, possible_languages
from memories.index.terms import WRITTEN_WORD, places_of, plain_term, query_terms, text_terms

LONGEST_WORD = 40
# Each form costs index probes, and a pasted prompt has hundreds of words.
MOST_WORDS_WITH_FORMS = 32
MOST_WORDS_TAKEN_APART = 6

_ALL_LANGUAGES = frozenset(LANGUAGES) - {ENGLISH}
_DIGIT = regex.compile(r"\p{N}")


@dataclass(slots=True)
class Sought:
    """The other forms of one of a query's terms."""

    forms: list[Form] = field(default_factory=list)
    exact: str | None = None
    """The term that its accents give. An entry that has the plain term without this one may mean another word."""

    @property
    def terms(self) -> list[str]:
        return [*filter(None, [self.exact]), *(term for form in self.forms for part in form.parts for term in part)]


def index_terms(text: str, context: str = "") -> Counter[str]:
    """Returns all of a text's terms. A title or a short turn is taken to be in the language of its `context`."""
    terms = text_terms(text)
    others = Counter(chain.from_iterable(each for _, _, each in _other_terms(text, _languages_of(text, context))))
    return terms | others if others else terms


def query_forms(query: str, terms: Container[str], foreign: Container[str] = ()) -> dict[str, Sought]:
    """Returns the other forms of those of the query's `terms` that have any.

    The words whose terms are in `foreign` are read as foreign even if nothing in the query says so.
    """
    sought: dict[str, Sought] = defaultdict(Sought)
    all_foreign = is_foreign(query)
    if all_foreign or foreign or not query.isascii():
        possible = possible_languages(query)
        if not all_foreign:
            possible |= _ALL_LANGUAGES if not possible or len(query.split()) <= 2 else set()
        words = {word[0]: term for word in _words_in(query) if (term := plain_term(word[0])) in terms}
        longest = sorted(words, key=len, reverse=True)
        for place, word in enumerate(islice(longest, MOST_WORDS_WITH_FORMS)):
            if all_foreign or words[word] in foreign or not word.isascii():
                forms, each = sought_forms(word, possible), sought[words[word]]
                each.forms += [form for form in forms if form.in_one_word or place < MOST_WORDS_TAKEN_APART]
                each.exact = accented_term(word)
    for joined in islice(joined_in(query), MOST_WORDS_WITH_FORMS):
        for term in text_terms(query[joined.start : joined.end]):
            if term in terms and joined.pieces_differ:
                sought[term].exact = joined.terms[0]
            elif term in terms:
                sought[term].forms.append(Form(1.0, (joined.terms,)))
    return dict(sought)


def terms_held(query: str, text: str, language: str | None = None) -> set[str]:
    """Returns those of `query_terms(query, language)` that the text holds, in any form."""
    terms = query_terms(query, language)
    held = index_terms(text)
    sought = query_forms(query, terms, terms if is_foreign(text) else ())
    others = {term for term, each in sought.items() if any(_holds(held, form) for form in _certain(each))}
    return (terms.keys() & held.keys()) | others


def matched_spans(text: str, query: str) -> list[tuple[int, int]]:
    """Returns the (start, end) of each place where `text` holds a word of the query, merged and in order."""
    terms = query_terms(query)
    sought = query_forms(query, terms, terms if is_foreign(text) else ())
    spans: list[tuple[int, int]] = []
    for start, end in sorted([*places_of(terms, text), *_places_of_forms(terms, sought, text)]):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def _places_of_forms(terms: Collection[str], sought: Mapping[str, Sought], text: str) -> Iterator[tuple[int, int]]:
    words = list(_other_terms(text, possible_languages(text) if sought else frozenset()))
    everywhere = {*text_terms(text), *(term for _, _, each in words for term in each)} if sought else set()
    forms = [form for each in sought.values() for form in each.forms if _holds(everywhere, form)]
    # Only a compound's grams say nothing one by one.
    grams = [form for form in forms if form.in_one_word and len(form.parts) > 1]
    enough = {term for form in forms if form not in grams for part in form.parts for term in part}
    if enough:
        yield from places_of(enough, text)
    enough.update(terms)
    for start, end, held in words:
        if not enough.isdisjoint(held) or any(_holds(held, form) for form in grams):
            yield start, end


def _other_terms(text: str, languages: frozenset[str]) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    """Yields the start, the end and the terms of whatever has more than its plain terms."""
    for word in _words_in(text) if languages or not text.isascii() else ():
        if languages or not word[0].isascii():
            yield *word.span(), indexed_terms(word[0], languages)
    for joined in joined_in(text):
        yield (
            joined.start,
            joined.end,
            tuple(dict.fromkeys([*joined.terms, *runs_of_groups(text[joined.start : joined.end])])),
        )


def _words_in(text: str) -> Iterator[regex.Match[str]]:
    return (word for word in WRITTEN_WORD.finditer(text) if len(word[0]) <= LONGEST_WORD and not _DIGIT.search(word[0]))


def _languages_of(text: str, context: str) -> frozenset[str]:
    if context and not language_of(text) and (language := language_of(context)):
        if language != ENGLISH:
            own = possible_languages(text)
            return possible_languages(context[:CHARACTERS_READ]) if language in own or not own else own
        if text.isascii():
            return frozenset()
    return possible_languages(text)


def _certain(sought: Sought) -> Iterator[Form]:
    return (form for form in sought.forms if form.share >= DOUBTFUL_SHARE)


def _holds(terms: Container[str], form: Form) -> bool:
    return all(any(term in terms for term in part) for part in form.parts)
