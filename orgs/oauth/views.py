"""The consent page."""

from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from orgs.access import Actor
from orgs.errors import Forbidden, Invalid, NotFound
from orgs.http.forms import filled_in, parse_form
from orgs.http.page_views import person_page
from orgs.http.workspace_picker import token_workspaces
from orgs.inputs import parse
from orgs.oauth.addresses import LOOPBACK_HOSTS, issuer
from orgs.oauth.authorization import BadRequest, check_request
from orgs.oauth.clients import name_of
from orgs.oauth.schemas import AuthorizationRequest, Consent


@require_http_methods(["GET", "POST"])
@person_page
def consent_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    """The form posts back to the same address, so the client's request is read from the query both times."""
    asked = parse(AuthorizationRequest, filled_in(request.GET, *AuthorizationRequest.model_fields))
    try:
        authorization = check_request(asked, issuer(request))
    except BadRequest as error:
        return _to_client(error.address)
    errors: list[str] = []
    status = 200
    if request.method == "POST":
        if request.POST.get("decision") != "allow":
            return _to_client(authorization.refuse())
        try:
            return _to_client(authorization.allow(actor, parse_form(Consent, request.POST)))
        except (Invalid, NotFound, Forbidden) as error:
            errors, status = [error.readable], error.status
    destination = urlsplit(authorization.redirect_uri)
    is_website = destination.scheme == "https" and destination.hostname not in LOOPBACK_HOSTS
    context = {
        "client_name": name_of(authorization.client),
        "redirect_uri": authorization.redirect_uri,
        "website": destination.hostname if is_website else None,
        "workspaces": token_workspaces(actor),
        "errors": errors,
    }
    return render(request, "orgs/oauth/consent.html", context, status=status)


def _to_client(address: str) -> HttpResponse:
    # Django's redirect refuses an app's own scheme, such as cursor://.
    return HttpResponse(status=303, headers={"Location": address})
