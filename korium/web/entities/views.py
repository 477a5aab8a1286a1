from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from memories.core.cards import as_cards
from memories.core.selectors import NEWEST_FIRST
from memories.extraction import entities
from memories.extraction.entities import EntityQuery, Merging, Renaming
from memories.models.extraction import EntityKind
from orgs.access import Actor, Right
from orgs.errors import Conflict, Invalid, NotFound
from orgs.http.page_views import workspace_page
from orgs.http.paging import paginate
from orgs.inputs import parse
from orgs.models import Workspace

ENTITIES_SHOWN = 60
MEMORIES_SHOWN = 20


@workspace_page(Right.READ)
def entity_list(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    query = parse(EntityQuery, {name: request.GET.get(name, "").strip() or None for name in ("name", "cursor")})
    context: dict[str, object] = {"workspace": workspace, "query": query, "recent_memories": entities.RECENT_MEMORIES}
    if query.name:
        context["page"] = entities.list_entities(actor, workspace, query)
    else:
        context["recent"] = entities.recent_entities(actor, workspace, ENTITIES_SHOWN)
    return render(request, "korium/web/entities/entities.html", context)


@workspace_page(Right.READ)
def entity_page(request: HttpRequest, actor: Actor, workspace: Workspace, entity_id: int) -> HttpResponse:
    entity = entities.get_entity(actor, workspace, entity_id)
    memories = as_cards(entities.memories_mentioning(entity))
    page = paginate(memories, NEWEST_FIRST, request.GET.get("cursor"), MEMORIES_SHOWN)
    context = {"workspace": workspace, "entity": entity, "page": page, "kinds": EntityKind.values}
    return render(request, "korium/web/entities/entity.html", context)


@require_POST
@workspace_page(Right.READ)
def change_entity(request: HttpRequest, actor: Actor, workspace: Workspace, entity_id: int) -> HttpResponse:
    try:
        if "into" in request.POST:
            staying = entities.entity_named(
                actor, workspace, parse(Renaming, {"name": request.POST["into"]}).name or ""
            )
            entities.merge_entity(actor, workspace, entity_id, Merging(into=staying.id))
        else:
            renaming = parse(Renaming, {name: request.POST.get(name) for name in ("name", "kind")})
            entities.rename_entity(actor, workspace, entity_id, renaming)
        messages.success(request, "Merged." if "into" in request.POST else "Saved.")
    except (Conflict, Invalid, NotFound) as refusal:
        messages.error(request, refusal.readable)
    return redirect("entity", **workspace.url_kwargs, entity_id=entity_id)
