"""Creating, renaming and archiving workspaces."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import Field, StrictBool

from orgs import audit
from orgs.access import Actor, Right, require
from orgs.errors import Conflict, Invalid
from orgs.inputs import Write
from orgs.members.members import require_shared
from orgs.models import Workspace
from orgs.models.workspaces import PERSONAL_NAME
from orgs.names import Name, Slug, name_key
from orgs.roles import lock_roles


class NewWorkspace(Write):
    slug: Slug = Field(description="Its name in addresses, which never changes.")
    name: Name


class WorkspaceChange(Write):
    name: Name | None = Field(None, description="Renaming the top workspace renames the organization.")
    archived: StrictBool | None = Field(None, description="An archived workspace can be read, but not changed.")


@transaction.atomic
def create_workspace(actor: Actor, top: Workspace, new: NewWorkspace) -> Workspace:
    require(actor, top, Right.CHANGE_SETTINGS)
    organization = top.organization
    lock_roles(organization)
    if organization.workspaces.filter(slug=new.slug).exists():
        raise Invalid.of("slug", f"{organization} already has a workspace at {new.slug}. Choose another.")
    require_free_name(new.name, organization.workspaces.all())
    workspace = organization.workspaces.create(slug=new.slug, name=new.name)
    _record(actor, "workspace.created", workspace, slug=new.slug, name=new.name)
    return workspace


@transaction.atomic
def change_workspace(actor: Actor, workspace: Workspace, change: WorkspaceChange) -> Workspace:
    require(actor, workspace, Right.ADMINISTER)
    require_shared(workspace)
    if change.archived and workspace.is_top:
        raise Conflict("The top workspace holds the organization's settings, so it cannot be archived.")
    if change.name not in (None, workspace.name):
        _rename(actor, workspace, str(change.name))
    if change.archived not in (None, workspace.is_archived):
        workspace.archived_at = timezone.now() if change.archived else None
        workspace.save(update_fields=["archived_at"])
        _record(actor, "workspace.archived" if change.archived else "workspace.restored", workspace)
    return workspace


def require_free_name(name: str, others: QuerySet[Workspace]) -> None:
    """Refuses a name that one of `others` has. It is no constraint, since release 0.1.0 stored duplicates."""
    if name_key(name) == name_key(PERSONAL_NAME):
        raise Invalid.of("name", f"“{PERSONAL_NAME}” is the name of everyone’s own workspace. Choose another.")
    if name_key(name) in map(name_key, others.filter(owner=None).values_list("name", flat=True)):
        raise Invalid.of("name", f"Another workspace is already named “{name}”. Choose another.")


def _rename(actor: Actor, workspace: Workspace, name: str) -> None:
    lock_roles(workspace.organization)
    require_free_name(name, workspace.organization.workspaces.exclude(pk=workspace.pk))
    _record(actor, "workspace.renamed", workspace, before=workspace.name, after=name)
    for named in (workspace.organization, workspace) if workspace.is_top else (workspace,):
        named.name = name
        named.save(update_fields=["name"])


def _record(actor: Actor, action: str, workspace: Workspace, **details: str) -> None:
    audit.record(actor, action, organization=workspace.organization, workspace=workspace, details=details)
