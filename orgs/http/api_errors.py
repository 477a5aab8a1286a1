"""Every REST failure as JSON: `{field: [message]}` for bad input, and `{detail, ...}` for the rest."""

from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.http import Http404
from rest_framework.response import Response
from rest_framework.views import exception_handler

from orgs.errors import Invalid, KoriumError, NotFound, RateLimited, TooLarge


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """DRF's exception handler. It returns None for a server fault, which becomes a 500."""
    if isinstance(error, Http404):
        error = NotFound("There is nothing at this address.")
    elif isinstance(error, RequestDataTooBig | TooManyFieldsSent):
        error = TooLarge("The request is too large.")
    if isinstance(error, KoriumError):
        return Response(error_body(error), error.status, headers=error_headers(error))
    return exception_handler(error, context)


def error_body(error: KoriumError) -> dict[str, Any]:
    return error.fields if isinstance(error, Invalid) else {"detail": error.message, **error.details}


def error_headers(error: KoriumError) -> dict[str, str]:
    if isinstance(error, RateLimited):
        return {"Retry-After": str(error.retry_after)}
    return {"WWW-Authenticate": "Bearer"} if error.status == 401 else {}
