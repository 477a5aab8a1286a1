"""The Memories page, as a list or as a graph."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from korium.web.typed_fields import browser_zone, tag_list
from memories.core.browse import Browse
from memories.core.cards import as_cards
from memories.core.selectors import matching_memories
from memories.models import Memory
from memories.types import Status
from orgs.access import Actor, Right, access_workspace
from orgs.errors import Invalid
from orgs.http.forms import filled_in
from orgs.http.page_views import workspace_page
from orgs.http.paging import paginate
from orgs.http.workspace_menu import menu, slug_chosen
from orgs.inputs import parse
from orgs.models import Workspace

LIST_SIZE = 25
FILTERS = ("status", "scope", "key", "author", "since", "until", "pinned", "stale", "order")


@workspace_page(Right.READ)
def last_used_view(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    return redirect(request.session.get("memories_view", "memories"), **workspace.url_kwargs)


@require_safe
@workspace_page(Right.READ)
def list_page(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    def cards(memories: QuerySet[Memory], browse: Browse) -> dict[str, Any]:
        page = paginate(as_cards(memories), browse.ordering, browse.cursor, LIST_SIZE)
        return {"shown": page.results, "next_cursor": page.next_cursor}

    return browse_page(request, actor, workspace, "memories", "korium/web/memory_list/memories.html", cards)


def browse_page(
    request: HttpRequest,
    actor: Actor,
    workspace: Workspace,
    view: str,
    template: str,
    show: Callable[[QuerySet[Memory], Browse], dict[str, Any]],
) -> HttpResponse:
    """Renders the filters around what `show` makes of the memories that pass them."""
    if (chosen := slug_chosen(request, "browse")) not in ("", workspace.slug):
        other = access_workspace(actor, workspace.organization.slug, chosen, Right.READ)
        kept = {name: values for name, values in request.GET.lists() if name not in ("workspace", "cursor")}
        return redirect(reverse(view, kwargs=other.url_kwargs, query=kept))
    if request.session.get("memories_view", "memories") != view:
        request.session["memories_view"] = view
    filters = _filters(request.GET)
    context = {"workspace": workspace, "view": view, "filters": filters, "statuses": list(Status)}
    context["workspaces"] = menu(actor, workspace, "browse", workspace.slug)
    try:
        browse = parse(Browse, {**filters, **filled_in(request.GET, "cursor"), "timezone": browser_zone(request.GET)})
        memories = matching_memories(actor, workspace, browse)
        context |= show(memories, browse)
    except Invalid as refusal:
        return render(request, template, context | {"refusal": refusal}, status=refusal.status)
    filtered = browse.model_dump(mode="json", include=set(filters), exclude_defaults=True)
    return render(request, template, context | {"browse": browse, "filtered": filtered, "count": memories.count()})


def _filters(form: QueryDict) -> dict[str, Any]:
    """A link names one whole `tag`, which may hold a comma. The form's `tags` field lists several."""
    tags = [*filter(None, form.getlist("tag")), *tag_list(form.get("tags", ""))]
    return {"tag": tags, "type": list(filter(None, form.getlist("type"))), **filled_in(form, *FILTERS)}
