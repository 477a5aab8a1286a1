"""Prometheus metrics. Labels hold routes and parts, never a name or a text."""

import os
from collections.abc import Iterator
from contextlib import suppress

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, Histogram, generate_latest
from prometheus_client.metrics_core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from redis import RedisError

from korium.monitoring.health import part_states
from korium.monitoring.heartbeats import QUEUES
from orgs.redis_client import redis_client

REQUEST_SECONDS = Histogram(
    "korium_request_seconds",
    "Time to answer a request.",
    ["route", "method", "status"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
)


class InstallationCollector(Collector):
    """What is true of the whole installation, read at each scrape."""

    def collect(self) -> Iterator[Metric]:
        parts = GaugeMetricFamily("korium_part_up", "1 if /healthz says that the part is up.", labels=["part"])
        for part, state in part_states().items():
            if state != "not configured":
                parts.add_metric([part], state == "up")
        yield parts
        waiting = GaugeMetricFamily("korium_jobs_waiting", "Jobs that no worker has taken yet.", labels=["queue"])
        with suppress(RedisError):
            for queue in QUEUES.values():
                waiting.add_metric([queue], redis_client().llen(queue))
        yield waiting


def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.KORIUM_METRICS_TOKEN:
        return HttpResponse("Set KORIUM_METRICS_TOKEN to turn metrics on.\n", "text/plain", status=404)
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {settings.KORIUM_METRICS_TOKEN}"):
        challenge = {"WWW-Authenticate": "Bearer"}
        return HttpResponse("Send KORIUM_METRICS_TOKEN as a bearer token.\n", "text/plain", 401, headers=challenge)
    registry = CollectorRegistry()
    registry.register(InstallationCollector())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)
    else:
        registry.register(REGISTRY)
    return HttpResponse(generate_latest(registry), CONTENT_TYPE_LATEST)
