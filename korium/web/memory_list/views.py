"""The Memories page, as a list or as a graph."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from memories.core.cards import as_cards
from memories.core.selectors import NEWEST_FIRST, Browse, matching_memories
from memories.models import Memory
from memories.types import Status
from orgs.access import Actor, Right, access_workspace
from orgs.http.forms import filled_in
from orgs.http.page_views import workspace_page
from orgs.http.paging import paginate
from orgs.inputs import parse
from orgs.models import Workspace

LIST_SIZE = 25
FILTERS = ("tag", "type", "status", "author", "pinned")


@workspace_page(Right.READ)
def last_used_view(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    return redirect(request.session.get("memories_view", "memories"), **workspace.url_kwargs)


@require_safe
@workspace_page(Right.READ)
def list_page(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    def cards(memories: QuerySet[Memory], cursor: str | None) -> dict[str, Any]:
        page = paginate(as_cards(memories), NEWEST_FIRST, cursor, LIST_SIZE)
        return {"shown": page.results, "next_cursor": page.next_cursor}

    return browse_page(request, actor, workspace, "memories", "korium/web/memory_list/memories.html", cards)


def browse_page(
    request: HttpRequest,
    actor: Actor,
    workspace: Workspace,
    view: str,
    template: str,
    show: Callable[[QuerySet[Memory], str | None], dict[str, Any]],
) -> HttpResponse:
    if request.GET.get("workspace", workspace.slug) != workspace.slug:
        other = access_workspace(actor, workspace.organization.slug, request.GET["workspace"], Right.READ)
        return redirect(reverse(view, kwargs=other.url_kwargs, query=filled_in(request.GET, *FILTERS)))
    if request.session.get("memories_view", "memories") != view:
        request.session["memories_view"] = view
    browse = parse(Browse, filled_in(request.GET, "cursor", *FILTERS))
    context = {
        "workspace": workspace,
        "view": view,
        "browse": browse,
        "filtered": bool(browse.model_dump(include=set(FILTERS), exclude_defaults=True)),
        "statuses": list(Status),
        **show(matching_memories(actor, workspace, browse), browse.cursor),
    }
    return render(request, template, context)
