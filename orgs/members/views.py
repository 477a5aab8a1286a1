"""The Members page, and the page at which an invitation is accepted."""

import re
from email.utils import getaddresses
from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from orgs.access import Actor, Right, can, find_workspace, organization_admins
from orgs.errors import Conflict, Invalid, KoriumError, NotFound
from orgs.http.listings import listing
from orgs.http.page_views import workspace_page
from orgs.http.refusals import refusal_as_message, refusal_page
from orgs.http.workspace_picker import choosable, picker, ticked_slugs
from orgs.inputs import parse
from orgs.members import invitations, members
from orgs.models import Role, User, Workspace
from orgs.sign_in.adapters import PASSWORD_BACKEND
from orgs.sign_in.forms import NewPasswordForm


@sensitive_post_parameters()
def invitation_page(request: HttpRequest, secret: str) -> HttpResponse:
    try:
        return _invitation(request, secret)
    except KoriumError as error:
        return refusal_page(request, error, "This invitation can’t be used")


def _invitation(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = invitations.find_invitation(secret)
    workspaces = list(invitation.workspaces.order_by("id"))
    form = None
    if isinstance(request.user, User):
        if request.method == "POST":
            invitations.accept(Actor(request.user), secret)
            return redirect("home", **workspaces[0].url_kwargs)
    elif not User.objects.filter(email=invitation.email).exists():
        form = NewPasswordForm(request.POST if request.method == "POST" else None, email=invitation.email)
        if form.is_valid():
            login(request, invitations.accept_with_new_account(secret, form.cleaned_data["password"]), PASSWORD_BACKEND)
            return redirect("home", **workspaces[0].url_kwargs)
    context = {"invitation": invitation, "workspaces": workspaces, "form": form}
    return render(request, "orgs/members/invitation.html", context, status=400 if form and form.errors else 200)


@workspace_page(Right.SEE_SETTINGS)
def members_page(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    form: dict[str, Any] = {"role": Role.MEMBER, "chosen": [workspace.slug]}
    if request.method == "POST":
        form |= _invite(request, actor, workspace)
    held = members.members(actor, workspace)
    context = form | {
        "workspace": workspace,
        "roles": list(Role),
        "members": listing(request, "members", held, members.BY_EMAIL, ("email", "user__name")),
        "organization_admins": organization_admins(workspace.organization),
    }
    if not workspace.is_personal and can(actor, workspace, Right.ADMINISTER):
        places, waiting = choosable(actor, workspace, "workspaces"), invitations.open_invitations(actor, workspace)
        context |= {
            "administers": True,
            "picker": picker("workspaces", places).ticking(list(places.filter(slug__in=form["chosen"]))),
            "invitations": listing(request, "invitations", waiting, ("-id",), ("email",)),
        }
    return render(request, "orgs/members/members.html", context, status=400 if "errors" in form else 200)


@require_POST
@workspace_page(Right.ADMINISTER)
def change_role(request: HttpRequest, actor: Actor, workspace: Workspace, person_id: int) -> HttpResponse:
    with refusal_as_message(request):
        change = parse(members.RoleChange, {"role": request.POST.get("role")})
        held = members.change_role(actor, workspace, person_id, change)
        messages.success(request, f"{held.user} now has the {held.role} role.")
    return _back(actor, workspace)


@require_POST
@workspace_page(Right.SEE_SETTINGS)
def remove_member(request: HttpRequest, actor: Actor, workspace: Workspace, person_id: int) -> HttpResponse:
    with refusal_as_message(request):
        removed = members.remove_member(actor, workspace, person_id)
        messages.success(request, f"{removed} no longer has a role in {workspace.name}.")
    return _back(actor, workspace)


@require_POST
@workspace_page(Right.ADMINISTER)
def withdraw_invitation(request: HttpRequest, actor: Actor, workspace: Workspace, invitation_id: int) -> HttpResponse:
    withdrawn = invitations.withdraw(actor, workspace, invitation_id)
    messages.success(request, f"The invitation of {withdrawn.email} to {workspace.name} is withdrawn.")
    return _back(actor, workspace)


def _invite(request: HttpRequest, actor: Actor, workspace: Workspace) -> dict[str, Any]:
    typed, role = request.POST.get("emails", ""), request.POST.get("role")
    chosen = ticked_slugs(request, "workspaces")
    try:
        invitees = parse(invitations.Invitees, {"emails": _addresses(typed), "role": role})
        places = [find_workspace(actor, workspace.organization.slug, slug) for slug in chosen]
        return {"sent": invitations.invite(actor, places, invitees)}
    except Invalid as error:
        errors = error.fields
    except Conflict as error:
        errors = {"emails": [error.message]}
    except NotFound:
        errors = {"workspaces": ["One of these workspaces does not exist. Check their short names."]}
    return {"errors": errors, "emails": typed, "role": role, "chosen": chosen}


def _addresses(typed: str) -> list[str]:
    """Splits pasted addresses: one a line, or as in a mail program's To field."""
    found = []
    for line in re.split(r"[\r\n;]+", typed):
        if "<" in line:
            try:
                found += [address or line for _, address in getaddresses([line.strip(" ,")])]
            except RecursionError:
                raise Invalid.of("emails", "A line has too many brackets or colons to read as addresses.") from None
        else:
            found += line.replace(",", " ").split()
    if not found:
        raise Invalid.of("emails", "Enter at least one address.")
    return found


def _back(actor: Actor, workspace: Workspace) -> HttpResponse:
    if can(actor, workspace, Right.SEE_SETTINGS):
        return redirect("members", **workspace.url_kwargs)
    return redirect("start")
