from pydantic import BaseModel, Field


class FadeReply(BaseModel):
    enabled: bool
    strength: float
    inherited: bool = Field(description="True everywhere but on the top workspace.")
    can_edit: bool
    set_by: list[str] = Field(description="Every organization admin's email.")
    version: int
