import asyncio
import gc
import weakref
from types import SimpleNamespace

import pytest
from starlette.requests import Request

from korium import pool_shares
from korium.mcp.endpoint import _body_in_turn
from korium.pool_shares import LARGE_BYTES, TURN_SECONDS, share_of


@pytest.fixture
def clock(settings, monkeypatch):
    """Time stands still until a test moves it, and the process computes while `busy`."""
    settings.KORIUM_DATABASE_POOL = 9
    clock = SimpleNamespace(now=1000.0, used=0.0, busy=True)

    def process_time():
        clock.used += clock.busy
        return clock.used

    monkeypatch.setattr(pool_shares, "time", SimpleNamespace(monotonic=lambda: clock.now, process_time=process_time))
    monkeypatch.setattr(pool_shares, "TICK_SECONDS", 0.001)
    monkeypatch.setattr(pool_shares, "_arrivals", {})
    return clock


def visit(organization):
    share = share_of(organization)
    share.leave(share.try_to_enter(0))


async def has_entered(waiting):
    await asyncio.wait([waiting], timeout=0.05)
    return waiting.done()


def test_an_organization_alone_gets_a_third_of_the_pool_and_a_probe_is_no_rival(clock):
    visit("")
    acme = share_of("acme")
    assert [bool(acme.try_to_enter(0)) for _ in range(4)] == [True, True, True, False]


def test_requests_take_turns_only_while_another_organization_is_about(clock):
    visit("globex")
    acme = share_of("acme")
    acme.leave(acme.try_to_enter(0))
    first = acme.try_to_enter(0)
    assert acme.try_to_enter(0) is None
    visit("globex")
    acme.leave(first)
    clock.now += pool_shares.CONTESTED_SECONDS + 1
    assert acme.try_to_enter(0)
    assert acme.try_to_enter(0)


@pytest.mark.parametrize("ending", ["it ends", "it is slow", "it only waits"])
def test_the_next_request_starts_when_the_turn_before_it_is_over(clock, ending):
    async def scene():
        visit("globex")
        acme = share_of("acme")
        first, second = acme.try_to_enter(0), asyncio.create_task(acme.enter(0))
        assert not await has_entered(second)
        if ending == "it ends":
            acme.leave(first)
        clock.now += 2 * TURN_SECONDS * (ending == "it is slow")
        clock.busy = ending != "it only waits"
        await asyncio.wait_for(second, 30)

    asyncio.run(scene())


def test_large_bodies_go_one_at_a_time_and_hold_up_no_small_one_even_if_abandoned(clock):
    async def scene():
        acme = share_of("acme")
        full = [acme.try_to_enter(0) for _ in range(3)]
        abandoned = asyncio.create_task(acme.enter(LARGE_BYTES))
        assert not await has_entered(abandoned)
        abandoned.cancel()
        for place in full:
            acme.leave(place)
        first = await asyncio.wait_for(acme.enter(LARGE_BYTES), 30)
        second = asyncio.create_task(acme.enter(LARGE_BYTES))
        assert not await has_entered(second)
        assert acme.try_to_enter(0)
        acme.leave(first)
        await asyncio.wait_for(second, 30)

    asyncio.run(scene())


def test_large_bodies_over_mcp_go_one_at_a_time_whether_or_not_they_state_their_length():
    def body_of(size, tenant):
        async def receive():
            return {"type": "http.request", "body": b"x" * size}

        return _body_in_turn(Request({"type": "http", "headers": []}, receive), tenant)

    async def read(size, tenant="acme"):
        async with body_of(size, tenant) as body:
            return len(body)

    async def scene():
        async with body_of(LARGE_BYTES, "acme"):
            second = asyncio.create_task(read(LARGE_BYTES + 1))
            assert not await has_entered(second)
            assert await asyncio.wait_for(asyncio.gather(read(10), read(LARGE_BYTES, "globex")), 30) == [
                10,
                LARGE_BYTES,
            ]
        assert await asyncio.wait_for(second, 30) == LARGE_BYTES + 1

    asyncio.run(scene())


def test_a_large_body_that_a_cycle_holds_is_freed_before_the_next_is_read(clock):
    class Body:
        pass

    async def scene():
        acme = share_of("acme")
        place, body = await acme.enter(LARGE_BYTES), Body()
        body.cycle, watched = body, weakref.ref(body)
        gc.collect()  # It is now old, so no routine collection frees it.
        del body
        assert watched()
        acme.leave(place)
        assert not watched()

    asyncio.run(scene())
