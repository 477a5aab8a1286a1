"""Each search process caches the settings. A message on Redis invalidates one, and it also expires by itself."""

import functools
import os
import socket
import threading
import time
from dataclasses import dataclass

from django.conf import settings
from redis import Redis, RedisError

from orgs.redis_client import redis_client, redis_key
from ranking.fade.setting import Setting, stored_setting
from ranking.models import FadeSetting

HEARTBEAT_SECONDS = 5
GONE_AFTER_SECONDS = 3 * HEARTBEAT_SECONDS


def setting_in_force(organization_id: int) -> Setting:
    return _listener(os.getpid()).setting(organization_id)


def start_listening() -> None:
    """Makes this process count among the search processes, even before its first search."""
    _listener(os.getpid())


def drop_held(organization_id: int) -> None:
    """Drops the setting in this process, which need not wait for its own message."""
    _listener(os.getpid()).drop(organization_id)


def publish(organization_id: int, version: int) -> None:
    redis_client().publish(_key("changes"), f"{organization_id}:{version}")


@dataclass(frozen=True, slots=True)
class Confirmations:
    confirmed: int
    processes: int


def confirmations(organization_id: int) -> Confirmations | None:
    """Counts the search processes, and those known to have the latest setting. None if Redis is down."""
    row = FadeSetting.objects.filter(organization_id=organization_id).first() or FadeSetting()
    changed_at = row.changed_at.timestamp() if row.changed_at else 0
    try:
        with redis_client().pipeline(transaction=False) as pipeline:
            pipeline.zrangebyscore(_key("processes"), time.time() - GONE_AFTER_SECONDS, "+inf")
            pipeline.hgetall(_key(f"acknowledged:{organization_id}"))
            beating, acknowledged = pipeline.execute()
        # A heartbeat outlives its process by some seconds, but a subscription ends with the connection.
        subscribers = redis_client().pubsub_numsub(*(_key(f"process:{name}") for name in beating))
    except RedisError:
        return None
    live = [name for name, (_, count) in zip(beating, subscribers, strict=True) if count]

    def has_confirmed(name: str) -> bool:
        holding_since = max(float(name.rpartition("@")[2]), time.time() - settings.KORIUM_SETTINGS_HOLD_SECONDS)
        return holding_since > changed_at or int(acknowledged.get(name, -1)) >= row.version

    return Confirmations(sum(map(has_confirmed, live)), len(live))


class _Listener:
    def __init__(self) -> None:
        self._held: dict[int, tuple[Setting, float]] = {}
        threading.Thread(target=self._listen, name="fade-listener", daemon=True).start()

    def setting(self, organization_id: int) -> Setting:
        # `drop` replaces the dictionary, so a read that races with it is stored in the discarded one.
        held, now = self._held, time.monotonic()
        if (found := held.get(organization_id)) is None or now - found[1] > settings.KORIUM_SETTINGS_HOLD_SECONDS:
            found = held[organization_id] = stored_setting(organization_id), now
        return found[0]

    def drop(self, organization_id: int) -> None:
        self._held = {other: found for other, found in self._held.copy().items() if other != organization_id}

    def _listen(self) -> None:
        while True:
            try:
                self._follow(redis_client())
            except (RedisError, OSError):
                time.sleep(1)

    def _follow(self, redis: Redis) -> None:
        with redis.pubsub() as channel:
            channel.subscribe(_key("changes"))
            if not channel.get_message(timeout=2):
                return
            # Any message sent while it was not listening is lost.
            name = f"{socket.gethostname()}:{os.getpid()}@{time.time()}"
            self._held = {}
            channel.subscribe(_key(f"process:{name}"))
            try:
                while True:
                    redis.zadd(_key("processes"), {name: time.time()})
                    redis.zremrangebyscore(_key("processes"), "-inf", time.time() - GONE_AFTER_SECONDS)
                    if message := channel.get_message(ignore_subscribe_messages=True, timeout=HEARTBEAT_SECONDS):
                        self._acknowledge(redis, name, *map(int, message["data"].split(":")))
            finally:
                redis.zrem(_key("processes"), name)

    def _acknowledge(self, redis: Redis, name: str, organization_id: int, version: int) -> None:
        self.drop(organization_id)
        key = _key(f"acknowledged:{organization_id}")
        redis.hset(key, name, str(version))
        redis.expire(key, 2 * settings.KORIUM_SETTINGS_HOLD_SECONDS)


@functools.cache
def _listener(process_id: int) -> _Listener:
    """Returns this process's listener. The cache is keyed by process id, since a thread does not survive a fork."""
    return _Listener()


def _key(name: str) -> str:
    return redis_key(f"fade:{name}")
