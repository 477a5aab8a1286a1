"""Workers and beat show that they are alive by renewing a key in Redis."""

import threading
import time
from contextlib import suppress

from redis import RedisError

from orgs.redis_client import redis_client

BEATING = ("worker", "settings_worker", "beat")
EVERY_SECONDS = 2
MISSED_AFTER_SECONDS = 10


def keep_beating(part: str) -> None:
    def beat() -> None:
        while True:
            with suppress(RedisError):
                redis_client().set(f"korium:alive:{part}", 1, ex=MISSED_AFTER_SECONDS)
            time.sleep(EVERY_SECONDS)

    threading.Thread(target=beat, name="heartbeat", daemon=True).start()


def alive_parts() -> set[str]:
    """Returns the parts with a recent heartbeat. Raises RedisError if Redis is down."""
    beats = redis_client().mget([f"korium:alive:{part}" for part in BEATING])
    return {part for part, beat in zip(BEATING, beats, strict=True) if beat}
