"""Who is in a workspace or an organization, and changing that."""

from django.db import transaction
from django.db.models import F, Prefetch, QuerySet
from django.utils import timezone

from orgs import accounts, audit
from orgs.access import OPERATOR, Actor, Right, require, require_may_remove
from orgs.errors import Conflict, Invalid, NotFound
from orgs.inputs import Write, parse
from orgs.models import Organization, Role, User, Workspace, WorkspacePermission
from orgs.names import RoleName
from orgs.roles import lock_roles, require_another_admin, store_role, stored_role

BY_EMAIL = ("email",)


class RoleChange(Write):
    role: RoleName


def members(actor: Actor, workspace: Workspace) -> QuerySet[WorkspacePermission]:
    """The roles given in this workspace. Organization admins need none."""
    require(actor, workspace, Right.SEE_SETTINGS)
    return workspace.roles.select_related("user", "permission").annotate(email=F("user__email")).order_by(*BY_EMAIL)


def people(actor: Actor, top: Workspace) -> QuerySet[User]:
    """Everyone in the organization, each with `roles`: those they hold in it."""
    require(actor, top, Right.CHANGE_SETTINGS)
    held = _roles_in(top.organization)
    shown = held.select_related("permission", "content_object").order_by("content_object__name")
    return (
        User.objects.filter(pk__in=held.values("user"))
        .prefetch_related(Prefetch("workspacepermission_set", shown, to_attr="roles"))
        .order_by(*BY_EMAIL)
    )


@transaction.atomic
def add_member(workspace: Workspace, email: str, role: str) -> User:
    """The operator's way in, with no invitation."""
    change = parse(RoleChange, {"role": role})
    lock_roles(workspace.organization)
    user = accounts.ensure_account(email)
    apply_role(OPERATOR, workspace, user, change.role)
    return user


@transaction.atomic
def change_role(actor: Actor, workspace: Workspace, user_id: int, change: RoleChange) -> WorkspacePermission:
    lock_roles(workspace.organization)
    require(actor, workspace, Right.ADMINISTER)
    apply_role(actor, workspace, _holder(workspace.roles.all(), user_id), change.role)
    return workspace.roles.get(user=user_id)


@transaction.atomic
def remove_member(actor: Actor, workspace: Workspace, user_id: int) -> User:
    """An admin can remove anyone, and anyone can leave from the site."""
    lock_roles(workspace.organization)
    require_may_remove(actor, workspace, user_id)
    user = _holder(workspace.roles.all(), user_id)
    apply_role(actor, workspace, user, None)
    return user


@transaction.atomic
def remove_person(actor: Actor, top: Workspace, user_id: int) -> User:
    """Take away every role in the organization. What the person saved stays."""
    organization = top.organization
    lock_roles(organization)
    require(actor, top, Right.CHANGE_SETTINGS)
    user = _holder(_roles_in(organization), user_id)
    for workspace in organization.workspaces.filter(roles__user=user):
        apply_role(actor, workspace, user, None)
    return user


def apply_role(actor: Actor, workspace: Workspace, user: User, role: Role | None) -> None:
    """For a service that holds `lock_roles` and has checked the actor's right."""
    require_shared(workspace)
    before = stored_role(user, workspace)
    if before == role:
        return
    if user.is_service_account and role == Role.ADMIN:
        raise Invalid.of("role", "A service account cannot be an admin.")
    organization = workspace.organization
    if workspace.is_top and before == Role.ADMIN:
        require_another_admin(organization, user)
    store_role(user, workspace, role)
    details = {"person": str(user), "before": before, "after": role}
    audit.record(actor, "role.changed", organization=organization, workspace=workspace, details=details)
    if not _roles_in(organization).filter(user=user).exists():
        _close_ways_back(actor, organization, user)


def require_shared(workspace: Workspace) -> None:
    if workspace.is_personal:
        raise Conflict("A personal workspace is its owner's alone: it cannot be shared, renamed or archived.")


def _close_ways_back(actor: Actor, organization: Organization, user: User) -> None:
    now = timezone.now()
    organization.tokens.filter(owner=user, revoked_at=None).update(revoked_at=now)
    organization.invitations.open().filter(email=user.email).update(revoked_at=now)
    audit.record(actor, "person.removed", organization=organization, details={"person": str(user)})


def _roles_in(organization: Organization) -> QuerySet[WorkspacePermission]:
    return WorkspacePermission.objects.filter(content_object__organization=organization)


def _holder(roles: QuerySet[WorkspacePermission], user_id: int) -> User:
    if user := User.objects.filter(pk=user_id).filter(pk__in=roles.values("user")).first():
        return user
    raise NotFound("Nobody with that id has a role here.")
