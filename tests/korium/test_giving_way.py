from contextvars import Context
from types import SimpleNamespace

import psycopg
import pytest
from django.db import connection

from korium import giving_way
from korium.giving_way import FIRST_FOR_SECONDS
from korium.pool_shares import share_of
from korium.pooled_connection import PooledConnection


@pytest.fixture
def clock(settings, monkeypatch):
    """Time passes only while something sleeps, and `meanwhile` is then called."""
    settings.KORIUM_DATABASE_POOL = 9
    clock = SimpleNamespace(now=1000.0, meanwhile=lambda: None)

    def sleep(seconds):
        clock.now += seconds
        clock.meanwhile()

    monkeypatch.setattr(giving_way, "time", SimpleNamespace(monotonic=lambda: clock.now, sleep=sleep))
    monkeypatch.setattr(giving_way, "_newcomers", set())
    return clock


def arrive(organization):
    share = share_of(organization)
    place = share.try_to_enter(0)
    return SimpleNamespace(visit=place.visit, leave=lambda: share.leave(place))


def pause_of(request, clock, work=lambda: None):
    start = clock.now
    Context().run(request.visit.run, work)
    return clock.now - start


def test_a_long_request_pauses_until_a_newcomer_is_served_and_the_newcomer_never_does(clock):
    long = arrive("acme")
    clock.now += 1
    short = arrive("globex")
    assert pause_of(short, clock) == 0
    clock.meanwhile = short.leave
    assert pause_of(long, clock) == pytest.approx(giving_way.LOOK_AGAIN_SECONDS)
    clock.now += 1
    assert pause_of(long, clock) == 0


def test_newcomers_take_at_most_half_of_the_time_of_a_long_request(clock):
    long = arrive("acme")
    clock.now += 1
    arrive("globex")
    paused = pause_of(long, clock)
    assert paused == pytest.approx(FIRST_FOR_SECONDS, abs=0.01)
    clock.now += 0.9 * paused
    arrive("initech")
    assert pause_of(long, clock) == 0
    clock.now += 0.2 * paused
    assert pause_of(long, clock) > 0


def test_nobody_pauses_for_a_page_outside_any_organization(clock):
    long = arrive("acme")
    clock.now += 1
    arrive("")
    assert pause_of(long, clock) == 0


def test_a_request_that_has_begun_pauses_at_its_next_statement(clock, db):
    long = arrive("acme")
    clock.now += 1
    parameters = connection.get_connection_params() | {"cursor_factory": psycopg.Cursor}
    with PooledConnection.connect(**parameters) as database:

        def work():
            arrive("globex")
            assert database.execute("SELECT 1").fetchone() == (1,)

        assert pause_of(long, clock, work) == pytest.approx(FIRST_FOR_SECONDS, abs=0.01)
