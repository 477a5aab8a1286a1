"""Which candidate sentences answer a question, and how well."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import cache, partial
from uuid import UUID

from memories.core.glossary import capitalises_nouns, glossed
from memories.index.closeness import closeness
from memories.index.embedding import Embedder
from memories.index.languages import ENGLISH
from memories.index.matching import terms_held
from memories.index.terms import text_terms
from ranking.answers.candidates import Candidate
from ranking.answers.foreign_questions import may_answer
from ranking.answers.questions import Question, Word

SENTENCES_EMBEDDED = 16
# A sentence scores up to 1 for holding the question's words. These are added or subtracted.
MEANING_WEIGHT = 0.5
DECIDED_BONUS = 0.15
REASON_BONUS = 0.1
RANK_COST = 0.03
LEAST_SCORE = 0.7
# Outside English, a sentence scores this much for its meaning alone, if that is more.
MEANING_ALONE_WEIGHT = 0.9
# The share of a question's words that a memory may lack where no model reads both.
MOST_LACKING = 0.25
# How much closer in meaning the words that a memory lacks must bring the question to it.
LEAST_GAIN = 0.03
LEAST_GAIN_IF_OFTEN_REWORDED = -0.16

_DECIDED = re.compile(r"\b(?:decision|decided|chose|chosen|agreed|conclusion|resolution|outcome)\b", re.IGNORECASE)
_SUPERSEDED = re.compile(r"\b(?:historically|previously|formerly|prior to|in the past|originally)\b", re.IGNORECASE)
_REASON = re.compile(r"\b(?:because|since|so|due to|reason|caused?|to avoid|in order to|therefore)\b", re.IGNORECASE)

Nearness = Callable[[frozenset[Word]], float]
"""The closeness of a sentence to the question without some of its words."""


@dataclass(frozen=True, slots=True)
class Match:
    candidate: Candidate
    score: float
    lacks: frozenset[Word]
    """The question's words that are in neither the sentence nor what it is said about."""
    own_share: float
    """The share of the question's words that the sentence itself holds."""
    answers: bool
    by_meaning: bool
    """Its score owes nothing to the question's words."""


def matches(question: Question, candidates: Sequence[Candidate], model: Embedder | None) -> list[Match]:
    """Scores the likeliest candidates, and returns them best first."""
    if not question.subject:
        return []
    scorer = _Scorer(question, candidates, model)
    fitting = [each for each in candidates if _is_right_kind(question, each)]
    likeliest = sorted(fitting, key=scorer.promise, reverse=True)[:SENTENCES_EMBEDDED]
    return sorted(map(scorer.match, likeliest), key=lambda match: -match.score)


def _is_right_kind(question: Question, each: Candidate) -> bool:
    # A note or a turn is dated, so its citation can answer "When did we…?".
    asks_past_date = {"when", "did"} <= question.asks
    if asks_past_date and (each.from_note or each.result.turn is not None):
        return True
    if each.language != ENGLISH:
        return may_answer(question, each.text, each.language)
    return not question.wanted or bool(question.wanted.search(each.text))


class _Scorer:
    def __init__(self, question: Question, candidates: Sequence[Candidate], model: Embedder | None) -> None:
        self._question, self._subject, self._model = question, question.subject, model
        self._terms = cache(self._terms_in)
        self._meaning = cache(Embedder.embed_query)
        self._memory_terms: dict[UUID, set[str]] = defaultdict(set)
        for each in candidates:
            texts = (each.about, each.result.text, each.result.scope, *each.result.tags)
            self._memory_terms[each.result.memory_id].update(*map(self._terms, texts))

    def promise(self, each: Candidate) -> float:
        """Across languages few words are shared, and then each result's own passage comes before any other passage."""
        return self._by_words(each) + (self._extra(each) if self._is_english(each) else 0)

    def match(self, each: Candidate) -> Match:
        words, missing = self._by_words(each), self._lacking(self._memory_terms[each.result.memory_id])
        by_meaning = False
        if self._model and self._is_english(each):
            near = self._nearness(self._model, each)
            score = words + MEANING_WEIGHT * near(frozenset())
            has_subject = partial(_has_subject, missing, near)
        elif self._model and self._model.multilingual:
            near = self._nearness(self._model, each)
            both, alone = words + MEANING_WEIGHT * near(frozenset()), MEANING_ALONE_WEIGHT * near(frozenset())
            score, by_meaning = max(both, alone), alone > both
            has_subject = partial(self._has_subject_in_any_words, each, missing, near)
        else:
            score = (1 + MEANING_WEIGHT) * words
            has_subject = partial(self._has_subject_in_its_words, missing)
        score += self._extra(each)
        lacks = self._lacking(self._terms(each.text) | self._terms(each.about))
        answers = score >= LEAST_SCORE and has_subject()
        return Match(each, score, lacks, self._share(self._terms(each.text)), answers, by_meaning)

    def _terms_in(self, text: str) -> frozenset[str]:
        """Another language has more forms of a word than its one term finds."""
        language = self._question.language
        forms = () if language == ENGLISH else terms_held(self._question.without(()), text, language)
        return frozenset({*text_terms(text), *forms})

    def _is_english(self, each: Candidate) -> bool:
        return self._question.language == each.language == ENGLISH

    def _by_words(self, each: Candidate) -> float:
        """A word counts most in the sentence, less in its title or section, and least elsewhere in its passage."""
        own = self._terms(each.text)
        near = own | self._terms(each.about)
        passage = near | self._terms(each.result.text)
        return 0.25 * self._share(own) + 0.45 * self._share(near) + 0.3 * self._share(passage)

    def _extra(self, each: Candidate) -> float:
        decided = bool(_DECIDED.search(f"{each.result.heading} {each.text}")) - bool(_SUPERSEDED.search(each.text))
        gives_reason = "why" in self._question.asks and _gives_reason(each)
        rank = list(self._memory_terms).index(each.result.memory_id)
        return DECIDED_BONUS * decided + REASON_BONUS * gives_reason - RANK_COST * rank

    def _nearness(self, model: Embedder, each: Candidate) -> Nearness:
        vector = model.embed(f"{each.about}: {each.text}" if each.about else each.text)
        return lambda without: closeness(model, float(vector @ self._meaning(model, self._question.without(without))))

    def _has_subject_in_any_words(self, each: Candidate, lacks: frozenset[Word], near: Nearness) -> bool:
        """For a model that reads both, where all the words may differ. A name too may be translated, or be a noun."""
        shares_words = len(lacks) < len(self._subject)
        if names := frozenset(word for word in lacks if word.is_name):
            may_be_noun = capitalises_nouns(self._question.language) and not shares_words
            must_be_spelt_so = each.language == self._question.language and not may_be_noun
            if must_be_spelt_so or not all(word.written.istitle() for word in names) or _gain(names, near) < LEAST_GAIN:
                return False
        return not (lacks and shares_words) or _covers(lacks, near)

    def _has_subject_in_its_words(self, lacks: frozenset[Word]) -> bool:
        """Where no model reads both, the memory may lack a verb, and of a long question a few words more."""
        needed = [word for word in lacks if not word.often_reworded]
        return not any(word.is_name for word in lacks) and len(needed) <= MOST_LACKING * len(self._subject)

    def _lacking(self, terms: Container[str]) -> frozenset[Word]:
        return frozenset(word for word in self._subject if not word.is_in(terms))

    def _share(self, terms: Container[str]) -> float:
        return sum(word.is_in(terms) for word in self._subject) / len(self._subject)


def _has_subject(lacks: frozenset[Word], near: Nearness) -> bool:
    """Whether the memory holds each word of the question, or something that means the same. A name must be there."""
    return not lacks or (not any(word.is_name for word in lacks) and _covers(lacks, near))


def _covers(lacks: frozenset[Word], near: Nearness) -> bool:
    """Whether the memory has the meaning of the words that it lacks.

    "Log retention" is nearer to "We keep logs for 90 days" than "log" is, so the note covers "retention".
    "Budget for the launch" is further from a launch plan than "the launch" is, so the plan has no budget.
    """
    least = LEAST_GAIN_IF_OFTEN_REWORDED if all(word.often_reworded for word in lacks) else LEAST_GAIN
    return _gain(lacks, near) >= least


def _gain(words: frozenset[Word], near: Nearness) -> float:
    return near(frozenset()) - near(words)


def _gives_reason(each: Candidate) -> bool:
    if each.language == ENGLISH:
        return bool(_REASON.search(each.text))
    return any("because" in token.senses for token in glossed(each.text, each.language))
