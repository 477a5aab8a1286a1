from uuid import UUID

from pydantic import BaseModel, Field

from memories.forget.forget import Forgetting


class ForgettingReply(BaseModel):
    versions: list[UUID] = Field(description="Its other versions and merges.")
    derived: list[UUID] = Field(description="Facts, digests and merges made from it.")
    traces: dict[str, int] = Field(description="How many uploads and other records that may hold it are erased.")
    staying: list[UUID] = Field(description="Memories that share words with it, and are not forgotten.")

    @classmethod
    def of(cls, plan: Forgetting) -> "ForgettingReply":
        return cls(
            versions=[memory.id for memory in plan.versions],
            derived=[memory.id for memory in plan.derived],
            traces=plan.traces,
            staying=[memory.id for memory in plan.staying],
        )
