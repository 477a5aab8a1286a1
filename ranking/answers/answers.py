"""A short answer to a question, with citations."""

from dataclasses import dataclass

from memories.llm.client import ModelFailed, enabled_for
from orgs.access import Actor
from orgs.models import Workspace
from ranking.answers.llm_answer import written_statements
from ranking.answers.quotes import best_quotes
from ranking.answers.statements import Statement
from ranking.queries import Query
from ranking.search.schemas import Result, SearchReply
from ranking.search.search import search

RESULTS_READ = 6
UNKNOWN = "I don't know. No memory here answers that."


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
        return " ".join(cited) or UNKNOWN


def answer(actor: Actor, workspace: Workspace, query: Query) -> Answer:
    found = search(actor, workspace, query)
    results = [result for result in found.results if not result.weak][:RESULTS_READ]
    if not results:
        return Answer(found, [], [], notice=found.notice)
    notice = found.notice
    if enabled_for(workspace.organization_id):
        try:
            written = written_statements(workspace.organization_id, query.query, results)
            return Answer(found, *_renumbered(written, results), quoted=False, notice=notice)
        except ModelFailed as failure:
            notice = f"{failure} This answer is quoted instead. {notice or ''}".strip()
    quotes = best_quotes(query.query, [result.text for result in results])
    return Answer(found, *_renumbered(quotes, results), notice=notice)


def _renumbered(statements: list[Statement], results: list[Result]) -> tuple[list[Statement], list[Result]]:
    """Only the cited results, numbered in the order in which they are first cited."""
    cited = list(dict.fromkeys(number for each in statements for number in each.citations))
    return (
        [Statement(each.text, sorted({cited.index(number) + 1 for number in each.citations})) for each in statements],
        [results[number - 1] for number in cited],
    )
