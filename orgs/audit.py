"""The audit log: every write, with who made it, through which token and in which session."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from orgs.access import Actor, Right, can, require
from orgs.models import AuditEntry, Organization, User, Workspace

SESSION_IDLE_LIMIT = timedelta(minutes=30)


def record(
    actor: Actor,
    action: str,
    *,
    organization: Organization,
    workspace: Workspace | None = None,
    details: dict[str, Any] | None = None,
) -> AuditEntry:
    """Adds an audit entry. Call it inside the write's transaction, with no memory text in `details`."""
    now = timezone.now()
    return AuditEntry.objects.create(
        organization=organization,
        workspace=workspace,
        user=actor.user,
        token=actor.token,
        session=actor.session or _automatic_session(actor, organization, now),
        session_is_automatic=not actor.session,
        action=action,
        details=details or {},
        created_at=now,
    )


def record_everywhere(actor: Actor, action: str, about: User, details: dict[str, Any]) -> None:
    """Records a change to an account in the log of each organization that it belongs to."""
    for organization in Organization.objects.filter(workspaces__roles__user=about).distinct():
        record(actor, action, organization=organization, details={"person": str(about), **details})


def readable_entries(actor: Actor, workspace: Workspace) -> QuerySet[AuditEntry]:
    """Returns a workspace's entries, newest first. Admins of the top workspace also get the organization's."""
    require(actor, workspace, Right.SEE_SETTINGS)
    require(actor, workspace, Right.READ)
    readable = Q(workspace=workspace)
    if can(actor, workspace, Right.CHANGE_SETTINGS):
        readable |= Q(workspace=None, organization=workspace.organization_id)
    return AuditEntry.objects.filter(readable).select_related("user", "token").order_by("-id")


def _automatic_session(actor: Actor, organization: Organization, now: datetime) -> str:
    running = (
        AuditEntry.objects.filter(
            organization=organization,
            user=actor.user,
            token=actor.token,
            session_is_automatic=True,
            created_at__gt=now - SESSION_IDLE_LIMIT,
        )
        .order_by("-created_at")
        .values_list("session", flat=True)
        .first()
    )
    # Named after the caller and the minute, so that simultaneous first writes agree without a lock.
    caller = f"token{actor.token.pk}" if actor.token else f"person{actor.user.pk}" if actor.user else "operator"
    return running or f"{now:%Y-%m-%d-%H%M}-{caller}"
