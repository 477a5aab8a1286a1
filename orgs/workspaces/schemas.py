from pydantic import BaseModel, Field

from orgs.access import Right
from orgs.models import Workspace


class OrganizationReply(BaseModel):
    slug: str
    name: str


class WorkspaceReply(BaseModel):
    slug: str
    name: str
    kind: Workspace.Kind
    archived: bool
    rights: list[Right] = Field(description="What this token may do there.")

    @classmethod
    def of(cls, workspace: Workspace, rights: frozenset[Right]) -> "WorkspaceReply":
        return cls(
            slug=workspace.slug,
            name=workspace.name,
            kind=Workspace.Kind(workspace.kind),
            archived=workspace.is_archived,
            rights=[right for right in Right if right in rights],
        )
