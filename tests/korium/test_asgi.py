import socket
import time
from concurrent.futures import ThreadPoolExecutor, as_completed

import httpx
from django.db import connection, transaction

from memories.index.entries import lock_index
from tests.support.installations import found, save, workspace_client
from tests.support.services import wait_until


def test_a_small_pool_serves_a_crowd_and_survives_callers_who_hang_up(processes, cast):
    web = processes.web(KORIUM_DATABASE_POOL="3")
    path, secret = f"/api/v1/orgs/{cast.organization.slug}/workspaces/{cast.top.slug}/", cast.secret(cast.member)
    # Search as you type abandons requests all the time.
    for pause in range(30):
        with socket.create_connection(("127.0.0.1", httpx.URL(web.url).port)) as caller:
            request = f"GET {path}memories/ HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {secret}\r\n\r\n"
            caller.sendall(request.encode())
            time.sleep(pause / 2000)

    with workspace_client(web.url, secret, path) as client, ThreadPoolExecutor(12) as crowd:

        def save_and_find(number):
            text = save(client, f"Pallet ZK{number} is wrapped.")["text"]
            return text in found(client, f"ZK{number}")

        assert all(crowd.map(save_and_find, range(36)))
    assert httpx.get(f"{web.url}/static/korium/korium.css").text.startswith("/*")
    assert "Warning" not in web.log
    assert "ERROR" not in web.log


def test_one_organizations_stuck_requests_time_out_and_leave_connections_for_another(processes, cast, notes):
    notes.save("The lock's row exists.")
    web = processes.web(KORIUM_DATABASE_POOL="6", KORIUM_STATEMENT_SECONDS="3")
    ours = workspace_client(web.url, cast.secret(cast.member), "/api/v1/orgs/acme/workspaces/platform/")
    theirs = workspace_client(web.url, cast.secret(cast.outsider), "/api/v1/orgs/globex/workspaces/globex/")

    def waiting_for_a_lock():
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_stat_clear_snapshot()")
            cursor.execute(
                "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"
            )
            return cursor.fetchone()[0]

    with ours, theirs, ThreadPoolExecutor(8) as crowd:
        with transaction.atomic():
            lock_index(cast.inner.id)
            saves = [crowd.submit(ours.post, "memories/", json={"text": f"Pallet ZK{n} is late."}) for n in range(8)]
            wait_until(lambda: waiting_for_a_lock() >= 2)
            assert found(theirs, "anything") == []
            assert waiting_for_a_lock() <= 2
            timed_out = next(as_completed(saves)).result()
            assert (timed_out.status_code, "too slow" in timed_out.text) == (503, True)
        assert {save.result().status_code for save in saves} == {201, 503}
