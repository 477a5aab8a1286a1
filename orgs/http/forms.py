"""Reading a submitted form, and returning the person to their page."""

from collections.abc import Mapping
from typing import Any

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
    wanted = request.POST.get("next", "")
    local = wanted.startswith("/") and wanted.isprintable() and url_has_allowed_host_and_scheme(wanted, None)
    return redirect(wanted if local else otherwise)


def text_refused(request: HttpRequest, error: KoriumError, cancel: str) -> HttpResponse:
    """The same form again, so that what was typed is not lost."""
    context = {"message": error.message.removeprefix("text: "), "cancel": cancel}
    return render(request, "orgs/http/text_refused.html", context, status=error.status)
