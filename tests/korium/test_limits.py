"""Every stated limit refuses by name, in a web process that cannot take much more memory than it has."""

import json
import socket
import sys
import uuid

import httpx
import psutil
import pytest
from django.test import Client

from tests.support.installations import found, save, workspace_client

MB = 1024**2
SPARE_MEMORY = 400 * MB


def nested(levels):
    return b'{"text": "x", "metadata": ' + b'{"a":' * levels + b"1" + b"}" * (levels + 1)


def past_limits():
    """Each limit just passed, and passed by as much as a request can hold."""
    for size in (MB + 1, 7 * MB, 20 * MB):
        yield "memories/", {"text": "x" * size}, "1 MB"
    yield "memories/", {"turns": [{"speaker": "a", "text": "x" * 1000}] * 2000}, "1 MB"
    for count in (5001, 60_000):
        yield "memories/", {"turns": [{"speaker": "a", "text": "b"}] * count}, "5000"
    yield "memories/", {"turns": [{}] * 90_000}, "5000"
    yield "memories/", {"turns": [{}] * 1_500_000}, "200000 JSON values"
    for count in (51, 190_000):
        yield "memories/", {"text": "x", "tags": ["a"] * count}, "50"
    yield "memories/", {"text": "x", "tags": [0] * 190_000}, "50"
    yield "memories/", {"text": "x", "tags": ["x" * 101]}, "100"
    for count in (101, 150_000):
        yield "memories/", {"text": "x", "links": [str(uuid.UUID(int=1))] * count}, "100"
    for value in ("x" * 16 * 1024, [0] * 190_000):
        yield "memories/", {"text": "x", "metadata": {"a": value}}, "16 KB"
    yield "memories/", nested(9), "8 levels"
    yield "memories/", nested(90_000), "deep"
    yield "memories/", {"text": "x"} | dict.fromkeys(map(str, range(90_000)), 0), "Unknown field"
    for size in (2001, 7 * MB):
        yield "search/", {"query": "x" * size}, "2000"
    for limit in (101, 10**30):
        yield "search/", {"query": "x", "limit": limit}, "100"


@pytest.fixture
def capped_web(processes):
    if sys.platform != "linux":
        pytest.skip("only Linux limits a process that is already running")
    web = processes.web(KORIUM_IMPORT_MAX_BYTES=str(MB), KORIUM_REQUESTS_PER_MINUTE="60")
    process = psutil.Process(web.popen.pid)
    cap = process.memory_info().data + SPARE_MEMORY
    process.rlimit(psutil.RLIMIT_DATA, (cap, cap))
    return web


def bytes_taken_of_an_endless_body(url, path, headers):
    """Send until the server hangs up."""
    address, sent = httpx.URL(url), 0
    with socket.create_connection((address.host, address.port), timeout=30) as connection:
        connection.sendall(f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n\r\n".encode())
        try:
            while sent < 1024 * MB:
                connection.sendall(b"100000\r\n" + bytes(MB) + b"\r\n")
                sent += MB
        except ConnectionError:
            pass
    return sent


def test_every_limit_refuses_by_name_and_the_server_goes_on(capped_web, cast):
    path = f"/api/v1/orgs/{cast.organization.slug}/workspaces/{cast.top.slug}/"
    with workspace_client(capped_web.url, cast.secret(cast.member), path) as client:
        unnamed = []
        for route, body, limit in past_limits():
            content = body if isinstance(body, bytes) else json.dumps(body, separators=(",", ":"))
            reply = client.post(route, content=content, headers={"Content-Type": "application/json"})
            if reply.status_code not in {400, 413} or limit not in reply.text.replace(",", ""):
                unnamed.append((content[:40], len(content), reply.status_code, reply.text[:200]))
        assert unnamed == []
        assert client.get("memories/").json()["results"] == []

        signed_in = Client()
        signed_in.force_login(cast.member.user)
        session = {name: cookie.value for name, cookie in signed_in.cookies.items()}
        for cookies, size, reason in [(session, 10, "import may be at most 1 MB"), ({}, 8.5, "Sign in")]:
            file = bytes(int(size * MB))
            upload = httpx.post(f"{capped_web.url}/w/any/any/import/", files={"file": file}, cookies=cookies)
            assert (upload.status_code, reason in upload.text) == (413, True)
        for headers in ("Transfer-Encoding: chunked", f"Content-Length: {1024**4}"):
            assert bytes_taken_of_an_endless_body(capped_web.url, f"{path}memories/", headers) < 100 * MB

        save(client, "Still here.")
        assert found(client, "here") == ["Still here."]
        assert save(client, "word " * (MB // 5))["status"] == "current"
        refused = next(reply for _ in range(130) if (reply := client.get("fade/")).status_code != 200)
        assert (refused.status_code, "60 requests" in refused.text) == (429, True)
