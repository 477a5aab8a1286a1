"""A short answer to a question, with citations."""

from dataclasses import dataclass
from itertools import chain, zip_longest

from django.utils import timezone

from memories.index.embedding import Embedder, embedder_in
from memories.index.spelling import with_guesses
from memories.llm.client import ModelFailed, enabled_for
from orgs.access import Actor
from orgs.models import Workspace
from ranking.answers.foreign_questions import split_question
from ranking.answers.llm_answer import written_claims
from ranking.answers.quotes import opening_claims, quoted_claims
from ranking.answers.statements import Claim, Statement, numbered
from ranking.queries import Query
from ranking.search.reading import read_query
from ranking.search.schemas import Result, SearchReply
from ranking.search.search import search

RESULTS_READ = 10
RESULTS_SENT_TO_MODEL = 6
UNKNOWN = "I don't know. No memory here answers that."
UNKNOWN_PART = "I don't know the answer to the {} part of the question."
_ORDINALS = ("first", "second", "third")


@dataclass(frozen=True, slots=True)
class Answer:
    search: SearchReply
    statements: list[Statement]
    sources: list[Result]
    """The cited results: citation 1 is the first."""
    quoted: bool = True
    notice: str | None = None

    @property
    def text(self) -> str:
        cited = (f"{each.text} {''.join(f'[{number}]' for number in each.citations)}" for each in self.statements)
        return " ".join(map(str.rstrip, cited)) or UNKNOWN


@dataclass(frozen=True, slots=True)
class _Part:
    """One of the questions in a query, and what a search for it found."""

    query: Query
    found: SearchReply

    @property
    def results(self) -> list[Result]:
        return [result for result in self.found.results if not result.weak][:RESULTS_READ]


def answer(actor: Actor, workspace: Workspace, query: Query) -> Answer:
    """Answers from the results that are not weak. Only the search for the whole query is recorded."""
    found = search(actor, workspace, query)
    queries = [query.model_copy(update={"query": text}) for text in split_question(query.query)]
    parts = [_Part(each, found if each == query else search(actor, workspace, each, record=False)) for each in queries]
    notice = found.notice
    if any(part.results for part in parts) and enabled_for(workspace.organization_id):
        try:
            written = written_claims(workspace.organization_id, query.query, _best_of_each(parts))
            return Answer(found, *numbered(written), quoted=False, notice=notice)
        except ModelFailed as failure:
            notice = f"{failure} This answer is quoted instead. {notice or ''}".strip()
    return Answer(found, *numbered(_quoted(parts, embedder_in(workspace.id))), notice=notice)


def _best_of_each(parts: list[_Part]) -> list[Result]:
    in_turns = chain.from_iterable(zip_longest(*(part.results for part in parts)))
    distinct = {(result.memory_id, result.text): result for result in in_turns if result}
    return list(distinct.values())[:RESULTS_SENT_TO_MODEL]


def _quoted(parts: list[_Part], model: Embedder | None) -> list[Claim]:
    answers = [_quoted_for(part, model) for part in parts]
    if not any(answers):
        return []
    claims: dict[str, Claim] = {}
    for ordinal, given in zip(_ORDINALS, answers, strict=False):
        for claim in given or [Claim(UNKNOWN_PART.format(ordinal), [])]:
            claims.setdefault(claim.text, claim)
    return list(claims.values())


def _quoted_for(part: _Part, model: Embedder | None) -> list[Claim]:
    understood, results = part.found.understood, part.results
    subject = with_guesses(read_query(part.query, timezone.now()).subject, understood.corrections)
    if not subject:  # "What changed last week?"
        return opening_claims(results)
    in_period = [
        result
        for result in results
        if (understood.since or result.saved_at) <= result.saved_at
        and (understood.until is None or result.saved_at < understood.until)
    ]
    return quoted_claims(subject, in_period or results, model)
