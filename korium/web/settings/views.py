"""The Settings page and its cards."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh, trigger_client_event

from korium.web.settings.fade_card import Attempt, card_context
from memories.language.choice import LanguageChange, change_language, read_language
from memories.llm.setting import LanguageModelChange, change_language_model
from memories.review import reconciliation
from orgs.access import Actor, Right, can
from orgs.errors import Conflict, Invalid
from orgs.http.page_views import PageRequest, workspace_page
from orgs.inputs import parse
from orgs.models import Workspace
from ranking.fade.broadcast import confirmations
from ranking.fade.changes import FadeChange, VersionedWrite, change_fade
from ranking.fade.history import take_back
from ranking.fade.setting import Setting, stored_setting
from ranking.formulas.model_choice import ModelChoice, choose_model
from ranking.formulas.registry import MODELS
from ranking.tuning.preview_panel import look_ahead_choices, preview_context
from ranking.tuning.questions import has_questions
from ranking.tuning.sweep_panel import findings_context

TUNING_PARAMETERS = {"tuning", "q", "questions", "misses", "strength"}


@require_safe
@workspace_page(Right.SEE_SETTINGS)
def settings_page(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    return _whole_page(request, card_context(actor, workspace, cursor=request.GET.get("changes")))


@require_POST
@workspace_page(Right.CHANGE_SETTINGS)
def save_fade(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    form = request.POST
    typed = Attempt(strength=form.get("strength", ""), enabled=form.get("enabled") == "on", version=form.get("version"))
    values = {"strength": typed.strength, "enabled": typed.enabled, "version": typed.version}
    return _attempt(request, actor, workspace, typed, lambda: change_fade(actor, workspace, parse(FadeChange, values)))


@require_POST
@workspace_page(Right.CHANGE_SETTINGS)
def take_back_change(request: PageRequest, actor: Actor, workspace: Workspace, change_id: int) -> HttpResponse:
    version = parse(VersionedWrite, {"version": request.POST.get("version")}).version
    return _attempt(
        request, actor, workspace, Attempt(takes_back=True), lambda: take_back(actor, workspace, change_id, version)
    )


@require_safe
@workspace_page(Right.SEE_SETTINGS)
def confirmed_processes(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    context = {"workspace": workspace, "confirmations": confirmations(workspace.organization_id)}
    return render(request, "korium/web/settings/_confirmations.html", context)


def _attempt(
    request: PageRequest, actor: Actor, workspace: Workspace, typed: Attempt, save: Callable[[], Setting]
) -> HttpResponse:
    before = stored_setting(workspace.organization_id)
    try:
        after = save()
    except Invalid as error:
        errors = [message for field in error.fields.values() for message in field]
        return _card(request, card_context(actor, workspace, replace(typed, errors=errors)), error.status)
    except Conflict as error:
        # The form takes the new version: having been told, the admin may save again.
        told = replace(typed, conflict=error.message, version=None)
        return _card(request, card_context(actor, workspace, told), error.status)
    if not request.htmx:
        messages.success(request, f"Saved. Memories Fade is now {after}.")
        return redirect("settings", **workspace.url_kwargs)
    if after.model != before.model:
        return HttpResponseClientRefresh()
    # No button appears where Take it back was, or a slow double click would undo the undo.
    saved = Attempt(saved=True, offers_take_back=after != before and not typed.takes_back)
    return _card(request, card_context(actor, workspace, saved), 200)


def _card(request: PageRequest, context: dict[str, Any], status: int) -> HttpResponse:
    if not request.htmx:
        return _whole_page(request, context, status)
    response = render(request, "korium/web/settings/_fade_card_reply.html", context, status=status)
    return response if context["attempt"].errors else trigger_client_event(response, "setting-changed", after="settle")


def _whole_page(request: PageRequest, context: dict[str, Any], status: int = 200) -> HttpResponse:
    actor, workspace = context["actor"], context["workspace"]
    context["choice"] = read_language(actor, workspace)
    if can(actor, workspace, Right.READ):
        context |= {"can_tune": True, "later": look_ahead_choices()}
        # The panels search, so they load after the page unless its address asks for them, as links without scripts do.
        if request.GET.keys() & TUNING_PARAMETERS or not has_questions(actor, workspace):
            context |= findings_context(actor, workspace, request.GET) | preview_context(actor, workspace, request.GET)
        else:
            context["panels_load_later"] = True
    return render(request, "korium/web/settings/settings.html", context, status=status)


@require_POST
@workspace_page(Right.CHANGE_SETTINGS)
def save_model(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    typed = {"model": request.POST.get("model", ""), "version": request.POST.get("version")}
    try:
        setting = choose_model(actor, workspace, parse(ModelChoice, typed))
    except (Invalid, Conflict) as refusal:
        messages.error(request, refusal.readable)
    else:
        messages.success(request, f"Saved. The ranking model is now {MODELS[setting.model].title}.")
    return redirect("settings", **workspace.url_kwargs)


@require_POST
@workspace_page(Right.CHANGE_SETTINGS)
def save_language(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    change_language(actor, workspace, parse(LanguageChange, {"language": request.POST.get("language")}))
    return redirect(reverse("settings", kwargs=workspace.url_kwargs) + "#language")


@require_safe
@workspace_page(Right.SEE_SETTINGS)
def language_progress(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    context = {"workspace": workspace, "choice": read_language(actor, workspace), "polled": True}
    return render(request, "korium/web/settings/_language_progress.html", context)


@require_POST
@workspace_page(Right.MANAGE)
def set_reconciling(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    reconciliation.set_reconciling(actor, workspace, "automatically" in request.POST)
    if request.htmx:
        card = reconcile_card(actor, workspace) | {"saved": True}
        return render(request, "korium/web/settings/_reconcile_card.html", card)
    return redirect(reverse("settings", kwargs=workspace.url_kwargs) + "#reconcile")


def reconcile_card(actor: Actor, workspace: Workspace) -> dict[str, object]:
    automatically = reconciliation.read_reconciling(actor, workspace)
    return {"workspace": workspace, "automatically": automatically, "can_edit": can(actor, workspace, Right.MANAGE)}


@require_POST
@workspace_page(Right.SEE_SETTINGS)
def switch_language_model(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    change = parse(LanguageModelChange, {"enabled": request.POST.get("enabled")})
    change_language_model(actor, workspace, change)
    messages.success(request, f"The language model is {'on' if change.enabled else 'off'}.")
    return redirect(reverse("settings", kwargs=workspace.url_kwargs) + "#language-model")
