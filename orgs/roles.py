"""Reading and writing roles, which are django-guardian object permissions."""

from django.utils import timezone
from guardian.shortcuts import assign_perm

from orgs.access import Actor, Right, can, organization_admins
from orgs.errors import Conflict
from orgs.models import Invitation, Organization, OrganizationPermission, Role, User, Workspace, WorkspacePermission
from orgs.models.workspaces import PERSONAL_NAME, PERSONAL_SLUG


def lock_roles(organization: Organization) -> None:
    """Locks the organization's roles. Call it before checking rights, or two admins could each remove the other."""
    Organization.objects.select_for_update(no_key=True).get(pk=organization.pk)


def require_another_admin(organization: Organization, leaving: User) -> None:
    if list(organization_admins(organization)[:2]) == [leaving]:
        raise Conflict(f"{leaving} is the last admin of {organization}. Make someone else an admin first.")


def stored_role(user: User, workspace: Workspace) -> Role | None:
    held = WorkspacePermission.objects.filter(user=user, content_object=workspace).select_related("permission").first()
    return held.role if held else None


def store_role(user: User, workspace: Workspace, role: Role | None) -> None:
    """Sets or removes a role, and creates the person's personal workspace. The caller checks the rights."""
    organization = workspace.organization
    WorkspacePermission.objects.filter(user=user, content_object=workspace).delete()
    if workspace.is_top:
        OrganizationPermission.objects.filter(user=user, content_object=organization).delete()
    if role is None:
        return
    assign_perm(role.value, user, workspace)
    if workspace.is_top and role == Role.ADMIN:
        assign_perm("administer_organization", user, organization)
    if not user.is_service_account:
        Workspace.objects.get_or_create(
            organization=organization,
            owner=user,
            defaults={"slug": PERSONAL_SLUG, "name": PERSONAL_NAME, "kind": Workspace.Kind.PERSONAL},
        )


def sender_may_invite(invitation: Invitation) -> bool:
    """Whether the sender is still an admin of all its workspaces. If not, it would be their way back in."""
    sender = Actor.stored(invitation.invited_by)
    return all(can(sender, workspace, Right.ADMINISTER) for workspace in invitation.workspaces.all())


def end_unbacked_invitations(sender: User) -> None:
    """Revokes the open invitations that this person could no longer send, so that no promotion revives them."""
    sent = Invitation.objects.open().filter(invited_by=sender).select_related("invited_by")
    ended = [invitation.pk for invitation in sent.prefetch_related("workspaces") if not sender_may_invite(invitation)]
    Invitation.objects.filter(pk__in=ended).update(revoked_at=timezone.now())
