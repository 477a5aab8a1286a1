"""The Your account page, where a person manages their own tokens."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from orgs.access import Actor
from orgs.errors import Forbidden, Invalid, NotFound
from orgs.http.listings import listing
from orgs.http.page_views import person_page
from orgs.http.workspace_picker import token_workspaces
from orgs.inputs import parse
from orgs.tokens import tokens


@person_page
def account_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    context: dict[str, Any] = {"workspaces": token_workspaces(actor)}
    if request.method == "POST":
        typed = {
            "name": request.POST.get("name", ""),
            "workspace": request.POST.get("workspace") or None,
            "read_only": "read_only" in request.POST,
        }
        try:
            context["issued"] = tokens.create_personal_token(actor, parse(tokens.NewPersonalToken, typed))
        except Invalid as error:
            context |= {"errors": error.fields, "typed": typed}
        except (NotFound, Forbidden) as error:
            context |= {"errors": {"workspace": [error.message]}, "typed": typed}
    context["tokens"] = listing(request, "tokens", tokens.personal_tokens(actor), ("-id",), ("name",))
    return render(request, "orgs/tokens/account.html", context, status=400 if "errors" in context else 200)


@require_POST
@person_page
def revoke_token(request: HttpRequest, actor: Actor, token_id: int) -> HttpResponse:
    messages.success(request, f"The token “{tokens.revoke_token(actor, token_id)}” is revoked.")
    return redirect("account")
