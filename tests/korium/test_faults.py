"""One real installation, broken in one way after another while people save and search."""

import itertools
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import httpx
import pytest
import redis

from korium.celery import app
from korium.launcher.postgres import server_user
from korium.launcher.programs import as_user
from tests.support.installations import found, new_installation, save, workspace_client
from tests.support.services import wait_until

SEED = "The lighthouse keeper logs every passing ship."
CHANGE_FADE = """
from orgs.access import Actor
from orgs.models import User, Workspace
from ranking.fade.changes import FadeChange, change_fade
change_fade(Actor(User.objects.get()), Workspace.objects.get(slug="acme"), FadeChange(strength={strength}))
"""
numbers = itertools.count(1000)


@pytest.fixture(scope="module")
def installation():
    with new_installation(KORIUM_SETTINGS_HOLD_SECONDS="3") as korium:
        korium.token = korium.up().create_organization()
        with workspace_client(korium.url, korium.token) as korium.client:
            save(korium.client, SEED)
            yield korium


@pytest.fixture
def korium(installation):
    wait_until(lambda: health(installation).get("status") == "ok", 90, "every part is up")
    return installation


def health(korium):
    with suppress(httpx.TransportError):
        return korium.health()
    return {}


def redis_socket(korium):
    return str((korium.home / "sockets/redis.sock").resolve())


def redis_of(korium):
    return redis.Redis(unix_socket_path=redis_socket(korium))


@dataclass
class Traffic:
    acknowledged: dict[str, str] = field(default_factory=dict)
    searches: int = 0
    failures: list[str] = field(default_factory=list)

    def save(self, client, pages=None):
        number = next(numbers)
        # Some are long enough to be left for the worker.
        pages = pages or (0 if number % 16 else 400)
        ledger = "".join(f" Page {page} of ledger {number} lists cargo." for page in range(pages))
        reply = client.post("memories/", json={"text": f"Shipment ZK{number} has arrived.{ledger}"})
        self.acknowledged[f"ZK{number}"] = memory_id = reply.raise_for_status().json()["id"]
        return memory_id

    def search(self, client):
        results = client.post("search/", json={"query": SEED}).raise_for_status().json()["results"]
        if results[0]["text"] != SEED:
            raise httpx.HTTPError("a wrong first result")
        self.searches += 1

    def goes_on(self):
        saves, searches = len(self.acknowledged), self.searches
        wait_until(lambda: len(self.acknowledged) >= saves + 5 and self.searches >= searches + 5, 90, "work goes on")


@contextmanager
def traffic_on(korium):
    """Save and search throughout; afterwards, every save that was acknowledged must be indexed and found."""
    traffic, over = Traffic(), threading.Event()

    def repeat(act):
        with workspace_client(korium.url, korium.token) as client:
            while not over.wait(0.3):
                try:
                    act(client)
                except httpx.HTTPError as error:
                    traffic.failures.append(f"{act.__name__}: {error!r}")

    threads = [threading.Thread(target=repeat, args=[act]) for act in (traffic.save, traffic.search)]
    for thread in threads:
        thread.start()
    try:
        traffic.goes_on()
        yield traffic
        traffic.goes_on()
    finally:
        over.set()
        for thread in threads:
            thread.join()
    with workspace_client(korium.url, korium.token) as client:
        for code, memory_id in traffic.acknowledged.items():
            route = f"memories/{memory_id}/"
            wait_until(lambda route=route: client.get(route).raise_for_status().json()["indexed"], 180, "indexed")
            assert any(code in text for text in found(client, code))


@contextmanager
def stopped(korium, *programs):
    korium.supervisorctl("stop", *programs)
    try:
        yield
    finally:
        korium.supervisorctl("start", *programs)


@contextmanager
def frozen(korium, program):
    process = korium.process(program)
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def assert_a_fade_change_arrives_within_a_minute(korium):
    def in_force():
        return korium.client.post("search/", json={"query": SEED}).json()["fade"]["strength"]

    strength = 0.7 if in_force() == 0.3 else 0.3
    # From another process, since the one that saves a change knows of it without being told.
    korium.command("shell", "--no-imports", "--command", CHANGE_FADE.format(strength=strength))
    wait_until(lambda: in_force() == strength, 60, "the change reaches search")


def test_a_killed_worker_loses_nothing_and_stops_nobody(korium):
    with traffic_on(korium) as traffic:
        worker = korium.process("worker")
        memory_id = traffic.save(korium.client, pages=4000)
        wait_until(lambda: not redis_of(korium).llen("jobs"), what="the worker takes the job")
        os.killpg(worker.pid, signal.SIGKILL)
        assert not korium.client.get(f"memories/{memory_id}/").json()["indexed"], "the job was unfinished"
    assert traffic.failures == []


def test_a_killed_web_process_loses_no_acknowledged_save(korium):
    with traffic_on(korium) as traffic:
        korium.process("web").kill()
    assert traffic.failures, "the kill was noticed"


def test_a_killed_postgresql_loses_no_acknowledged_save(korium):
    with traffic_on(korium):
        server = korium.process("postgres")
        for process in [server, *server.children()]:
            process.kill()
    assert "automatic recovery in progress" in korium.logs


def test_without_postgresql_healthz_is_503_and_a_save_is_refused_plainly(korium):
    with stopped(korium, "postgres"):
        time.sleep(1.1)  # Each web process may answer with the state of a second ago.
        reply = httpx.get(f"{korium.url}/healthz")
        assert (reply.status_code, reply.json()["down"]) == (503, ["database"])
        refusal = korium.client.post("memories/", json={"text": "Nowhere to go."})
        assert refusal.status_code == 503
        assert "database" in refusal.json()["detail"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a process that is already running")
def test_a_database_that_can_write_no_more_acknowledges_nothing_that_it_lost(korium):
    with traffic_on(korium) as traffic:
        server = korium.process("postgres")
        for process in [server, *server.children()]:
            # As the server's user: in a container, root may not limit another user's process.
            subprocess.run(["prlimit", f"--pid={process.pid}", "--fsize=1"], check=False, **as_user(server_user()))
        # A save may be refused, or may wait for the restart if the server's own write fails first.
        wait_until(lambda: "File too large" in korium.logs, what="a write fails")
    assert traffic.acknowledged


def test_everything_goes_on_while_redis_is_full(korium):
    server = redis_of(korium)
    with traffic_on(korium) as traffic:
        server.config_set("maxmemory", 1)
        try:
            wait_until(lambda: "errorstat_OOM" in server.info("errorstats"))
            traffic.goes_on()
        finally:
            server.config_set("maxmemory", 0)
    assert traffic.failures == []


@pytest.mark.parametrize("fault", [stopped, frozen])
def test_everything_goes_on_without_redis(korium, fault):
    with traffic_on(korium) as traffic, fault(korium, "redis"):
        assert health(korium)["down"] == ["redis"]
        assert_a_fade_change_arrives_within_a_minute(korium)
        traffic.goes_on()
    assert traffic.failures == []


def test_a_job_taken_as_redis_freezes_does_not_use_up_the_worker(korium):
    with app.connection_for_read(f"redis+socket://{redis_socket(korium)}") as broker:
        queue = broker.SimpleQueue("unwatched")
        queue.consumer.qos(prefetch_count=1)
        queue.put("a job")
        job = queue.get(timeout=20)
        assert not queue.channel.qos.can_consume()
        with frozen(korium, "redis"):
            job.ack_log_error(logging.getLogger(__name__), broker.connection_errors)
        assert queue.channel.qos.can_consume()


def test_everything_goes_on_without_workers_and_beat(korium):
    with traffic_on(korium) as traffic, stopped(korium, "worker", "settings-worker", "beat"):
        assert_a_fade_change_arrives_within_a_minute(korium)
        wait_until(lambda: health(korium)["down"] == ["worker", "settings_worker", "beat"])
    assert traffic.failures == []


def test_no_log_holds_a_text_a_query_a_token_or_a_link(korium):
    link = korium.command("password_link", "admin@acme.example").split()[-1]
    httpx.get(link, follow_redirects=True).raise_for_status()
    httpx.post(link)
    httpx.get(f"{korium.url}/w/acme/acme/search/?q=lighthouse")
    with traffic_on(korium) as traffic:
        traffic.save(korium.client, pages=400)
    found(korium.client, "lighthouse")
    korium.client.post("memories/", json={"text": "lighthouse\0"})

    assert "POST /api/v1/orgs/<slug:org>/workspaces/<slug:workspace>/search/ 200" in korium.logs
    for private in ("lighthouse", "Shipment", "ledger", korium.token, link.strip("/").rpartition("/")[2]):
        assert private not in korium.logs
