"""Choosing one of an organization's workspaces from a menu, which a search box refills when they are many."""

from collections.abc import Callable
from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.http import HttpRequest

from orgs.access import Actor, workspaces_with_role
from orgs.errors import NotFound
from orgs.http.listings import matching
from orgs.http.workspace_picker import OPTIONS_SHOWN, ticked_slugs
from orgs.models import Role, Workspace

_OPEN = Q(archived_at=None)
# By purpose: the form's field, the least role, and which workspaces are offered on a page of this one.
_PURPOSES: dict[str, tuple[str, Role, Callable[[Workspace], Q]]] = {
    "browse": ("workspace", Role.VIEWER, lambda here: _OPEN | Q(pk=here.pk)),
    "copy": ("workspace", Role.MEMBER, lambda here: _OPEN & ~Q(pk=here.pk)),
    "import": ("target", Role.MEMBER, lambda here: _OPEN),
}


@dataclass(frozen=True)
class Menu:
    """Rendered with orgs/http/_workspace_menu.html."""

    purpose: str
    field: str
    options: list[Workspace]
    chosen: Workspace | None
    has_more: bool


def menu(actor: Actor, here: Workspace, purpose: str, chosen_slug: str = "") -> Menu:
    rows = _offered(actor, here, purpose)
    return _menu(purpose, list(rows[: OPTIONS_SHOWN + 1]), rows, chosen_slug)


def searched_menu(request: HttpRequest, actor: Actor, here: Workspace, purpose: str) -> Menu:
    """Returns the workspaces that match the search box, with the first chosen. If none does, the choice stays."""
    rows = _offered(actor, here, purpose)
    found = list(matching(request, rows, ("name", "slug"))[: OPTIONS_SHOWN + 1])
    searched = found and request.GET.get("q", "").strip()
    return _menu(purpose, found, rows, found[0].slug if searched else slug_chosen(request, purpose))


def slug_chosen(request: HttpRequest, purpose: str) -> str:
    """Without JavaScript a short name can be typed below the menu, and then that counts."""
    return ["", *ticked_slugs(request, _PURPOSES[purpose][0])][-1]


def _offered(actor: Actor, here: Workspace, purpose: str) -> QuerySet[Workspace]:
    if purpose not in _PURPOSES:
        raise NotFound("There is no such menu.")
    _, least, condition = _PURPOSES[purpose]
    return workspaces_with_role(actor, least).filter(condition(here), organization=here.organization_id)


def _menu(purpose: str, found: list[Workspace], rows: QuerySet[Workspace], chosen_slug: str) -> Menu:
    options = found[:OPTIONS_SHOWN]
    chosen = next((option for option in options if option.slug == chosen_slug), None)
    if chosen_slug and not chosen and (chosen := rows.filter(slug=chosen_slug).first()):
        options.insert(0, chosen)
    return Menu(purpose, _PURPOSES[purpose][0], options, chosen, has_more=len(found) > OPTIONS_SHOWN)
