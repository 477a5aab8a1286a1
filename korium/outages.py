"""The reply to a request that the database could not serve: it is down, or the statement took too long."""

import logging

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

MESSAGE = "The database is down, full or too slow, so this may not have been done. Try again in a moment."
# SQLSTATE prefixes: connection lost, disk or memory full, timed out or stopping, I/O error. No connection has no state.
OUTAGE_STATES = ("08", "53", "57", "58")

logger = logging.getLogger(__name__)


def is_outage(error: Exception) -> bool:
    state = getattr(error.__cause__, "sqlstate", None)
    return isinstance(error, OperationalError) and (not state or state.startswith(OUTAGE_STATES))


def outage_reply(request: HttpRequest, error: Exception) -> HttpResponse:
    logger.error("The database is down, full or too slow: %s", error)
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": MESSAGE}, status=503, headers={"Retry-After": "5"})
    page = render_to_string("orgs/http/refusal.html", {"heading": "Korium is unavailable", "message": MESSAGE})
    return HttpResponse(page, status=503, headers={"Retry-After": "5"})


class DatabaseOutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return outage_reply(request, error) if is_outage(error) else None
