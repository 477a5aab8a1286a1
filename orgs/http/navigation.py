"""The `nav` template variable, for the sidebar. Each part is queried only if a template reads it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from django.db.models import Window
from django.db.models.functions import RowNumber
from django.http import HttpRequest
from django.utils.functional import cached_property

from orgs.access import Actor, Right, find_workspace, is_support, rights_in, workspaces_with_role
from orgs.errors import NotFound
from orgs.models import Organization, Role, User, Workspace

MENU_LENGTH = 15


@dataclass(frozen=True)
class OrganizationMenu:
    organization: Organization
    workspaces: Sequence[Workspace]
    has_more: bool


class Navigation:
    def __init__(self, request: HttpRequest) -> None:
        self._request = request

    @cached_property
    def menus(self) -> list[OrganizationMenu]:
        """The person's organizations, each with its first MENU_LENGTH workspaces that are not archived."""
        if not self._actor:
            return []
        number = Window(RowNumber(), partition_by="organization", order_by=("place", "name", "id"))
        numbered = workspaces_with_role(self._actor, Role.VIEWER).filter(archived_at=None).annotate(number=number)
        rows = numbered.filter(number__lte=MENU_LENGTH + 1).order_by("organization__name", "organization", "number")
        menus = []
        for organization, group in groupby(rows, key=lambda workspace: workspace.organization):
            found = list(group)
            shown = sorted(found[:MENU_LENGTH], key=lambda workspace: workspace.is_personal)
            menus.append(OrganizationMenu(organization, shown, has_more=len(found) > MENU_LENGTH))
        return menus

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


def navigation(request: HttpRequest) -> dict[str, Navigation]:
    return {"nav": Navigation(request)}
