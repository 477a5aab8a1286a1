from uuid import UUID

from pydantic import BaseModel, Field

from memories.forget.plan import Preview
from memories.models import Memory


class CopyElsewhere(BaseModel):
    workspace: str
    memory_id: UUID


class ForgettingReply(BaseModel):
    versions: list[UUID] = Field(description="Its other versions and merges that are forgotten with it.")
    derived: list[UUID] = Field(description="Facts, digests and merges made from what is forgotten.")
    near_copies: list[UUID] = Field(description="Memories that read alike. Name them in `also` to forget them too.")
    traces: dict[str, int] = Field(description="How many saved questions and other records of it are erased.")
    staying: list[UUID] = Field(description="Memories here that may share words with it, and are not forgotten.")
    elsewhere: list[CopyElsewhere] = Field(description="Copies in other workspaces that you can read. They stay.")

    @classmethod
    def of(cls, preview: Preview) -> "ForgettingReply":
        plan = preview.plan
        near_copies = plan.relatives.near_copies
        staying = [*plan.kept_versions, *(each for each in near_copies if each not in plan.near_copies)]
        return cls(
            versions=_ids(plan.versions),
            derived=_ids(plan.derived),
            near_copies=_ids(near_copies),
            traces=preview.traces,
            staying=_ids(staying + preview.sources),
            elsewhere=[CopyElsewhere(workspace=copy.workspace.slug, memory_id=copy.id) for copy in preview.elsewhere],
        )


def _ids(memories: list[Memory]) -> list[UUID]:
    return [memory.id for memory in memories]
