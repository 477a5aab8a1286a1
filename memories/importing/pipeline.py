"""Running a surveyed import from its cursor to its end."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice

from django.db import connection

from memories.core.bulk_insert import Batch, embed_batch
from memories.importing.arrivals import arrivals_of, find_held
from memories.importing.batches import Load, store_load
from memories.importing.jobs import actor_of, date_order_of
from memories.importing.relations import make_relations
from memories.importing.sources import Source
from memories.importing.survey import Checked, Item, Reader
from memories.index.graph import drop_graph, release_graph
from memories.models import IndexState
from memories.models.imports import ImportJob, ImportState
from memories.review.proposals import queue_pending

BATCH_ITEMS = 1000
BATCH_CHARACTERS = 400_000
# In characters: even the shortest turn has a vector and rows of its own.
_TURN_COST = 200
# A graph is built again when an import adds more than this share to it, as each live insert costs several times more.
_REBUILD_SHARE = 0.2

Progress = Callable[[ImportJob], object]


def run_import(job: ImportJob, source: Source, progress: Progress | None = None) -> None:
    """Returns once everything is searchable. The caller is the job's sole runner."""
    items = islice(Reader(source, date_order_of(job)), job.cursor, None)
    for load, embedded in _embedded_ahead(job, items):
        _drop_outgrown_graph(job, len(embedded.passages) / len(load.items))
        store_load(job, load, embedded)
        if progress:
            progress(job)
    make_relations(job)
    if job.added:
        queue_pending(actor_of(job), job.workspace)
    if job.added >= BATCH_ITEMS:
        # Searches would be planned for nearly empty tables until autovacuum came round.
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE (SKIP_LOCKED) memories_memory, memories_entry, memories_postingblock")
    release_graph(job.workspace_id)
    job.end(ImportState.DONE)


def _embedded_ahead(job: ImportJob, items: Iterable[Item]) -> Iterator[tuple[Load, Batch]]:
    """The model always has the next batch, so it works on while this thread reads and stores."""
    embedding = ThreadPoolExecutor(1)
    waiting: list[tuple[Load, Future[Batch]]] = []
    try:
        for batch in _batches(items):
            arrivals = arrivals_of(job, [item for item in batch if isinstance(item, Checked)])
            held = find_held(job, arrivals)
            new = [arrival.unsaved for arrival in arrivals if arrival.id not in held]
            waiting.append((Load(batch, arrivals), embedding.submit(embed_batch, new)))
            if len(waiting) > 1:
                load, future = waiting.pop(0)
                yield load, future.result()
        yield from ((load, future.result()) for load, future in waiting)
    finally:
        embedding.shutdown(wait=False, cancel_futures=True)


def _batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    characters = 0
    for item in items:
        batch.append(item)
        if isinstance(item, Checked):
            characters += len(item.draft.text or "") + sum(
                len(turn.text) + _TURN_COST for turn in item.draft.turns or ()
            )
        if len(batch) == BATCH_ITEMS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _drop_outgrown_graph(job: ImportJob, entries_per_item: float) -> None:
    expected_entries = entries_per_item * (job.rows_in_all - job.rows_done)
    graphs = IndexState.objects.filter(workspace_id=job.workspace_id, graph_dimensions__gt=0)
    if graphs.filter(entry_count__lt=int(expected_entries / _REBUILD_SHARE)).exists():
        drop_graph(job.workspace_id)
