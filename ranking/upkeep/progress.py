"""What makes a run safe to kill or to repeat: its place is saved in the same transaction as its work."""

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
def advancing(run: UpkeepRun) -> Iterator[None]:
    """One piece of work, under the workspace's lock. It must move the run on."""
    with transaction.atomic():
        lock_index(run.workspace_id)
        if not UpkeepRun.objects.filter(id=run.id, step=run.step, cursor=run.cursor).exists():
            raise Overtaken
        yield
        run.save()


def next_batch(run: UpkeepRun) -> list[UUID]:
    """Of the current memories. Also moves the run past them, and after the last of them to its next step."""
    # With any other condition, PostgreSQL may sort the whole workspace for each batch instead of walking an index.
    page = paginate(current(run.workspace).only("saved_at"), ("-saved_at", "-id"), run.cursor, BATCH)
    run.move_on(page.next_cursor)
    return [memory.id for memory in page.results]
