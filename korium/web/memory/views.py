"""The forms on a memory's page, and the page that confirms a forget."""

import json
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from korium.web.memory.freshness import freshness_in_words
from memories.core.cards import as_cards
from memories.core.drafts import Draft
from memories.core.selectors import NEWEST_FIRST, get_memory, history_of
from memories.core.trust import trust_of
from memories.edit.actions import ACTS
from memories.edit.workspace_copy import Destination, copy_memory
from memories.forget.forget import forget_memory, plan_forgetting
from memories.models import Memory
from memories.save import save_memory
from memories.types import Status
from orgs.access import Actor, Right, workspace_rights
from orgs.errors import Conflict, Invalid, KoriumError, NotFound
from orgs.http.forms import back, filled_in, parse_form, text_refused
from orgs.http.page_views import workspace_page
from orgs.http.refusals import refusal_as_message
from orgs.inputs import parse
from orgs.models import Workspace
from ranking.fade.broadcast import setting_in_force

MOST_LINKS_SHOWN = 100


@require_POST
@workspace_page(Right.SAVE)
def act(request: HttpRequest, actor: Actor, workspace: Workspace, memory_id: UUID, action: str) -> HttpResponse:
    if action not in ACTS:
        raise NotFound("There is no such action.")
    chosen, fields = ACTS[action], request.POST.dict()
    if address := fields.get("other_id"):
        # The address of a memory's page serves as well as its id.
        fields["other_id"] = str(address).strip().partition("?")[0].partition("#")[0].rstrip("/").rpartition("/")[2]
    try:
        memory_id = chosen.perform(actor, workspace, memory_id, parse_form(chosen.shape, fields)).memory.id
        messages.success(request, chosen.done)
    except (Invalid, Conflict) as error:
        if "text" in fields:
            return text_refused(request, error, _memory_url(workspace, memory_id))
        messages.error(request, error.message)
    return back(request, _memory_url(workspace, memory_id))


@require_http_methods(["GET", "HEAD", "POST"])
@workspace_page(Right.CURATE)
def forget(request: HttpRequest, actor: Actor, workspace: Workspace, memory_id: UUID) -> HttpResponse:
    if request.method == "POST":
        with refusal_as_message(request):
            copies = len(forget_memory(actor, workspace, memory_id, request.POST.get("listed", "")).memories) - 1
            with_copies = f", with {copies} cop{pluralize(copies, 'y,ies')}" if copies else ""
            messages.success(request, f"Forgotten{with_copies}.")
            return redirect(reverse("memories", kwargs=workspace.url_kwargs))
    context = {"workspace": workspace, "plan": plan_forgetting(actor, workspace, memory_id)}
    return render(request, "korium/web/memory/forget.html", context, status=409 if request.method == "POST" else 200)


def _memory_url(workspace: Workspace, memory_id: UUID) -> str:
    return reverse("memory", kwargs={**workspace.url_kwargs, "memory_id": memory_id})


@require_safe
@workspace_page(Right.READ)
def memory_page(request: HttpRequest, actor: Actor, workspace: Workspace, memory_id: UUID) -> HttpResponse:
    return _page(request, actor, workspace, memory_id)


@require_safe
@workspace_page(Right.READ)
def memory_card(request: HttpRequest, actor: Actor, workspace: Workspace, memory_id: UUID) -> HttpResponse:
    memory = as_cards(Memory.objects.all()).get(id=get_memory(actor, workspace, memory_id).id)
    return render(request, "korium/web/_card.html", {"workspace": workspace, "memory": memory})


@require_POST
@workspace_page(Right.SAVE)
def replace_memory(request: HttpRequest, actor: Actor, workspace: Workspace, memory_id: UUID) -> HttpResponse:
    old = get_memory(actor, workspace, memory_id)
    fields = {"text": "", "type": old.type, **filled_in(request.POST, "text", "type")}
    try:
        saved = save_memory(actor, workspace, parse(Draft, {**fields, "tags": old.tags, "replaces": old.id}))
    except KoriumError as refusal:
        return _page(request, actor, workspace, memory_id, refusal)
    if saved.memory == old:
        messages.info(request, "The text is the same, so nothing was replaced. It counts as saved again.")
    else:
        messages.success(request, saved.notice or "Replaced. The earlier version is in the history.")
    return redirect("memory", memory_id=saved.memory.id, **workspace.url_kwargs)


@require_POST
@workspace_page(Right.READ)
def copy_to_workspace(request: HttpRequest, actor: Actor, workspace: Workspace, memory_id: UUID) -> HttpResponse:
    saved = copy_memory(actor, workspace, memory_id, parse(Destination, filled_in(request.POST, "workspace")))
    target = saved.memory.workspace
    messages.success(request, f"This is the copy in {target.name}. {saved.notice or 'It has kept its dates.'}")
    return redirect("memory", memory_id=saved.memory.id, **target.url_kwargs)


def _page(
    request: HttpRequest, actor: Actor, workspace: Workspace, memory_id: UUID, refusal: KoriumError | None = None
) -> HttpResponse:
    memory = get_memory(actor, workspace, memory_id)
    turns = list(memory.turns.all()) if memory.turn_count else []
    found_turn = next((turn for turn in turns if str(turn.number) == request.GET.get("turn")), None)
    today = timezone.now().date()
    setting = setting_in_force(workspace.organization_id)
    linked = [link.target_id for link in memory.links.all()]
    has_history = memory.replaced_by_id or memory.predecessors.all()
    rights = workspace_rights(actor, workspace.organization)
    destinations = [other for other, held in rights.items() if Right.CURATE in held and other != workspace]
    context = {
        "workspace": workspace,
        "memory": memory,
        "turns": turns,
        "found_turn": found_turn,
        "query": request.GET.get("q", ""),
        "freshness": freshness_in_words(memory.type, (found_turn or memory).fresh_from, setting, today),
        "trust": trust_of(memory, today),
        "metadata": json.dumps(memory.metadata, indent=2, ensure_ascii=False) if memory.metadata else "",
        "links": as_cards(Memory.objects.filter(id__in=linked)).order_by(*NEWEST_FIRST)[:MOST_LINKS_SHOWN],
        "link_count": len(linked),
        "history": history_of(actor, workspace, memory_id) if has_history else [],
        "replaceable": Right.SAVE in rights[workspace] and memory.status in (Status.CURRENT, Status.ARCHIVED),
        "destinations": destinations if memory.status == Status.CURRENT else [],
        "refusal": refusal,
    }
    return render(request, "korium/web/memory/memory.html", context, status=refusal.status if refusal else 200)
