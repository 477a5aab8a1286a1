import logging
import time
from collections.abc import Callable
from http import HTTPMethod

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase

from korium.monitoring.health import healthz
from korium.monitoring.logs import route_of
from korium.monitoring.metrics import REQUEST_SECONDS, metrics

View = Callable[[HttpRequest], HttpResponseBase]
PROBES: dict[str, View] = {"/healthz": healthz, "/metrics": metrics}

logger = logging.getLogger("korium.requests")


def answer_probes(get_response: View) -> View:
    """Answers /healthz and /metrics before the host is checked, since probes come by IP address and without TLS."""

    def answer(request: HttpRequest) -> HttpResponseBase:
        if probe := PROBES.get(request.path.rstrip("/")):
            return probe(request)
        try:
            request.get_host()
        except DisallowedHost:
            advice = "Korium does not know this host name. Start it with --public-url, or set KORIUM_ALLOWED_HOSTS.\n"
            return HttpResponse(advice, "text/plain", status=400)
        return get_response(request)

    return answer


def observe(route: str, method: str | None, status: int, seconds: float) -> None:
    method = method if method in HTTPMethod.__members__ else "OTHER"
    REQUEST_SECONDS.labels(route, method, status).observe(seconds)
    logger.info("%s %s %d %.0f ms", method, route, status, seconds * 1000)


def observe_requests(get_response: View) -> View:
    def observed(request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        response = get_response(request)
        observe(route_of(request), request.method, response.status_code, time.perf_counter() - started)
        return response

    return observed
