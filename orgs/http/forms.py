"""What curation's forms share."""

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme

from orgs.errors import KoriumError
from orgs.inputs import InputT, parse


def given(shape: type[InputT], fields: Any, **more: Any) -> InputT:
    """The filled fields that the shape knows. A browser sends a typed line break as CRLF."""
    filled = {name: fields[name].replace("\r\n", "\n") for name in shape.model_fields if fields.get(name)}
    return parse(shape, filled | more)


def back(request: HttpRequest, otherwise: str) -> HttpResponse:
    wanted = request.POST.get("next", "")
    local = wanted.startswith("/") and wanted.isprintable() and url_has_allowed_host_and_scheme(wanted, None)
    return redirect(wanted if local else otherwise)


def text_refused(request: HttpRequest, error: KoriumError, cancel: str) -> HttpResponse:
    """The same form again, so that what was typed is not lost."""
    context = {"message": error.message.removeprefix("text: "), "cancel": cancel}
    return render(request, "orgs/http/text_refused.html", context, status=error.status)


def filled_in(form: QueryDict, *names: str) -> dict[str, Any]:
    """A browser sends every field of a form, and an empty one means that nothing was chosen."""
    return {name: value for name in names if (value := form.get(name, "").strip())}


def typed_text(form: QueryDict) -> str:
    """A browser sends each line break of a text area as CRLF."""
    return form.get("text", "").replace("\r\n", "\n")
