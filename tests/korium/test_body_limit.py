"""The time limit on a request's body. test_limits.py has the limits on its size."""

import asyncio

import pytest
from asgiref.sync import async_to_sync
from starlette.requests import Request
from starlette.responses import Response

from korium import body_limit


@async_to_sync
async def status_of(pauses, size):
    """Sends a part of this size after each pause, to an application that replies only after a pause of its own."""
    waiting, sent = list(pauses), []

    async def application(scope, receive, send):
        await Request(scope, receive).body()
        await receive()
        await Response(status_code=200)(scope, receive, send)

    async def receive():
        await asyncio.sleep(waiting.pop(0) if waiting else 0.6)
        return {"type": "http.request", "body": bytes(size), "more_body": bool(waiting)}

    async def send(message):
        sent.append(message)

    await body_limit.limit_bodies(application)(
        {"type": "http", "method": "POST", "path": "/", "headers": []}, receive, send
    )
    return sent[0]["status"]


@pytest.mark.parametrize(
    ("pauses", "size", "status"),
    [([0, 3600], 1_000_000, 408), ([0.05] * 100, 1, 408), ([0.05] * 15, 100_000, 200)],
    ids=["stalled", "a trickle", "steady"],
)
def test_a_body_must_keep_coming_but_a_reply_may_take_its_time(monkeypatch, pauses, size, status):
    monkeypatch.setattr(body_limit, "STALL_SECONDS", 0.5)
    assert status_of(pauses, size) == status
