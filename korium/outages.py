"""What a caller hears while the database is away."""

import logging

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

MESSAGE = "The database is down or full, so this may not have been done. Try again in a moment."
# SQLSTATE prefixes: connection lost, disk or memory full, server stopping, I/O error. A failure to connect has none.
OUTAGE_STATES = ("08", "53", "57P", "58")

logger = logging.getLogger(__name__)


def is_outage(error: Exception) -> bool:
    state = getattr(error.__cause__, "sqlstate", None)
    return isinstance(error, OperationalError) and (not state or state.startswith(OUTAGE_STATES))


class DatabaseOutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not is_outage(error):
            return None
        logger.error("The database is down or full: %s", error)
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": MESSAGE}, status=503, headers={"Retry-After": "5"})
        page = render_to_string("orgs/http/refusal.html", {"heading": "Korium is unavailable", "message": MESSAGE})
        return HttpResponse(page, status=503, headers={"Retry-After": "5"})
