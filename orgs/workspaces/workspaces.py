"""Creating, renaming and archiving workspaces."""

from django.db import transaction
from django.utils import timezone
from pydantic import Field, StrictBool

from orgs import audit
from orgs.access import Actor, Right, require
from orgs.errors import Conflict, Invalid
from orgs.inputs import Write
from orgs.members.members import require_shared
from orgs.models import Workspace
from orgs.names import Name, Slug


class NewWorkspace(Write):
    slug: Slug = Field(description="Its name in addresses, which never changes.")
    name: Name


class WorkspaceChange(Write):
    name: Name | None = Field(None, description="Renaming the top workspace renames the organization.")
    archived: StrictBool | None = Field(None, description="An archived workspace can be read, but not changed.")


@transaction.atomic
def create_workspace(actor: Actor, top: Workspace, new: NewWorkspace) -> Workspace:
    require(actor, top, Right.CHANGE_SETTINGS)
    workspace, created = top.organization.workspaces.get_or_create(slug=new.slug, defaults={"name": new.name})
    if not created:
        raise Invalid.of("slug", f"{top.organization} already has a workspace at {new.slug}. Choose another.")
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


def _rename(actor: Actor, workspace: Workspace, name: str) -> None:
    _record(actor, "workspace.renamed", workspace, before=workspace.name, after=name)
    for named in (workspace.organization, workspace) if workspace.is_top else (workspace,):
        named.name = name
        named.save(update_fields=["name"])


def _record(actor: Actor, action: str, workspace: Workspace, **details: str) -> None:
    audit.record(actor, action, organization=workspace.organization, workspace=workspace, details=details)
