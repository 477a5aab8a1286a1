"""Reading a question in whichever language it is: in English by its own rules, and otherwise through the glossary."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from unicodedata import normalize

from memories.core.glossary import QUESTION_WORDS, UNITS, Role, Token, glossed
from memories.core.terse import likely_language
from memories.index.languages import ENGLISH
from memories.index.terms import query_terms
from ranking.answers.questions import MOST_PARTS, Question, Word, parts_of

OPENING_TOKENS = 3

_TELLS_AN_AMOUNT = UNITS | {"free", "half"}
_TELLS_A_TIME = frozenset({"time", "before", "after"})


def read_question(text: str, best_result: str = "") -> Question:
    """A question that is too short to show its language is read in that of its best result."""
    language = likely_language(text) or likely_language(best_result) or ENGLISH
    if language == ENGLISH:
        return Question.read(text)
    text = normalize("NFKC", text)
    tokens = glossed(text, language)
    groups = list(_words_of(text, tokens))
    only_small = all(token.role is Role.SMALL for token in tokens)
    words = (
        Word(
            written=(written := text[group[0].start : group[-1].end]),
            terms=query_terms(written, language) if only_small or group[0].role is not Role.SMALL else {},
            is_name=any(token.is_name for token in group),
            often_reworded=group[0].may_be_verb,
        )
        for group in groups
    )
    # Further on, the same words are conjunctions.
    asking = tokens[:OPENING_TOKENS] if " " in text else tokens
    return Question(tuple(words), None, frozenset(sense for token in asking for sense in token.senses), language)


def may_answer(question: Question, sentence: str, language: str) -> bool:
    """Whether a sentence that is not English has the number or the time that the question asks for."""
    if question.asks.isdisjoint({"how_many", "how_long", "when"}):
        return True
    tokens = glossed(sentence, language)
    if "how_many" in question.asks:
        return any(token.key[-1:].isdigit() or token.senses & _TELLS_AN_AMOUNT for token in tokens)
    return any(token.role is Role.VALUE or token.senses & _TELLS_A_TIME for token in tokens)


def split_question(query: str) -> list[str]:
    """Splits "Wann ist das Fest, und was kostet es?" into two questions that each name their subject."""
    language = likely_language(query) or ENGLISH
    if language == ENGLISH:
        return parts_of(query)
    text = normalize("NFKC", query)
    tokens = glossed(text, language)
    cuts = [
        (joint.start, opening.start)
        for joint, opening in pairwise(tokens)
        if (joint.written == "?" or "and" in joint.senses) and opening.senses & QUESTION_WORDS
    ]
    if not 0 < len(cuts) < MOST_PARTS or not any(token.senses & QUESTION_WORDS for token in tokens[:2]):
        return [query]
    starts, ends = [0, *(start for _, start in cuts)], [*(end for end, _ in cuts), len(text)]
    first, *others = (text[start:end].strip(" ,?¿") for start, end in zip(starts, ends, strict=True))
    subject = " ".join(word.written for word in read_question(first, query).subject if not word.often_reworded)
    if not subject:
        return [query]
    refers_back = (all(word.often_reworded for word in read_question(part, query).subject) for part in others)
    later = (f"{part} {subject}" if refers else part for part, refers in zip(others, refers_back, strict=True))
    return [f"{part}?" for part in [first, *later]]


def _words_of(text: str, tokens: Sequence[Token]) -> Iterator[list[Token]]:
    """Joins the tokens of an identifier or a compound, and each run of Chinese or Japanese between small words."""
    word: list[Token] = []
    for token in tokens:
        if word and (Role.SMALL in (word[-1].role, token.role) or text[token.start - 1].isspace()):
            yield word
            word = []
        word.append(token)
    if word:
        yield word
