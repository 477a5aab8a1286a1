"""The `nav` template variable, for the sidebar. Each part is queried only if a template reads it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from django.db.models import QuerySet, Window
from django.db.models.functions import RowNumber
from django.http import HttpRequest

from orgs.access import Actor, Right, find_workspace, is_support, rights_in, workspaces_with_role
from orgs.errors import NotFound
from orgs.models import Organization, Role, User, Workspace

MENU_LENGTH = 15


@dataclass(frozen=True)
class OrganizationMenu:
    organization: Organization
    workspaces: list[Workspace]
    has_more: bool = False


class Navigation:
    def __init__(self, request: HttpRequest) -> None:
        self._request = request

    @cached_property
    def menus(self) -> list[OrganizationMenu]:
        """The person's organizations, each with its first MENU_LENGTH workspaces that are not archived."""
        number = Window(RowNumber(), partition_by="organization", order_by=("place", "name", "id"))
        rows = self._readable().filter(archived_at=None).annotate(number=number).filter(number__lte=MENU_LENGTH + 1)
        return _by_organization(rows, MENU_LENGTH)

    @cached_property
    def organizations(self) -> list[OrganizationMenu]:
        """The person's organizations, each with all of its readable workspaces."""
        return _by_organization(self._readable(), None)

    @cached_property
    def workspace(self) -> Workspace | None:
        """The workspace in the URL, if the person has any right there. On an organization's page, its first one."""
        return self._current[0] if self._current[1] else None

    @cached_property
    def can(self) -> dict[str, bool]:
        """The person's rights in `workspace`, as in `nav.can.save`."""
        _, held = self._current
        return {right.value: right in held for right in Right}

    @property
    def is_support(self) -> bool:
        return hasattr(self._request, "user") and is_support(self._request.user)

    @cached_property
    def _current(self) -> tuple[Workspace | None, frozenset[Right]]:
        address = self._request.resolver_match.kwargs if self._request.resolver_match else {}
        if not self._actor or "org" not in address:
            return None, frozenset()
        with suppress(NotFound):
            if "workspace" in address:
                found = find_workspace(self._actor, address["org"], address["workspace"])
                return found, rights_in(self._actor, found)
            for menu in self.menus:
                if menu.organization.slug == address["org"]:
                    return menu.workspaces[0], rights_in(self._actor, menu.workspaces[0])
        return None, frozenset()

    @cached_property
    def _actor(self) -> Actor | None:
        user = getattr(self._request, "user", None)
        return Actor(user) if isinstance(user, User) else None

    def _readable(self) -> QuerySet[Workspace]:
        assert self._actor
        return workspaces_with_role(self._actor, Role.VIEWER)


def _by_organization(rows: QuerySet[Workspace], most: int | None) -> list[OrganizationMenu]:
    ordered = rows.order_by("organization__name", "organization", "place", "name", "id")
    menus = []
    for organization, group in groupby(ordered, key=lambda workspace: workspace.organization):
        found = list(group)
        shown = sorted(found[:most], key=lambda workspace: workspace.is_personal)
        menus.append(OrganizationMenu(organization, shown, has_more=len(found) > len(shown)))
    return menus


def navigation(request: HttpRequest) -> dict[str, Navigation]:
    return {"nav": Navigation(request)}
