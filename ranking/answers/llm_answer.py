"""An answer written by the language model."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from memories.llm.client import ModelFailed, ask
from memories.llm.grounding import Written, figures
from ranking.answers.statements import Statement
from ranking.search.schemas import Result

_ANSWER = (
    "Answer the question in at most three short statements, from the numbered memories alone. Give each statement the"
    " numbers of the memories that it rests on. If they do not answer the question, give no statements."
)


class _Statement(BaseModel):
    text: Written
    memories: list[int] = Field(max_length=10)


class _Answer(BaseModel):
    statements: list[_Statement] = Field(max_length=5)


def written_statements(organization_id: int, question: str, results: Sequence[Result]) -> list[Statement]:
    """A citation of anything that was not retrieved is dropped, and so is a statement left with none."""
    memories = {
        number: {"saved": f"{result.saved_at:%Y-%m-%d}", "by": result.speaker or "", "text": result.text}
        for number, result in enumerate(results, 1)
    }
    # No retries: someone is waiting, and the quoted answer is ready.
    written = ask(organization_id, _ANSWER, {"question": question, "memories": memories}, _Answer, retries=0).statements
    kept = []
    for statement in written:
        cited = [number for number in statement.memories if number in memories]
        source = " ".join([question, *(value for number in cited for value in memories[number].values())])
        if statement.text and cited and figures(statement.text) <= figures(source):
            kept.append(Statement(statement.text, cited))
    if written and not kept:
        raise ModelFailed("The language model's answer did not rest on the memories that it was given.")
    return kept
