"""Choosing workspaces in a form, without loading all of them."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from django.db.models import QuerySet
from django.http import HttpRequest

from orgs.access import Actor, workspaces_with_role
from orgs.models import Role, Workspace

CHOICES_SHOWN = 10
OPTIONS_SHOWN = 50


@dataclass(frozen=True)
class Picker:
    """Rendered as checkboxes with orgs/http/_workspace_picker.html, or as one choice with _workspace_select.html."""

    field: str
    offered: list[Workspace]
    has_more: bool
    ticked: Collection[Workspace] = ()

    def ticking(self, ticked: Collection[Workspace]) -> "Picker":
        return replace(self, ticked=ticked)

    @property
    def choices(self) -> list[Workspace]:
        return [workspace for workspace in self.ticked if workspace not in self.offered] + self.offered


def choosable(actor: Actor, workspace: Workspace, field: str) -> QuerySet[Workspace]:
    """Returns what the field may name: other workspaces to read for `also`, and else those to invite people to."""
    if field == "also":
        rows = workspaces_with_role(actor, Role.VIEWER).exclude(pk=workspace.pk)
    else:
        rows = workspaces_with_role(actor, Role.ADMIN).filter(owner=None)
        rows = rows.filter(archived_at=None) | rows.filter(pk=workspace.pk)
    return rows.filter(organization=workspace.organization_id)


def picker(field: str, offered: QuerySet[Workspace], shown: int = CHOICES_SHOWN) -> Picker:
    first = list(offered[: shown + 1])
    return Picker(field, first[:shown], has_more=len(first) > shown)


def token_workspaces(actor: Actor) -> Picker:
    """Returns the options for the one workspace that a new token reaches, from all of the person's organizations."""
    readable = workspaces_with_role(actor, Role.VIEWER)
    ordered = readable.order_by("organization__name", "organization", *readable.query.order_by)
    return picker("workspace", ordered, OPTIONS_SHOWN)


def ticked_slugs(request: HttpRequest, field: str) -> list[str]:
    """Returns the submitted slugs. Without JavaScript, those that were not offered are typed into one input."""
    typed = " ".join((request.POST if request.method == "POST" else request.GET).getlist(field))
    return list(dict.fromkeys(typed.replace(",", " ").replace("\x00", "").split()))
