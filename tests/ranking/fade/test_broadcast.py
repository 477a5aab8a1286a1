import time

import httpx
import pytest
import redis

from orgs.redis_client import redis_client
from ranking.fade import broadcast
from tests.support.notes import Notes
from tests.support.services import wait_until


@pytest.fixture
def call(cast):
    def send(server, method, route, body):
        url = f"{server.url}/api/v1/orgs/acme/workspaces/acme/{route}/"
        headers = {"Authorization": f"Bearer {cast.secret(cast.admin)}"}
        return httpx.request(method, url, json=body, headers=headers, trust_env=False, timeout=30).raise_for_status()

    return send


def test_change_reaches_two_search_processes_with_redis_and_without(processes, private_redis, cast, call):
    Notes(cast.member, cast.top).save("The cache is cold on Mondays.", 90, type="drift")
    processes.worker("settings", REDIS_URL=private_redis.url)
    editor, *servers = (processes.web(REDIS_URL=private_redis.url, KORIUM_SETTINGS_HOLD_SECONDS="8") for _ in range(3))

    def fade_parts():
        return [call(s, "POST", "search", {"query": "cache"}).json()["results"][0]["fade_part"] for s in servers]

    assert fade_parts() == [-0.1, -0.1]
    watcher = redis.from_url(private_redis.url, decode_responses=True)
    wait_until(lambda: watcher.pubsub_numsub(broadcast._key("changes"))[0][1] >= 3, what="all are listening")

    call(editor, "PATCH", "fade", {"strength": 0.8})
    # Only the worker's message is acknowledged, so this is not the periodic re-read.
    acknowledged = broadcast._key(f"acknowledged:{cast.organization.id}")
    wait_until(lambda: watcher.hvals(acknowledged).count("1") >= 3, what="all acknowledge")
    assert fade_parts() == [-0.4, -0.4]

    private_redis.stop()
    call(editor, "PATCH", "fade", {"strength": 0.5})
    wait_until(lambda: fade_parts() == [-0.25, -0.25], 60, "the change arrives without Redis")


def test_process_is_unconfirmed_until_it_has_heard_of_the_change(cast, notes, set_fade):
    def heard():
        counts = broadcast.confirmations(cast.organization.id)
        return counts.processes and counts.confirmed == counts.processes

    notes.search("anything")
    wait_until(heard)
    version = set_fade(strength=0.7).version
    assert broadcast.confirmations(cast.organization.id).confirmed == 0
    broadcast.publish(cast.organization.id, version)
    wait_until(heard)


def test_a_process_that_has_ended_is_not_counted_though_its_heartbeat_is_recent(cast):
    broadcast.start_listening()
    running = wait_until(lambda: broadcast.confirmations(cast.organization.id).processes)
    redis_client().zadd(broadcast._key("processes"), {f"elsewhere:1@{time.time()}": time.time()})
    assert broadcast.confirmations(cast.organization.id).processes == running
