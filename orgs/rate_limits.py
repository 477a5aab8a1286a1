"""The rate limit of each token, counted in Redis, or in this process while Redis is down."""

import logging
import math
import time
from dataclasses import dataclass
from functools import cache

from django.conf import settings
from limits.errors import StorageError
from limits.storage import MemoryStorage, RedisStorage, Storage
from redis import ConnectionPool
from redis.backoff import NoBackoff
from redis.retry import Retry

from orgs.errors import RateLimited
from orgs.models import Token

REDIS_TIMEOUT_SECONDS = 0.2
# After a failure Redis is left alone for a while, or every request would wait for the timeout.
REDIS_RETRY_SECONDS = 10
# While a token has used under half its allowance, its requests are counted in batches, to spare them a round trip.
BATCHES_A_MINUTE, BATCH_SECONDS = 500, 5

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class _Batch:
    """Requests that were allowed, and are not counted yet."""

    until: float
    size: int = 0


class _Counter:
    def __init__(self, redis_url: str) -> None:
        self.local = MemoryStorage()
        self.shared = _redis_storage(redis_url) if redis_url else self.local
        self.retry_redis_at = 0.0
        self.batches: dict[str, _Batch] = {}

    def wait_for(self, key: str) -> int:
        """Counts one request. Returns 0 if it is allowed, or else the seconds until one will be."""
        allowance, now = settings.KORIUM_REQUESTS_PER_MINUTE, time.monotonic()
        if (batch := self.batches.get(key)) and now < batch.until and batch.size < allowance // BATCHES_A_MINUTE:
            batch.size += 1
            return 0
        batch = self.batches.pop(key, None)
        used, seconds = self._count(key, 1 + (batch.size if batch else 0), allowance)
        if used < allowance / 2:
            self.batches[key] = _Batch(now + BATCH_SECONDS)
        return seconds

    def _count(self, key: str, requests: int, allowance: int) -> tuple[int, int]:
        if time.monotonic() >= self.retry_redis_at:
            try:
                return _add(self.shared, key, requests, allowance)
            except StorageError:
                logger.warning("Redis is not answering; rate limits are counted per process for now.")
                self.retry_redis_at = time.monotonic() + REDIS_RETRY_SECONDS
        return _add(self.local, key, requests, allowance)


def spend(token: Token) -> None:
    # The hash, not the id: ids repeat when installations share a Redis.
    if seconds := _counter(settings.REDIS_URL).wait_for(token.hash[:32]):
        raise RateLimited(
            f"This token has made its {settings.KORIUM_REQUESTS_PER_MINUTE:,} requests for this minute. "
            f"Try again in {seconds} s.",
            retry_after=seconds,
        )


_counter = cache(_Counter)


def _redis_storage(url: str) -> RedisStorage:
    pool = ConnectionPool.from_url(
        url,
        socket_timeout=REDIS_TIMEOUT_SECONDS,
        socket_connect_timeout=REDIS_TIMEOUT_SECONDS,
        retry=Retry(NoBackoff(), 0),
    )
    return RedisStorage("redis://", connection_pool=pool, wrap_exceptions=True)


def _add(storage: Storage, key: str, requests: int, allowance: int) -> tuple[int, int]:
    """Returns the minute's count, and the seconds left of it if that is past the allowance."""
    used = storage.incr(key, 60, requests)
    return used, max(1, math.ceil(storage.get_expiry(key) - time.time())) if used > allowance else 0
