"""A Redis client that fails within a second, for callers that can go on without Redis."""

import functools

from django.conf import settings
from django.db import connection
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry


def redis_client() -> Redis:
    if not settings.REDIS_URL:
        raise RedisError("REDIS_URL is not set.")
    return _client(settings.REDIS_URL)


def redis_key(name: str) -> str:
    """Prefixes a key or channel with the database's name, so that installations can share one Redis."""
    return f"korium:{connection.settings_dict['NAME']}:{name}"


@functools.cache
def _client(url: str) -> Redis:
    # No retries: they would resubscribe silently, and hide that messages were missed.
    return Redis.from_url(
        url, decode_responses=True, socket_timeout=1, socket_connect_timeout=1, retry=Retry(NoBackoff(), 0)
    )
