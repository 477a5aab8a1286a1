"""An answer written by the language model."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from memories.llm.client import ModelFailed, ask
from memories.llm.grounding import Written, figures
from ranking.answers.statements import Claim
from ranking.search.schemas import Result

_ANSWER = (
    "Answer the question in at most three short statements, from the numbered memories alone. Give each statement the"
    " numbers of the memories that it rests on. Answer every part of the question. Where two memories disagree, give"
    " the one saved later, and mention the other as earlier. If they do not answer the question, give no statements."
)


class _Statement(BaseModel):
    text: Written
    memories: list[int] = Field(max_length=10)


class _Answer(BaseModel):
    statements: list[_Statement] = Field(max_length=5)


def written_claims(organization_id: int, question: str, results: Sequence[Result]) -> list[Claim]:
    """Asks the model for an answer. Drops each citation of what was not retrieved, and each claim left with none."""
    memories = {number: _described(result) for number, result in enumerate(results, 1)}
    # No retries: someone is waiting, and the quoted answer is ready.
    written = ask(organization_id, _ANSWER, {"question": question, "memories": memories}, _Answer, retries=0).statements
    kept = []
    for statement in written:
        cited = [number for number in statement.memories if number in memories]
        source = " ".join([question, *(value for number in cited for value in memories[number].values())])
        if statement.text and cited and figures(statement.text) <= figures(source):
            kept.append(Claim(statement.text, [results[number - 1] for number in cited]))
    if written and not kept:
        raise ModelFailed("The language model's answer did not rest on the memories that it was given.")
    return kept


def _described(result: Result) -> dict[str, str]:
    fields = {"title": result.title, "section": result.heading, "scope": result.scope, "by": result.speaker}
    named = {name: value for name, value in fields.items() if value}
    return {**named, "saved": f"{result.saved_at:%Y-%m-%d}", "text": result.text}
