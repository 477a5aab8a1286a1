"""A memory's page, and the forms on it."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from korium.web.memory.details_form import changed_details, details_as_text, untouched_form
from korium.web.memory.freshness import freshness_in_words
from korium.web.memory.note_text import note_text
from korium.web.typed_fields import text_and_tags
from memories.core.cards import as_cards
from memories.core.changes import NO_SUCH_MEMORY
from memories.core.credential_warning import credential_warning
from memories.core.drafts import Draft
from memories.core.saved import Saved
from memories.core.selectors import NEWEST_FIRST, get_memory, version_ids
from memories.core.trust import trust_of
from memories.edit.actions import ACTS
from memories.edit.details import change_details
from memories.edit.workspace_copy import Destination, copy_memory
from memories.models import Memory
from memories.save import save_memory
from memories.types import Status
from orgs.access import Actor, Right, can
from orgs.errors import Conflict, Forbidden, Invalid, KoriumError, NotFound
from orgs.http.forms import back, filled_in, parse_form, text_refused
from orgs.http.page_views import workspace_page
from orgs.http.workspace_menu import Menu, menu, slug_chosen
from orgs.inputs import parse
from orgs.models import Workspace
from ranking.fade.broadcast import setting_in_force

MOST_LINKS_SHOWN = 100
VERSIONS_AROUND = 25


@require_POST
@workspace_page(Right.SAVE)
def act(request: HttpRequest, actor: Actor, workspace: Workspace, memory_id: UUID, action: str) -> HttpResponse:
    if action not in ACTS:
        raise NotFound("There is no such action.")
    chosen, fields = ACTS[action], request.POST.dict()
    if address := fields.get("other_id"):
        # The address of a memory's page serves as well as its id.
        fields["other_id"] = str(address).strip().partition("?")[0].partition("#")[0].rstrip("/").rpartition("/")[2]
    if warning := credential_warning(request, _memory_url(workspace, memory_id)):
        return warning
    try:
        saved = chosen.perform(actor, workspace, memory_id, parse_form(chosen.shape, fields))
    except (Invalid, Conflict, Forbidden) as error:
        if "text" in fields:
            return text_refused(request, error, _memory_url(workspace, memory_id))
        if isinstance(error, Forbidden):
            raise
        messages.error(request, error.readable)
        return back(request, _memory_url(workspace, memory_id))
    _report(request, saved, chosen.done)
    return back(request, _memory_url(workspace, saved.memory.id))


def _report(request: HttpRequest, saved: Saved, done: str) -> None:
    """Says `done` only if the save has nothing else to report, such as that it waits in Review."""
    waits = saved.memory.status == Status.PENDING
    messages.add_message(request, messages.INFO if waits else messages.SUCCESS, saved.message or done)


def _memory_url(workspace: Workspace, memory_id: UUID) -> str:
    return reverse("memory", kwargs={**workspace.url_kwargs, "memory_id": memory_id})


@require_safe
@workspace_page(Right.READ)
def memory_page(request: HttpRequest, actor: Actor, workspace: Workspace, memory_id: UUID) -> HttpResponse:
    return _page(request, actor, workspace, memory_id)


@require_safe
@workspace_page(Right.READ)
def memory_card(request: HttpRequest, actor: Actor, workspace: Workspace, memory_id: UUID) -> HttpResponse:
    if not (memory := as_cards(Memory.objects.filter(workspace=workspace, id=memory_id)).first()):
        raise NotFound(NO_SUCH_MEMORY)
    return render(request, "korium/web/_card.html", {"workspace": workspace, "memory": memory})


@require_POST
@workspace_page(Right.SAVE)
def replace_memory(request: HttpRequest, actor: Actor, workspace: Workspace, memory_id: UUID) -> HttpResponse:
    old = get_memory(actor, workspace, memory_id)
    try:
        text, tags = text_and_tags(request.POST)
        fields = {"text": text, "type": old.type, "tags": [*old.tags, *tags], **filled_in(request.POST, "type")}
        draft = parse(Draft, {**fields, "replaces": old.id})
        if warning := credential_warning(request, _memory_url(workspace, memory_id)):
            return warning
        saved = save_memory(actor, workspace, draft)
    except KoriumError as refusal:
        return _page(request, actor, workspace, memory_id, correction_error=refusal)
    if saved.memory == old:
        messages.info(request, "The text is the same, so nothing was replaced. It counts as saved again.")
    else:
        _report(request, saved, "Replaced. The earlier version is in the history.")
    return redirect("memory", memory_id=saved.memory.id, **workspace.url_kwargs)


@require_POST
@workspace_page(Right.SAVE)
def edit_details(request: HttpRequest, actor: Actor, workspace: Workspace, memory_id: UUID) -> HttpResponse:
    memory = get_memory(actor, workspace, memory_id)
    try:
        details = changed_details(memory, request.POST)
        if not details.model_fields_set:
            messages.info(request, "Nothing was changed.")
        elif warning := credential_warning(request, _memory_url(workspace, memory_id)):
            return warning
        else:
            change_details(actor, workspace, memory_id, details)
            messages.success(request, "Details saved.")
    except KoriumError as refusal:
        return _page(request, actor, workspace, memory_id, details_error=refusal)
    return redirect(_memory_url(workspace, memory_id))


@require_POST
@workspace_page(Right.READ)
def copy_to_workspace(request: HttpRequest, actor: Actor, workspace: Workspace, memory_id: UUID) -> HttpResponse:
    destination = parse(Destination, filled_in({"workspace": slug_chosen(request, "copy")}, "workspace"))
    saved = copy_memory(actor, workspace, memory_id, destination)
    target = saved.memory.workspace
    messages.success(request, f"This is the copy in {target.name}. {saved.message or 'It has kept its dates.'}")
    return redirect("memory", memory_id=saved.memory.id, **target.url_kwargs)


def _page(
    request: HttpRequest,
    actor: Actor,
    workspace: Workspace,
    memory_id: UUID,
    *,
    correction_error: KoriumError | None = None,
    details_error: KoriumError | None = None,
) -> HttpResponse:
    memory = get_memory(actor, workspace, memory_id)
    turns = list(memory.turns.all()) if memory.turn_count else []
    found_turn = next((turn for turn in turns if str(turn.number) == request.GET.get("turn")), None)
    today = timezone.now().date()
    setting = setting_in_force(workspace.organization_id)
    linked = [link.target_id for link in memory.links.all()]
    versions = version_ids(actor, workspace, memory_id) if memory.replaced_by_id or memory.predecessors.all() else []
    query, passage = request.GET.get("q", ""), request.GET.get("passage", "")
    context = {
        "workspace": workspace,
        "memory": memory,
        "turns": turns,
        "found_turn": found_turn,
        "note": note_text(memory, query=query, passage=passage, plain="plain" in request.GET),
        "query": query,
        "freshness": freshness_in_words(memory.type, (found_turn or memory).fresh_from, setting, today),
        "trust": trust_of(memory, today),
        "details": details_as_text(memory),
        "details_form": untouched_form(memory) | (request.POST.dict() if details_error else {}),
        "links": as_cards(Memory.objects.filter(id__in=linked)).order_by(*NEWEST_FIRST)[:MOST_LINKS_SHOWN],
        "link_count": len(linked),
        "history": _history(versions, memory),
        "version_count": len(versions),
        "replaceable": can(actor, workspace, Right.SAVE) and memory.status in (Status.CURRENT, Status.ARCHIVED),
        "destinations": _destinations(actor, workspace) if memory.status == Status.CURRENT else None,
        "correction_error": correction_error,
        "details_error": details_error,
    }
    refusal = correction_error or details_error
    return render(request, "korium/web/memory/memory.html", context, status=refusal.status if refusal else 200)


def _history(versions: list[UUID], memory: Memory) -> list[Memory]:
    """Returns cards for the latest version and those around the memory's own, oldest first."""
    place = versions.index(memory.id) if memory.id in versions else 0
    shown = dict.fromkeys([*versions[max(0, place - VERSIONS_AROUND) : place + VERSIONS_AROUND + 1], *versions[-1:]])
    cards = as_cards(Memory.objects.all()).in_bulk(shown)
    return [cards[version] for version in shown if version in cards]


def _destinations(actor: Actor, workspace: Workspace) -> Menu | None:
    offered = menu(actor, workspace, "copy")
    return offered if offered.options else None
