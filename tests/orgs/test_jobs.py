import logging
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from orgs import jobs
from orgs.jobs import JobKind, sole_runner, take_turn, wake
from orgs.models import Workspace
from orgs.redis_client import redis_client


def kind_of(step, name="renaming"):
    """A job for each shared workspace whose name is not yet "Done"."""
    waiting = Workspace.objects.filter(owner=None).exclude(name="Done").order_by("id")
    return JobKind(name, waiting=waiting.all, step=step, organization="organization")


def finish(workspace):
    return bool(Workspace.objects.filter(id=workspace.id).update(name="Done"))


def done():
    return set(Workspace.objects.filter(name="Done").values_list("slug", flat=True))


def test_a_turn_does_one_organizations_work_and_ends_when_its_time_is_up(cast, monkeypatch):
    monkeypatch.setattr(jobs, "TURN_SECONDS", 0)
    assert take_turn(cast.organization.id, [kind_of(finish)])
    assert done() == {"acme"}
    monkeypatch.undo()
    assert not take_turn(cast.organization.id, [kind_of(finish)])
    assert done() == {"acme", "platform"}


def test_a_kind_with_no_work_is_not_asked_on_every_round_but_is_before_the_turn_ends(cast):
    for _ in range(6):
        cast.new_workspace()
    asked = []

    def waiting():
        asked.append(len(done()))
        return Workspace.objects.none()

    assert not take_turn(cast.organization.id, [JobKind("idle", waiting, finish, "organization"), kind_of(finish)])
    assert asked == [0, 8]


def test_a_failing_job_is_logged_once_a_turn_and_holds_up_no_other(cast, caplog):
    with caplog.at_level(logging.ERROR):
        assert not take_turn(cast.organization.id, [kind_of(lambda row: 1 / 0 if row.is_top else finish(row))])
    assert (done(), len(caplog.records)) == ({"platform"}, 1)


def test_a_job_that_another_worker_holds_is_passed_over(transactional_db, cast):
    def elsewhere():
        try:
            take_turn(cast.organization.id, [kind_of(finish)])
        finally:
            connection.close()

    with sole_runner("renaming", cast.top.id), ThreadPoolExecutor() as threads:
        threads.submit(elsewhere).result()
    assert done() == {"platform"}


@pytest.mark.django_db(transaction=True)
def test_an_organization_has_one_place_in_the_queue_however_often_it_is_woken():
    redis_client().flushdb()
    for organization_id in (1, 1, 2, 1):
        wake(organization_id)
    assert redis_client().llen("jobs") == 2
