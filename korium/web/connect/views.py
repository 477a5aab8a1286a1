"""The Connect an agent page."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from korium.web.connect.clients import TOKEN_PLACEHOLDER, clients, mcp_url
from orgs.access import Actor, Right, can, may_loosen_token, readable_workspaces
from orgs.errors import Invalid, NotFound
from orgs.http.page_views import PageRequest, workspace_page
from orgs.http.refusals import refusal_as_message
from orgs.inputs import parse
from orgs.models import Token, Workspace
from orgs.tokens import tokens


@workspace_page(Right.READ)
def connect_page(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    context: dict[str, Any] = {"typed": {"limit_to_workspace": True}}
    secret = TOKEN_PLACEHOLDER
    if request.method == "POST":
        typed = _limits(request.POST) | {name: name in request.POST for name in ("review_first", "service_account")}
        try:
            context["issued"] = tokens.create_agent_token(actor, workspace, parse(tokens.NewAgentToken, typed))
            secret = context["issued"].secret
        except Invalid as error:
            context |= {"errors": error.fields, "typed": typed}
    context |= {
        "workspace": workspace,
        "tokens": tokens.agent_tokens(actor, workspace),
        "others": [other for other in readable_workspaces(actor, workspace.organization) if other != workspace],
        "offers_service_account": not workspace.is_personal and can(actor, workspace, Right.ADMINISTER),
        "mcp_url": mcp_url(),
        "clients": clients(),
        "clients_with_token": clients(secret),
        "hooks": [(client, client.hook.commands(workspace, secret)) for client in clients() if client.hook],
    }
    return render(request, "korium/web/connect/page.html", context, status=400 if "errors" in context else 200)


@require_POST
@workspace_page(Right.READ)
def switch_token(request: PageRequest, actor: Actor, workspace: Workspace, token_id: int, switch: str) -> HttpResponse:
    """Sets one switch, so that a page left open cannot undo a change to the other."""
    change = parse(tokens.TokenChange, {switch: "on" in request.POST})
    token = tokens.change_token(actor, _made_here(actor, workspace, token_id).pk, change)
    if request.htmx:
        return render(
            request, "korium/web/connect/_switch.html", {"workspace": workspace, "token": token, "switch": switch}
        )
    return redirect("connect", **workspace.url_kwargs)


@require_POST
@workspace_page(Right.READ)
def limit_token(request: PageRequest, actor: Actor, workspace: Workspace, token_id: int) -> HttpResponse:
    token = _made_here(actor, workspace, token_id)
    limits = _limits(request.POST)
    if not may_loosen_token(actor, token):
        del limits["also"], limits["limit_to_workspace"]  # Its reach is its owner's to choose.
    elif set(limits["also"]) == {other.slug for other in token.default_also if can(actor, other, Right.READ)}:
        del limits["also"]  # Untouched, so those that this person cannot see stay on the list.
    with refusal_as_message(request):
        changed = tokens.change_token(actor, token.pk, parse(tokens.TokenChange, limits))
        messages.success(request, f"The token “{changed}” is changed, from its next request on.")
    return redirect("connect", **workspace.url_kwargs)


@require_POST
@workspace_page(Right.READ)
def revoke_token(request: PageRequest, actor: Actor, workspace: Workspace, token_id: int) -> HttpResponse:
    revoked = tokens.revoke_token(actor, _made_here(actor, workspace, token_id).pk)
    messages.success(request, f"The token “{revoked}” is revoked.")
    return redirect("connect", **workspace.url_kwargs)


def _made_here(actor: Actor, workspace: Workspace, token_id: int) -> Token:
    if token := tokens.agent_tokens(actor, workspace).filter(pk=token_id).first():
        return token
    raise NotFound("There is no such token here. It may have been revoked.")


def _limits(form: QueryDict) -> dict[str, Any]:
    return {
        "name": form.get("name", ""),
        "also": form.getlist("also"),
        "limit_to_workspace": "limit_to_workspace" in form,
        "read_only": "read_only" in form,
    }
