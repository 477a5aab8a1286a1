"""The one runner of background work.

A job is a row that records how far it has got, so a lost message or a killed worker loses nothing: beat wakes every
organization that has such a row. Organizations take turns, so that one's long job does not hold up the others.
"""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, Generic, TypeVar

from celery import Task, shared_task
from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import Model, QuerySet
from kombu.exceptions import OperationalError
from redis import RedisError

from orgs.redis_client import redis_client, redis_key

TURN_SECONDS = 2
# How many rows of a kind are tried for one that no other worker holds.
ROWS_TRIED = 20

RowT = TypeVar("RowT", bound=Model)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class JobKind(Generic[RowT]):
    name: str
    waiting: Callable[[], QuerySet[RowT]]
    """The rows that have work left, most urgent first."""
    step: Callable[[RowT], bool]
    """Does one piece of a row's work and saves its place. Returns False to leave the row until the next wake."""
    organization: str = "workspace__organization"
    """The lookup from a row to its organization."""


# Filled by korium.tasks, which sees every feature.
JOB_KINDS: list[JobKind[Any]] = []


def wake(organization_id: int) -> None:
    """Asks a worker to run the organization's waiting jobs, once the current transaction commits."""

    def queue_a_turn() -> None:
        # One place in the queue for each organization, however many jobs it has.
        if redis_client().set(_queued(organization_id), 1, nx=True, ex=settings.KORIUM_BEAT_SECONDS):
            run_jobs.delay(organization_id)

    _after_commit(queue_a_turn, run_jobs)


def enqueue(task: Task, *arguments: Any, queue: str | None = None) -> None:
    """Publishes a task after commit. Only for work that may be lost: anything else is a JobKind."""
    _after_commit(lambda: task.apply_async(arguments, queue=queue), task)


@shared_task
def run_jobs(organization_id: int) -> None:
    with suppress(RedisError):
        redis_client().delete(_queued(organization_id))
    if take_turn(organization_id, JOB_KINDS):
        wake(organization_id)


@shared_task
def wake_waiting_organizations() -> None:
    for kind in JOB_KINDS:
        for organization_id in kind.waiting().order_by().values_list(kind.organization, flat=True).distinct():
            wake(organization_id)


def take_turn(organization_id: int, kinds: Sequence[JobKind[Any]]) -> bool:
    """Steps each kind in rotation until the turn is over. Returns whether work may be left."""
    deadline = time.monotonic() + TURN_SECONDS
    resting: dict[str, list[Any]] = {kind.name: [] for kind in kinds}
    # A kind is asked again only while it moves. All are asked once more at the end, as one may have fed another.
    while moving := [kind for kind in kinds if _step_one(kind, organization_id, resting[kind.name])]:
        while moving and time.monotonic() <= deadline:
            moving = [kind for kind in moving if _step_one(kind, organization_id, resting[kind.name])]
        if time.monotonic() > deadline:
            return True
    return False


@contextmanager
def sole_runner(kind: str, row_id: object) -> Iterator[bool]:
    """Yields whether this process holds the job's lock. It never waits, and the lock dies with the connection."""
    key = int.from_bytes(blake2b(f"{kind} {row_id}".encode(), digest_size=8).digest(), signed=True)
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(%s)", [key])
        [held] = cursor.fetchone()
    try:
        yield held
    finally:
        if held:
            with suppress(DatabaseError), connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [key])


def _step_one(kind: JobKind[Any], organization_id: int, resting: list[Any]) -> bool:
    """Steps the first row that can move, and returns whether one did."""
    waiting = kind.waiting().filter(**{kind.organization: organization_id}).exclude(pk__in=resting)
    for row_id in waiting.values_list("pk", flat=True)[:ROWS_TRIED]:
        with sole_runner(kind.name, row_id) as held:
            # Read under the lock, since another worker may just have moved it.
            if held and (row := kind.waiting().filter(pk=row_id).first()):
                if _step(kind, row):
                    return True
                resting.append(row_id)
    return False


def _step(kind: JobKind[RowT], row: RowT) -> bool:
    try:
        return kind.step(row)
    except Exception:
        # One broken job must not stop the organization's others.
        logger.exception("A step of %s %s failed. It will be tried again.", kind.name, row.pk)
        return False


def _queued(organization_id: int) -> str:
    return redis_key(f"jobs:queued:{organization_id}")


def _after_commit(publish: Callable[[], object], task: Task) -> None:
    def try_to_publish() -> None:
        try:
            publish()
        except (OperationalError, RedisError):
            logger.warning("The broker did not take %s.", task.name)

    transaction.on_commit(try_to_publish)
