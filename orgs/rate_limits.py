"""The rate limit of each token, counted in Redis, or in this process while Redis is down."""

import logging
import math
import time
from functools import cache

from django.conf import settings
from limits import RateLimitItemPerMinute
from limits.errors import StorageError
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import FixedWindowRateLimiter
from redis import ConnectionPool
from redis.backoff import NoBackoff
from redis.retry import Retry

from orgs.errors import RateLimited
from orgs.models import Token

REDIS_TIMEOUT_SECONDS = 0.2
# After a failure Redis is left alone for a while, or every request would wait for the timeout.
REDIS_RETRY_SECONDS = 10

logger = logging.getLogger(__name__)


class _Counter:
    def __init__(self, redis_url: str) -> None:
        self.local = FixedWindowRateLimiter(MemoryStorage())
        self.shared = FixedWindowRateLimiter(_redis_storage(redis_url)) if redis_url else self.local
        self.retry_redis_at = 0.0

    def wait_for(self, key: str) -> int:
        """Counts one request. Returns 0 if it is allowed, or else the seconds until one will be."""
        if time.monotonic() >= self.retry_redis_at:
            try:
                return _hit(self.shared, key)
            except StorageError:
                logger.warning("Redis is not answering; rate limits are counted per process for now.")
                self.retry_redis_at = time.monotonic() + REDIS_RETRY_SECONDS
        return _hit(self.local, key)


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


def _hit(limiter: FixedWindowRateLimiter, key: str) -> int:
    allowance = RateLimitItemPerMinute(settings.KORIUM_REQUESTS_PER_MINUTE)
    if limiter.hit(allowance, key):
        return 0
    return max(1, math.ceil(limiter.get_window_stats(allowance, key).reset_time - time.time()))
