"""Error replies for requests that no view answered: JSON under /api/, and a page elsewhere."""

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from orgs.errors import Forbidden, KoriumError, NotFound, TooLarge
from orgs.http.refusals import refusal_page
from orgs.http.signed_out import unsent_text_page


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        return _error_reply(request, TooLarge("The request is larger than this server accepts. Nothing was saved."))
    message = "The request was malformed, or named a host that is not this Korium's public URL."
    return _without_request(request, 400, "That didn’t work", message)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error_reply(request, Forbidden("Your account does not have the right to do this."))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error_reply(request, NotFound("There is nothing at this address."))


def server_error(request: HttpRequest) -> HttpResponse:
    message = "The server failed. Try again in a moment; if it goes on, its log and /healthz say why."
    return _without_request(request, 500, "Something went wrong", message)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    if "HX-Request" not in request.headers and (page := unsent_text_page(request)):
        return page
    return _error_reply(
        request, Forbidden("This form is out of date, or cookies are blocked. Reload it and try again.")
    )


def _error_reply(request: HttpRequest, error: KoriumError) -> HttpResponse:
    if _wants_json(request):
        return JsonResponse({"detail": error.message}, status=error.status)
    return refusal_page(request, error)


def _without_request(request: HttpRequest, status: int, heading: str, message: str) -> HttpResponse:
    """Renders an error without the session or the database, since either may be what failed."""
    if _wants_json(request):
        return JsonResponse({"detail": message}, status=status)
    return HttpResponse(
        render_to_string("orgs/http/refusal.html", {"heading": heading, "message": message}), status=status
    )


def _wants_json(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")
