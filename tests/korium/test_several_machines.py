"""Two web processes, two workers and a streaming replica, each a process of its own."""

import os
import tempfile
from pathlib import Path

import httpx
import psutil
import psycopg
import pytest
from django.db import connection

from korium.launcher.postgres import Postgres
from memories.core.drafts import Draft
from memories.save import save_memory
from orgs.members.members import remove_member
from tests.support.installations import found, save, workspace_client
from tests.support.services import Process, wait_until


@pytest.fixture
def replica(transactional_db, tmp_path):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        (Path(folder) / "sockets").mkdir()
        server = Postgres(Path(folder) / "replica", Path(folder) / "sockets")
        server.make_folder(server.data)
        source = f"--dbname={os.environ['DATABASE_URL']}"
        server.run("pg_basebackup", source, f"--pgdata={server.data}", "-R", "--checkpoint=fast", "--no-sync")
        # Its log shows what it was asked.
        program = server.program({"max_connections": "200", "log_statement": "all", "fsync": "off"})
        url = f"{server.url.rpartition('/')[0]}/{connection.settings_dict['NAME']}"
        process = Process(program, tmp_path, url=url).start()
        yield process
        process.stop()


def on(replica, statement):
    with psycopg.connect(replica.url) as database:
        return database.execute(statement).fetchone()[0]


def searches_on(replica):
    return replica.log.count("FROM memories_indexstate")


def kill(replica):
    server = psutil.Process(replica.popen.pid)
    for process in [server, *server.children()]:
        process.kill()


def test_several_machines_act_as_one(processes, replica, cast):
    processes.environment["DATABASE_REPLICA_URL"] = replica.url
    processes.worker(), processes.worker()
    urls = [processes.web().url, processes.web().url]
    path = f"/api/v1/orgs/{cast.organization.slug}/workspaces/{cast.top.slug}/"
    secret = cast.secret(cast.member)
    with workspace_client(urls[0], secret, path) as one, workspace_client(urls[1], secret, path) as other:

        def reads_the_replica(client):
            before = searches_on(replica)
            assert "The harbour opens at dawn." in found(client, "harbour")
            return searches_on(replica) > before

        # Searches use the replica.
        save(one, "The harbour opens at dawn.")
        for client in (one, other):
            wait_until(lambda client=client: reads_the_replica(client))

        # A caller reads its own writes through any process, whether the replica keeps up or not.
        for number in range(20):
            save(one, f"Crate ZK{number} is sealed.")
            assert f"Crate ZK{number} is sealed." in found(other, f"ZK{number}")
        on(replica, "SELECT pg_wal_replay_pause()")
        wait_until(lambda: on(replica, "SELECT pg_get_wal_replay_pause_state()") == "paused")
        save(one, "The ferry was cancelled.")
        assert on(replica, "SELECT count(*) FROM memories_memory WHERE text LIKE '%ferry%'") == 0
        assert "The ferry was cancelled." in found(other, "ferry")

        # A revoked role holds at once, though the replica has not heard of it.
        with workspace_client(urls[1], cast.secret(cast.viewer), path) as viewer:
            assert found(viewer, "harbour")
            remove_member(cast.admin, cast.top, cast.viewer.user.id)
            assert viewer.post("search/", json={"query": "harbour"}).status_code == 403
        on(replica, "SELECT pg_wal_replay_resume()")

        # The workers share out what is too long to index at once.
        ledgers = [" ".join(f"Ledger {n} page {page} lists cargo." for page in range(1500)) for n in range(2)]
        waiting = [save(one, ledger) for ledger in ledgers]
        assert not any(memory["indexed"] for memory in waiting)
        wait_until(lambda: all(other.get(f"memories/{memory['id']}/").json()["indexed"] for memory in waiting), 180)

        # A dead replica falls back to the primary, and is used again once it is back.
        wait_until(lambda: reads_the_replica(one))
        kill(replica)
        assert not reads_the_replica(one)
        assert not reads_the_replica(other)
        health = httpx.get(f"{urls[0]}/healthz")
        assert (health.status_code, health.json()["parts"]["replica"]) == (200, "down")
        replica.stop()
        replica.start()
        wait_until(lambda: reads_the_replica(one))


LOSES_THE_REPLICA_HALFWAY = """
import time
from contextlib import suppress
from django.db import OperationalError, connections
from memories.index.lookup import Lookup

for attempt in range(30):
    lookup = Lookup([{workspace_id}], "harbour")
    if lookup._database is connections["replica"].connection:
        break
    time.sleep(1)
with suppress(OperationalError), connections["replica"].cursor() as cursor:
    cursor.execute("SELECT pg_terminate_backend(pg_backend_pid())")
print(lookup.halves(10).by_meaning[0].text)
"""


def test_a_search_that_loses_the_replica_halfway_finishes_on_the_primary(processes, replica, cast):
    save_memory(cast.member, cast.top, Draft(text="The harbour opens at dawn."))
    script = LOSES_THE_REPLICA_HALFWAY.format(workspace_id=cast.top.id)
    done = processes.command("shell", "--no-imports", "--command", script, DATABASE_REPLICA_URL=replica.url)
    assert done.stdout.strip() == "The harbour opens at dawn.", done.stderr
    assert "The replica failed" in done.stderr
