from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from orgs.errors import Conflict, Invalid, KoriumError

_HEADINGS = {
    403: "You can’t do that here",
    404: "Not found",
    409: "That can’t be done",
    413: "That is too large",
    503: "Not available right now",
}


@contextmanager
def refusal_as_message(request: HttpRequest) -> Iterator[None]:
    """Turns Invalid and Conflict into an error message at the top of the next page."""
    try:
        yield
    except (Invalid, Conflict) as error:
        messages.error(request, error.readable)


def refusal_page(request: HttpRequest, error: KoriumError, heading: str | None = None) -> HttpResponse:
    context = {"heading": heading or _HEADINGS.get(error.status, "That didn’t work"), "message": error.readable}
    return render(request, "orgs/http/refusal.html", context, status=error.status)
