"""The Connect an agent page."""

from typing import Any

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from korium.hook.download import hook_commands
from korium.web.connect.clients import TOKEN_PLACEHOLDER, clients, mcp_url
from orgs.access import Actor, Right, can, may_loosen_token
from orgs.errors import Invalid, NotFound
from orgs.http.listings import listing
from orgs.http.page_views import PageRequest, workspace_page
from orgs.http.refusals import refusal_as_message
from orgs.http.workspace_picker import choosable, picker, ticked_slugs
from orgs.inputs import parse
from orgs.models import Token, Workspace
from orgs.tokens import tokens


@workspace_page(Right.READ)
def connect_page(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    context: dict[str, Any] = {"typed": {"limit_to_workspace": True}}
    secret = TOKEN_PLACEHOLDER
    if request.method == "POST":
        typed = _limits(request) | {name: name in request.POST for name in ("review_first", "service_account")}
        try:
            context["issued"] = tokens.create_agent_token(actor, workspace, parse(tokens.NewAgentToken, typed))
            secret = context["issued"].secret
        except Invalid as error:
            context |= {"errors": error.fields, "typed": typed}
    context |= {
        "workspace": workspace,
        **_token_list(request, actor, workspace, context["typed"].get("also", [])),
        "offers_service_account": not workspace.is_personal and can(actor, workspace, Right.ADMINISTER),
        "mcp_url": mcp_url(),
        "clients": clients(),
        "clients_with_token": clients(secret),
        "hooks": [
            (client, hook_commands(workspace, secret, client.hook.client)) for client in clients() if client.hook
        ],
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
    limits = _limits(request)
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


def _token_list(request: PageRequest, actor: Actor, workspace: Workspace, typed_also: list[str]) -> dict[str, Any]:
    """Returns one page of tokens, each with its picker of other workspaces, and the picker for a new token."""
    shown = listing(request, "tokens", tokens.agent_tokens(actor, workspace), ("-id",), ("name", "owner__email"))
    others = choosable(actor, workspace, "also")
    ids = {pk for token in shown.rows for pk in token.default_also_ids}
    named, empty = list(others.filter(Q(pk__in=ids) | Q(slug__in=typed_also))), picker("also", others)
    return {
        "listing": shown,
        "tokens": [
            (token, empty.ticking([other for other in named if other.pk in token.default_also_ids]))
            for token in shown.rows
        ],
        "picker": empty.ticking([other for other in named if other.slug in typed_also]),
    }


def _made_here(actor: Actor, workspace: Workspace, token_id: int) -> Token:
    if token := tokens.agent_tokens(actor, workspace).filter(pk=token_id).first():
        return token
    raise NotFound("There is no such token here. It may have been revoked.")


def _limits(request: PageRequest) -> dict[str, Any]:
    form = request.POST
    return {
        "name": form.get("name", ""),
        "also": ticked_slugs(request, "also"),
        "limit_to_workspace": "limit_to_workspace" in form,
        "read_only": "read_only" in form,
    }
