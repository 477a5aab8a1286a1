"""The Workspaces and people page, and renaming or archiving a workspace."""

from typing import Any

from django.contrib import messages
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from orgs.access import (
    Actor,
    Right,
    can,
    find_top_workspace,
    organization_admins,
    workspaces_with_role,
)
from orgs.errors import Invalid
from orgs.http.listings import listing, matching
from orgs.http.page_views import person_page, workspace_page
from orgs.http.refusals import refusal_as_message
from orgs.http.workspace_menu import searched_menu
from orgs.http.workspace_picker import choosable, picker, ticked_slugs
from orgs.inputs import parse
from orgs.members import members
from orgs.models import Role, Workspace, WorkspacePermission
from orgs.names import slug_from
from orgs.workspaces import workspaces


@require_POST
@workspace_page(Right.ADMINISTER)
def change_workspace(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    archived = {"archive": True, "restore": False}.get(request.POST.get("action", ""))
    with refusal_as_message(request):
        change = {"name": request.POST.get("name", "")} if archived is None else {"archived": archived}
        workspaces.change_workspace(actor, workspace, parse(workspaces.WorkspaceChange, change))
        outcome = {None: "is its name now", True: "is archived", False: "is restored"}[archived]
        messages.success(request, f"{workspace.name} {outcome}.")
    return redirect("members", **workspace.url_kwargs)


@person_page
def organization_page(request: HttpRequest, actor: Actor, org: str) -> HttpResponse:
    top = find_top_workspace(actor, org)
    context: dict[str, Any] = {"organization": top.organization, "admins": organization_admins(top.organization)}
    if request.method == "POST":
        name, slug = request.POST.get("name", ""), request.POST.get("slug", "").strip()
        taken = set(top.organization.workspaces.values_list("slug", flat=True))
        try:
            new = parse(workspaces.NewWorkspace, {"name": name, "slug": slug or slug_from(name, "workspace", taken)})
            created = workspaces.create_workspace(actor, top, new)
        except Invalid as error:
            context |= {"errors": error.fields, "name": name, "slug": slug}
        else:
            messages.success(request, f"{created.name} is ready. Invite its people here.")
            return redirect("members", **created.url_kwargs)
    readable = workspaces_with_role(actor, Role.VIEWER).filter(organization=top.organization)
    size = WorkspacePermission.objects.filter(content_object=OuterRef("pk")).values("content_object")
    sized = readable.annotate(size=Subquery(size.annotate(count=Count("*")).values("count")))
    context["workspaces"] = listing(request, "workspaces", sized, ("place", "name", "id"), ("name", "slug"))
    if can(actor, top, Right.CHANGE_SETTINGS):
        context["people"] = listing(request, "people", members.people(actor, top), members.BY_EMAIL, ("email", "name"))
    return render(request, "orgs/workspaces/organization.html", context, status=400 if "errors" in context else 200)


@require_POST
@person_page
def remove_person(request: HttpRequest, actor: Actor, org: str, person_id: int) -> HttpResponse:
    top = find_top_workspace(actor, org)
    with refusal_as_message(request):
        removed = members.remove_person(actor, top, person_id)
        messages.success(request, f"{removed} is no longer in {top.organization}. What they saved is kept.")
    return redirect("organization", org=org) if can(actor, top, Right.SEE_SETTINGS) else redirect("start")


@workspace_page(Right.SEE_SETTINGS)
def workspace_choices(request: HttpRequest, actor: Actor, workspace: Workspace, field: str) -> HttpResponse:
    rows = choosable(actor, workspace, field)
    found = picker(field, matching(request, rows, ("name", "slug")))
    context = {"picker": found.ticking(list(rows.filter(slug__in=ticked_slugs(request, field))))}
    return render(request, "orgs/http/_workspace_choices.html", context)


@workspace_page(Right.READ)
def workspace_options(request: HttpRequest, actor: Actor, workspace: Workspace, purpose: str) -> HttpResponse:
    context = {"menu": searched_menu(request, actor, workspace, purpose)}
    return render(request, "orgs/http/_workspace_options.html", context)
