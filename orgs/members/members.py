"""Listing the members of a workspace or an organization, changing their roles and removing them."""

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Prefetch, QuerySet, Subquery
from django.utils import timezone

from orgs import accounts, audit
from orgs.access import OPERATOR, Actor, Right, require, require_may_remove
from orgs.errors import Conflict, Invalid, NotFound
from orgs.inputs import Write, parse
from orgs.models import Organization, Role, User, Workspace, WorkspacePermission
from orgs.names import RoleName
from orgs.roles import end_unbacked_invitations, lock_roles, require_another_admin, store_role, stored_role

BY_EMAIL = ("email",)
ROLES_SHOWN = 5


class RoleChange(Write):
    role: RoleName


def members(actor: Actor, workspace: Workspace) -> QuerySet[WorkspacePermission]:
    """Returns the roles given in this workspace, each with `belongs_elsewhere`. Organization admins need none."""
    require(actor, workspace, Right.SEE_SETTINGS)
    others = _roles_in(workspace.organization).filter(user=OuterRef("user")).exclude(content_object=workspace)
    held = workspace.roles.select_related("user", "permission")
    return held.annotate(email=F("user__email"), belongs_elsewhere=Exists(others)).order_by(*BY_EMAIL)


def people(actor: Actor, top: Workspace) -> QuerySet[User]:
    """Returns everyone in the organization, each with `role_count` and their first few `roles`."""
    require(actor, top, Right.CHANGE_SETTINGS)
    held = _roles_in(top.organization)
    shown = held.select_related("permission", "content_object").order_by("content_object__name")[:ROLES_SHOWN]
    count = held.filter(user=OuterRef("pk")).values("user").annotate(count=Count("*")).values("count")
    return (
        User.objects.filter(pk__in=held.values("user"))
        .annotate(role_count=Subquery(count))
        .prefetch_related(Prefetch("workspacepermission_set", shown, to_attr="roles"))
        .order_by(*BY_EMAIL)
    )


@transaction.atomic
def add_member(workspace: Workspace, email: str, role: str) -> User:
    """Gives someone a role as the operator, with no invitation."""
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
    """Removes a role. An admin can remove anyone's, and a signed-in person their own."""
    lock_roles(workspace.organization)
    require_may_remove(actor, workspace, user_id)
    user = _holder(workspace.roles.all(), user_id)
    apply_role(actor, workspace, user, None)
    return user


@transaction.atomic
def remove_person(actor: Actor, top: Workspace, user_id: int) -> User:
    """Removes every role in the organization. What the person saved stays."""
    organization = top.organization
    lock_roles(organization)
    require(actor, top, Right.CHANGE_SETTINGS)
    user = _holder(_roles_in(organization), user_id)
    for workspace in organization.workspaces.filter(roles__user=user):
        apply_role(actor, workspace, user, None)
    return user


def apply_role(actor: Actor, workspace: Workspace, user: User, role: Role | None) -> None:
    """Sets or removes a role, and audits it. The caller holds `lock_roles` and has checked the actor's right."""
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
    end_unbacked_invitations(user)
    details = {"person": str(user), "before": before, "after": role}
    audit.record(actor, "role.changed", organization=organization, workspace=workspace, details=details)
    if not _roles_in(organization).filter(user=user).exists():
        _end_membership(actor, organization, user)


def require_shared(workspace: Workspace) -> None:
    if workspace.is_personal:
        raise Conflict("A personal workspace is its owner's alone: it cannot be shared, renamed or archived.")


def _end_membership(actor: Actor, organization: Organization, user: User) -> None:
    """Ends the person's tokens and invitations here, so that none of them works again if they rejoin."""
    now = timezone.now()
    for token in user.tokens.filter(organization=None, revoked_at=None).select_for_update(no_key=True):
        token.left_organization_ids.append(organization.pk)
        token.save(update_fields=["left_organization_ids"])
    organization.tokens.filter(owner=user, revoked_at=None).update(revoked_at=now)
    organization.invitations.open().filter(email=user.email).update(revoked_at=now)
    audit.record(actor, "person.removed", organization=organization, details={"person": str(user)})


def _roles_in(organization: Organization) -> QuerySet[WorkspacePermission]:
    return WorkspacePermission.objects.filter(content_object__organization=organization)


def _holder(roles: QuerySet[WorkspacePermission], user_id: int) -> User:
    if user := User.objects.filter(pk=user_id).filter(pk__in=roles.values("user")).first():
        return user
    raise NotFound("Nobody with that id has a role here.")
