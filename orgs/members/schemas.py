from datetime import datetime

from pydantic import BaseModel, Field

from orgs.inputs import Write
from orgs.models import Invitation, Role, WorkspacePermission
from orgs.names import Email, RoleName


class NewInvitation(Write):
    email: Email
    role: RoleName


class MemberReply(BaseModel):
    id: int = Field(description="The person's id, the same in every workspace.")
    email: str
    role: Role
    active: bool
    service_account: bool

    @classmethod
    def of(cls, held: WorkspacePermission) -> "MemberReply":
        user = held.user
        return cls(
            id=user.pk, email=user.email, role=held.role, active=user.is_active, service_account=user.is_service_account
        )


class InvitationReply(BaseModel):
    id: int
    email: str
    role: Role
    expires_at: datetime
    emailed: bool
    link: str | None = Field(description="Given once, on creation, and only if it was not emailed.")

    @classmethod
    def of(cls, invitation: Invitation, link: str | None = None) -> "InvitationReply":
        return cls(
            id=invitation.pk,
            email=invitation.email,
            role=Role(invitation.role),
            expires_at=invitation.expires_at,
            emailed=invitation.emailed,
            link=link,
        )
