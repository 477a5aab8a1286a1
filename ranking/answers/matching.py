"""Which candidate sentences answer a question, and how well."""

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cache
from uuid import UUID

from memories.index.closeness import closeness
from memories.index.embedding import Embedder, Vector
from memories.index.terms import text_terms
from ranking.answers.candidates import Candidate
from ranking.answers.questions import Question, Word

SENTENCES_EMBEDDED = 16
# A sentence scores up to 1 for holding the question's words. These are added or subtracted.
MEANING_WEIGHT = 0.5
DECIDED_BONUS = 0.15
REASON_BONUS = 0.1
RANK_COST = 0.03
LEAST_SCORE = 0.7
# How much closer in meaning the words that a memory lacks must bring the question to it.
LEAST_GAIN = 0.03
LEAST_GAIN_IF_OFTEN_REWORDED = -0.16

_DECIDED = re.compile(r"\b(?:decision|decided|chose|chosen|agreed|conclusion|resolution|outcome)\b", re.IGNORECASE)
_SUPERSEDED = re.compile(r"\b(?:historically|previously|formerly|prior to|in the past|originally)\b", re.IGNORECASE)
_REASON = re.compile(r"\b(?:because|since|so|due to|reason|caused?|to avoid|in order to|therefore)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Match:
    candidate: Candidate
    score: float
    lacks: frozenset[Word]
    """The question's words that are in neither the sentence nor what it is said about."""
    own_share: float
    """The share of the question's words that the sentence itself holds."""
    answers: bool


def matches(question: Question, candidates: Sequence[Candidate], model: Embedder) -> list[Match]:
    """Scores the likeliest candidates, and returns them best first."""
    if not question.subject:
        return []
    scorer = _Scorer(question, candidates, model)
    fitting = [each for each in candidates if _is_right_kind(question, each)]
    likeliest = sorted(fitting, key=scorer.by_words, reverse=True)[:SENTENCES_EMBEDDED]
    return sorted(map(scorer.match, likeliest), key=lambda match: -match.score)


def _is_right_kind(question: Question, each: Candidate) -> bool:
    # A note or a turn is dated, so its citation can answer "When did we…?".
    dated = question.asks_past_date and (each.from_note or each.result.turn is not None)
    return dated or not question.wanted or bool(question.wanted.search(each.text))


class _Scorer:
    def __init__(self, question: Question, candidates: Sequence[Candidate], model: Embedder) -> None:
        self._model = model
        self._question, self._subject = question, question.subject
        self._terms = cache(lambda text: frozenset(text_terms(text)))
        self._meaning = cache(model.embed_query)
        self._memory_terms: dict[UUID, set[str]] = defaultdict(set)
        for each in candidates:
            texts = (each.about, each.result.text, each.result.scope, *each.result.tags)
            self._memory_terms[each.result.memory_id].update(*map(self._terms, texts))

    def by_words(self, each: Candidate) -> float:
        """A word counts most in the sentence, less in its title or section, and least elsewhere in its passage."""
        own = self._terms(each.text)
        near = own | self._terms(each.about)
        passage = near | self._terms(each.result.text)
        words = 0.25 * self._share(own) + 0.45 * self._share(near) + 0.3 * self._share(passage)
        decided = bool(_DECIDED.search(f"{each.result.heading} {each.text}")) - bool(_SUPERSEDED.search(each.text))
        gives_reason = self._question.asks_why and bool(_REASON.search(each.text))
        rank = list(self._memory_terms).index(each.result.memory_id)
        return words + DECIDED_BONUS * decided + REASON_BONUS * gives_reason - RANK_COST * rank

    def match(self, each: Candidate) -> Match:
        vector = self._model.embed(f"{each.about}: {each.text}" if each.about else each.text)
        score = self.by_words(each) + MEANING_WEIGHT * self._closeness(vector)
        lacks = self._lacking(self._terms(each.text) | self._terms(each.about))
        answers = score >= LEAST_SCORE and self._has_subject(each, vector)
        return Match(each, score, lacks, self._share(self._terms(each.text)), answers)

    def _has_subject(self, each: Candidate, vector: Vector) -> bool:
        """Whether the memory holds each word of the question, or something that means the same.

        "Log retention" is nearer to "We keep logs for 90 days" than "log" is, so the note covers "retention".
        "Budget for the launch" is further from a launch plan than "the launch" is, so the plan has no budget.
        """
        lacks = self._lacking(self._memory_terms[each.result.memory_id])
        if not lacks or any(word.is_name for word in lacks):
            return not lacks
        gain = self._closeness(vector) - self._closeness(vector, without=lacks)
        return gain >= (LEAST_GAIN_IF_OFTEN_REWORDED if all(word.often_reworded for word in lacks) else LEAST_GAIN)

    def _closeness(self, vector: Vector, without: Container[Word] = ()) -> float:
        return closeness(self._model, float(vector @ self._meaning(self._question.without(without))))

    def _lacking(self, terms: Container[str]) -> frozenset[Word]:
        return frozenset(word for word in self._subject if not word.is_in(terms))

    def _share(self, terms: Container[str]) -> float:
        return sum(word.is_in(terms) for word in self._subject) / len(self._subject)
