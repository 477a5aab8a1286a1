from uuid import UUID

from pydantic import BaseModel, Field

from ranking.search.schemas import Result


class AnswerReply(BaseModel):
    answer: str = Field(description="Each statement is followed by its citations, as in [1].")
    sources: list[Result] = Field(description="The cited results: [1] is the first. Empty if it does not know.")
    quoted: bool = Field(description="False if a language model wrote the answer.")
    search_id: UUID | None
    notice: str | None = Field(description="Set if the language model failed, or the search went by words alone.")
