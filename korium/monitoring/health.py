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
from memories.index.embedding import available, embedder
from memories.index.recipes import Recipe

State = Literal["up", "down", "unknown", "not configured"]
RECHECK_SECONDS = 1

_SERVING = f"""
    SELECT {", ".join(Recipe._fields)} FROM memories_embeddingmodel
    WHERE id IN (SELECT serving_id FROM memories_modelchoice)
"""

_serving: list[Recipe] = []
_checked: dict[str, tuple[State, float]] = {}
_checking = {"default": threading.Lock(), "replica": threading.Lock()}

logger = logging.getLogger(__name__)


def part_states() -> dict[str, State]:
    return {"database": _database("default"), "model": _model(), **_redis_and_jobs(), "replica": _database("replica")}


def healthz(request: HttpRequest) -> JsonResponse:
    parts = part_states()
    down = [part for part, state in parts.items() if state == "down"]
    # One organization's missing model is no reason to take the machine from the others.
    working = "database" not in down and ("model" not in down or _own_model_loads())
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
            _serving[:] = map(Recipe._make, connection.execute(_SERVING).fetchall())
    except psycopg.Error:
        return "down"
    return "up"


def _model() -> State:
    """Down if this process would search any organization by words alone."""
    return "up" if _own_model_loads() and all(map(available, _serving.copy())) else "down"


def _own_model_loads() -> bool:
    try:
        embedder()
    except Exception:
        logger.exception("The embedding model did not load.")
        return False
    return True


def _redis_and_jobs() -> dict[str, State]:
    try:
        alive = alive_parts()
    except RedisError:
        return {"redis": "down", **dict.fromkeys(BEATING, "unknown")}
    return {"redis": "up", **{part: "up" if part in alive else "down" for part in BEATING}}
