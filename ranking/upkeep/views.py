"""The Upkeep page with its reports, and archiving's preview and switch."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from orgs.access import Actor, Right, can
from orgs.http.page_views import workspace_page
from orgs.http.paging import paginate
from orgs.inputs import Input, parse
from orgs.models import Workspace
from ranking.upkeep.archiving import archiving_is_on, preview_archiving, set_archiving
from ranking.upkeep.reports import report_of, runs_of, with_cards

NIGHTS_A_PAGE = 14


class Switch(Input):
    archiving: bool


@require_safe
@workspace_page(Right.READ)
def upkeep_page(request: HttpRequest, actor: Actor, workspace: Workspace, run_id: int | None = None) -> HttpResponse:
    nights = paginate(runs_of(actor, workspace), ("-day",), request.GET.get("nights"), NIGHTS_A_PAGE)
    if run_id is None and nights.results:
        run_id = nights.results[0].id
    context = {
        "workspace": workspace,
        "nights": nights,
        "page": None if run_id is None else report_of(actor, workspace, run_id, request.GET.get("cursor")),
        "archiving": archiving_is_on(workspace.organization_id),
    }
    return render(request, "ranking/upkeep/page.html", context)


@require_safe
@workspace_page(Right.READ)
def archiving_preview(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    previews = preview_archiving(actor, workspace, timezone.now().date(), exact="exact" in request.GET)
    context = {
        "workspace": workspace,
        "previews": [(preview, with_cards(preview.examples)) for preview in previews.shown],
        "more_workspaces": previews.more_workspaces,
        "estimated": previews.estimated,
        "total": previews.total,
        "archiving": archiving_is_on(workspace.organization_id),
        "can_switch": can(actor, workspace, Right.CHANGE_SETTINGS),
    }
    return render(request, "ranking/upkeep/preview.html", context)


@require_POST
@workspace_page(Right.CHANGE_SETTINGS)
def switch_archiving(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    on = parse(Switch, {"archiving": request.POST.get("archiving")}).archiving
    set_archiving(actor, workspace, on)
    told = "on, from the next nightly upkeep" if on else "off. What was archived stays so until it is brought back"
    messages.success(request, f"Archiving is {told}.")
    return redirect("settings", **workspace.url_kwargs)
