"""The `nav` template variable, for the sidebar. It costs one query, and only if a template reads it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from django.http import HttpRequest

from orgs.access import Actor, Right, is_support, workspace_rights
from orgs.models import Organization, User, Workspace


@dataclass(frozen=True)
class OrganizationMenu:
    organization: Organization
    workspaces: list[Workspace]
    is_admin: bool


class Navigation:
    def __init__(self, request: HttpRequest) -> None:
        self._request = request

    @cached_property
    def organizations(self) -> list[OrganizationMenu]:
        """The person's organizations, each with its readable workspaces: top first, personal last."""
        menus = []
        for organization, group in groupby(self._rights.items(), key=lambda item: item[0].organization):
            rights = dict(group)
            readable = [workspace for workspace in rights if Right.READ in rights[workspace]]
            menus.append(
                OrganizationMenu(organization, readable, any(Right.CHANGE_SETTINGS in held for held in rights.values()))
            )
        return menus

    @cached_property
    def workspace(self) -> Workspace | None:
        """The workspace in the URL, if the person has any right there. On an organization's page, its first one."""
        address = self._request.resolver_match.kwargs if self._request.resolver_match else {}
        if "workspace" in address:
            return next((found for found in self._rights if found.url_kwargs.items() <= address.items()), None)
        menus = (menu for menu in self.organizations if menu.organization.slug == address.get("org"))
        return next((found for menu in menus for found in menu.workspaces), None)

    @cached_property
    def can(self) -> dict[str, bool]:
        """The person's rights in `workspace`, as in `nav.can.save`."""
        held = self._rights[self.workspace] if self.workspace else frozenset()
        return {right.value: right in held for right in Right}

    @property
    def is_support(self) -> bool:
        return hasattr(self._request, "user") and is_support(self._request.user)

    @cached_property
    def _rights(self) -> dict[Workspace, frozenset[Right]]:
        user = getattr(self._request, "user", None)
        return workspace_rights(Actor(user)) if isinstance(user, User) else {}


def navigation(request: HttpRequest) -> dict[str, Navigation]:
    return {"nav": Navigation(request)}
