from pydantic import BaseModel, Field


class RankingReply(BaseModel):
    model: str
    models: list[str] = Field(description="Every model that can be chosen.")
    inherited: bool = Field(description="True everywhere but on the top workspace.")
    can_edit: bool
    set_by: list[str] = Field(description="Every organization admin's email.")
    version: int = Field(description="Shared with the Memories Fade setting.")
