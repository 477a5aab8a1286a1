from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django_htmx.middleware import HtmxDetails

from orgs.access import Actor, Right, find_workspace, require
from orgs.errors import KoriumError
from orgs.http.refusals import refusal_page
from orgs.http.signed_out import ask_to_sign_in
from orgs.models import User


class PageRequest(HttpRequest):
    """A request as the middleware leaves it. For annotations only."""

    htmx: HtmxDetails


View = Callable[..., HttpResponseBase]


def person_page(view: View) -> View:
    """Calls `view(request, actor, **kwargs)` for someone signed in, and renders a KoriumError as a page."""

    @wraps(view)
    def page(request: PageRequest, **kwargs: Any) -> HttpResponseBase:
        if not isinstance(request.user, User):
            return ask_to_sign_in(request)
        try:
            return view(request, Actor(request.user), **kwargs)
        except KoriumError as error:
            return refusal_page(request, error)

    return page


def workspace_page(right: Right) -> Callable[[View], View]:
    """Calls `view(request, actor, workspace, **kwargs)` for someone who has the right there."""

    def decorate(view: View) -> View:
        @person_page
        @wraps(view)
        def page(request: PageRequest, actor: Actor, org: str, workspace: str, **kwargs: Any) -> HttpResponseBase:
            found = find_workspace(actor, org, workspace)
            require(actor, found, right)
            return view(request, actor, found, **kwargs)

        return page

    return decorate
