"""Saves a run's cursor in the same transaction as its work, so that it is safe to kill or to repeat."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction

from memories.index.entries import lock_index
from orgs.http.paging import paginate
from ranking.models.upkeep import UpkeepRun
from ranking.upkeep.selectors import current

# Every save to the workspace waits for a batch.
BATCH = 500


class Overtaken(Exception):
    """Another process did this piece of the run first."""


@contextmanager
def run_step(run: UpkeepRun) -> Iterator[None]:
    """Wraps one piece of work in the workspace's lock, and saves the run. The work must call `run.advance`."""
    with transaction.atomic():
        lock_index(run.workspace_id)
        if not UpkeepRun.objects.filter(id=run.id, step=run.step, cursor=run.cursor).exists():
            raise Overtaken
        yield
        run.save()


def next_batch(run: UpkeepRun) -> list[UUID]:
    """Returns the next batch of current memories, and advances the run past it."""
    # With any other condition, PostgreSQL may sort the whole workspace for each batch instead of walking an index.
    page = paginate(current(run.workspace).only("saved_at"), ("-saved_at", "-id"), run.cursor, BATCH)
    run.advance(page.next_cursor)
    return [memory.id for memory in page.results]
