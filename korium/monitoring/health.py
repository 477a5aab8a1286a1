"""The state of each part. Saving and searching need the database and the model; the rest may be down for a while."""

import logging
import math
import threading
import time
from typing import Any, Literal

import psycopg
from django.conf import settings
from django.db import connections
from django.http import HttpRequest, JsonResponse
from redis import RedisError

from korium.monitoring.heartbeats import BEATING, alive_parts
from memories.index.embedding import embedder

State = Literal["up", "down", "unknown", "not configured"]
ESSENTIAL = ("database", "model")
RECHECK_SECONDS = 1

_checked: dict[str, tuple[State, float]] = {}
_checking = {"default": threading.Lock(), "replica": threading.Lock()}

logger = logging.getLogger(__name__)


def part_states() -> dict[str, State]:
    return {"database": _database("default"), "model": _model(), **_redis_and_jobs(), "replica": _database("replica")}


def healthz(request: HttpRequest) -> JsonResponse:
    parts = part_states()
    down = [part for part, state in parts.items() if state == "down"]
    working = not any(part in down for part in ESSENTIAL)
    status = "ok" if not down else "degraded" if working else "down"
    return JsonResponse(
        {"status": status, "down": down, "parts": parts},
        status=200 if working else 503,
        headers={"Cache-Control": "no-store"},
    )


def _database(alias: str) -> State:
    if alias not in settings.DATABASES:
        return "not configured"
    # Anyone may ask, so a process tries at most one connection a second.
    with _checking[alias]:
        state, checked_at = _checked.get(alias, ("unknown", -math.inf))
        if time.monotonic() - checked_at > RECHECK_SECONDS:
            state = _try_database(alias)
            _checked[alias] = state, time.monotonic()
        return state


def _try_database(alias: str) -> State:
    # A connection of its own: the pool would wait for a dead server, and for a busy one.
    parameters: dict[str, Any] = connections[alias].get_connection_params() | {"connect_timeout": 2}
    try:
        with psycopg.connect(**parameters) as connection:
            connection.execute("SELECT FROM django_migrations LIMIT 1")
    except psycopg.Error:
        return "down"
    return "up"


def _model() -> State:
    try:
        embedder()
    except Exception:
        logger.exception("The embedding model did not load.")
        return "down"
    return "up"


def _redis_and_jobs() -> dict[str, State]:
    try:
        alive = alive_parts()
    except RedisError:
        return {"redis": "down", **dict.fromkeys(BEATING, "unknown")}
    return {"redis": "up", **{part: "up" if part in alive else "down" for part in BEATING}}
