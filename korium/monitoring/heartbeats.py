"""Workers and beat show that they are alive by renewing a key in Redis. A worker must also be taking its jobs."""

import threading
import time
from contextlib import suppress

from celery import Task, signals
from redis import RedisError

from orgs.redis_client import redis_client

BEATING = ("worker", "settings_worker", "beat")
QUEUES = {"worker": "jobs", "settings_worker": "settings"}
EVERY_SECONDS = 2
MISSED_AFTER_SECONDS = 10
# Longer than any one step of a job should take.
STUCK_AFTER_SECONDS = 300


def keep_beating(part: str) -> None:
    def keep() -> None:
        while True:
            with suppress(RedisError):
                beat(part)
            time.sleep(EVERY_SECONDS)

    threading.Thread(target=keep, name="heartbeat", daemon=True).start()


def beat(part: str) -> None:
    """Renews the part's key, unless its queue has had messages for too long without one being started."""
    redis, waiting_since = redis_client(), _waiting_since(QUEUES.get(part, ""))
    if part in QUEUES and redis.llen(QUEUES[part]):
        redis.set(waiting_since, time.time(), nx=True)
        if time.time() - float(str(redis.get(waiting_since) or time.time())) > STUCK_AFTER_SECONDS:
            return
    else:
        redis.delete(waiting_since)
    redis.set(f"korium:alive:{part}", 1, ex=MISSED_AFTER_SECONDS)


@signals.task_prerun.connect
def _note_progress(task: Task, **_: object) -> None:
    if queue := (task.request.delivery_info or {}).get("routing_key"):
        with suppress(RedisError):
            redis_client().delete(_waiting_since(queue))


def alive_parts() -> set[str]:
    """Returns the parts with a recent heartbeat. Raises RedisError if Redis is down."""
    beats = redis_client().mget([f"korium:alive:{part}" for part in BEATING])
    return {part for part, beat in zip(BEATING, beats, strict=True) if beat}


def _waiting_since(queue: str) -> str:
    return f"korium:waiting-since:{queue}"
