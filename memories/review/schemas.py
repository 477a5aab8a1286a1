"""The request and reply bodies of the review routes."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from memories.core.drafts import Text
from memories.core.schemas import FromAttributes, ItemReply, MemoryReply
from orgs.inputs import Write

MAX_IN_BULK = 100


class Wording(Write):
    text: Text


class Bulk(Write):
    ids: Annotated[list[UUID], Field(min_length=1, max_length=MAX_IN_BULK)] = Field(description="Review items.")
    action: Literal["confirm", "reject", "keep_both", "conflict", "archive"]


class Reconciling(Write):
    reconcile_automatically: Annotated[bool, Field(strict=True)]


class ReconcilingReply(BaseModel):
    reconcile_automatically: bool


class SettledReply(BaseModel):
    item: ItemReply
    memory: MemoryReply = Field(description="The newcomer, or the rewording or merge that took its place.")


class BulkReply(BaseModel):
    settled: list[UUID]
    refused: dict[str, str] = Field(description="For each other item, by id, why it was not settled.")


class ScanReply(FromAttributes):
    running: bool
    finished: bool = Field(description="False if it stopped early with many items raised. Start it again to go on.")
    total: int
    checked: int
    raised: int
