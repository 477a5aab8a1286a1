from orgs.models.audit import AuditEntry
from orgs.models.cache import CacheEntry
from orgs.models.invitations import Invitation
from orgs.models.oauth import OAuthGrant
from orgs.models.roles import OrganizationPermission, Role, WorkspacePermission
from orgs.models.submissions import FormSubmission
from orgs.models.tokens import Token
from orgs.models.users import User
from orgs.models.workspaces import Organization, Workspace

__all__ = [
    "AuditEntry",
    "CacheEntry",
    "FormSubmission",
    "Invitation",
    "OAuthGrant",
    "Organization",
    "OrganizationPermission",
    "Role",
    "Token",
    "User",
    "Workspace",
    "WorkspacePermission",
]
