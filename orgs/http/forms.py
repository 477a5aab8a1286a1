"""Reading a submitted form, and returning the person to their page."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme

from orgs.errors import KoriumError
from orgs.inputs import InputT, parse


def filled_in(form: Mapping[str, Any], *names: str) -> dict[str, Any]:
    """Returns the named fields that hold something. A browser sends empty ones too, and line breaks as CRLF."""
    typed = {name: form.get(name, "").replace("\r\n", "\n") for name in names}
    # A memory's text keeps its indentation.
    return {name: value if name == "text" else value.strip() for name, value in typed.items() if value.strip()}


def parse_form(shape: type[InputT], form: Mapping[str, Any], **more: Any) -> InputT:
    """Validates the filled fields that the shape knows, together with `more`."""
    return parse(shape, filled_in(form, *shape.model_fields) | more)


def back(request: HttpRequest, otherwise: str) -> HttpResponse:
    """Redirects to the form's `next` field if that is a path on this site, and else to `otherwise`."""
    wanted = request.POST.get("next", "")
    return redirect(wanted if _is_local(wanted) else otherwise)


def referring_page(request: HttpRequest) -> str | None:
    """Returns the path and query of the page that sent the request, if that page is on this site."""
    address = request.headers.get("HX-Current-URL") or request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(address, {request.get_host(), urlsplit(settings.KORIUM_PUBLIC_URL).netloc}):
        return None
    path = urlsplit(address)._replace(scheme="", netloc="").geturl()
    return path if _is_local(path) else None


def text_refused(request: HttpRequest, error: KoriumError, cancel: str) -> HttpResponse:
    """Shows the error above the submitted text, so that the person can correct it and send it again."""
    context = {"message": error.readable, "cancel": cancel}
    return render(request, "orgs/http/text_refused.html", context, status=error.status)


def _is_local(path: str) -> bool:
    return path.startswith("/") and path.isprintable() and url_has_allowed_host_and_scheme(path, None)
