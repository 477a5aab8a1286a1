"""An import's steps: stage the file, preview its rows, store them, archive what is gone, link, and finish.

Each step saves its place in the job, so any process can take the next one.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from django.db import connection, transaction
from django.db.models import Count

from memories.core.tombstones import FORGOTTEN
from memories.importing import sync
from memories.importing.batches import (
    PreparedBatch,
    archive_gone,
    embed_prepared,
    prepare_batch,
    record_gone,
    store_batch,
)
from memories.importing.candidates import BATCH_ROWS, Importer, RowBatch, batches_of
from memories.importing.decisions import decide_batch, record_remarks
from memories.importing.jobs import actor_of, advance, count_outcomes, options_of
from memories.importing.relations import drop_unchanged_relations, make_relations
from memories.index.entries import Vectors
from memories.index.graph import drop_graph, release_graph
from memories.models import IndexState
from memories.models.imports import ImportJob, ImportRow, ImportState, RowOutcome
from memories.review.duplicate_scan import start_scan
from memories.review.proposals import queue_pending
from orgs.access import Right, require

# A graph is built again when an import adds more than this share to it, as each live insert costs several times more.
_REBUILD_SHARE = 0.2

Progress = Callable[[ImportJob], object]


def check_step(job: ImportJob) -> None:
    """Previews one batch of a staged job. After the last, the job waits for its person, or starts if it has none."""
    require(actor_of(job), job.workspace, Right.CURATE)
    is_previewed = not job.unattended or options_of(job).preview
    # A sync must know its moves to count what is gone.
    if (is_previewed or job.sync_name) and (batch := next(batches_of(job), None)):
        _preview_batch(job, batch)
    elif not is_previewed:
        start(job)
    else:
        with transaction.atomic():
            advance(job, state=ImportState.READY, summary=job.summary | _preview_gone(job))
            if job.unattended:
                advance(job, message=job.summary.get("too_many_gone", ""), **planned_counts(job))


def planned_counts(job: ImportJob) -> dict[str, int]:
    """Returns what the job's counters would be at its end, by its preview."""
    counts = count_outcomes(job.rows.exclude(outcome="").order_by().values_list("outcome").annotate(Count("number")))
    counts.update(refused=job.summary["refused"], removed=job.summary.get("gone", 0))
    return dict(counts)


@transaction.atomic
def start(job: ImportJob) -> None:
    """Lets a checked job store its rows. Raises TooManyGone for a sync that needs forcing."""
    if job.sync_name:
        gone = sync.gone_memories(job, moves_are_made=False)
        sync.require_few_gone(job, sum(map(Importer.of(job).may_change, gone)))
    advance(job, state=ImportState.RUNNING, cursor=0, refused=job.summary["refused"], options=job.options)
    job.drop_forecast()
    job.chunks.all().delete()


def run_step(job: ImportJob) -> None:
    """Does one batch of a running job's work."""
    if batch := next(batches_of(job), None):
        prepared = prepare_batch(job, batch)
        _store(job, prepared, embed_prepared(prepared))
        return
    if job.sync_name:
        if archive_gone(job):
            return
        drop_unchanged_relations(job)
    if not make_relations(job):
        _finish(job)


def run_to_end(job: ImportJob, progress: Progress | None = None) -> None:
    """Runs a started job in this process, and returns once all of it is searchable."""
    for prepared, vectors in _embedded_ahead(job, batches_of(job)):
        _store(job, prepared, vectors)
        if progress:
            progress(job)
    while job.state == ImportState.RUNNING:
        run_step(job)


def _preview_batch(job: ImportJob, batch: RowBatch) -> None:
    decisions = decide_batch(job, batch.candidates)
    numbers = defaultdict(list)
    claims: list[ImportRow] = []
    for decision in decisions:
        row = decision.candidate.row
        numbers[decision.outcome].append(row.number)
        takes_over = decision.outcome in (RowOutcome.MOVE, RowOutcome.ADOPT) or decision.remark == sync.PINNED
        if takes_over:
            row.claimed_id = decision.memory_id
            claims.append(row)
    with transaction.atomic():
        advance(job, cursor=batch.last)
        for outcome, with_outcome in numbers.items():
            job.rows.filter(number__in=with_outcome).update(outcome=outcome)
        ImportRow.objects.bulk_update(claims, ["claimed_id"], batch_size=100)
        record_remarks(job, decisions)
        if forgotten := [decision.candidate.row.number for decision in decisions if decision.remark == FORGOTTEN]:
            job.erase_rows(job.rows.filter(number__in=forgotten))


def _preview_gone(job: ImportJob) -> dict[str, object]:
    """Names the files that a sync would archive, and returns their count for the job's summary."""
    if not job.sync_name:
        return {}
    importer = Importer.of(job)
    memories = list(sync.gone_memories(job, moves_are_made=False))
    gone = [memory for memory in memories if importer.may_change(memory)]
    record_gone(job, gone, sync.GONE, is_forecast=True)
    pinned = [memory for memory in memories if not importer.may_change(memory)]
    record_gone(job, pinned, sync.GONE_BUT_PINNED, is_forecast=True)
    try:
        sync.require_few_gone(job, len(gone))
    except sync.TooManyGone as refusal:
        return {"gone": len(gone), "too_many_gone": refusal.message}
    return {"gone": len(gone)}


def _store(job: ImportJob, prepared: PreparedBatch, vectors: Vectors) -> None:
    if candidates := prepared.batch.candidates:
        entries_per_row = sum(map(len, prepared.passages.values())) / len(candidates)
        _drop_outgrown_graph(job, entries_per_row * (job.rows_in_all - job.rows_done))
    store_batch(job, prepared, vectors)


def _finish(job: ImportJob) -> None:
    actor = actor_of(job)
    if job.added:
        queue_pending(actor, job.workspace)
    if job.added >= BATCH_ROWS:
        # Searches would be planned for nearly empty tables until autovacuum came round.
        with connection.cursor() as cursor:
            cursor.execute(
                "ANALYZE (SKIP_LOCKED) memories_memory, memories_entry, memories_embedding, memories_postingblock"
            )
    release_graph(job.workspace_id)
    with transaction.atomic():
        advance(job)
        if job.sync_name:
            record_gone(job, list(sync.gone_memories(job, moves_are_made=False)), sync.GONE_BUT_PINNED)
        if job.loose_links:
            job.notices.create(text=f"Links left out, as one end was not imported: {job.loose_links:,}.")
        if options_of(job).scan:
            start_scan(actor, job.workspace)
        job.end(ImportState.DONE)


def _embedded_ahead(job: ImportJob, batches: Iterable[RowBatch]) -> Iterator[tuple[PreparedBatch, Vectors]]:
    """Yields each batch with its vectors. The model embeds the next batch while the caller stores this one."""
    embedding = ThreadPoolExecutor(1)
    waiting: list[tuple[PreparedBatch, Future[Vectors]]] = []
    try:
        for batch in batches:
            prepared = prepare_batch(job, batch)
            waiting.append((prepared, embedding.submit(embed_prepared, prepared)))
            if len(waiting) > 1:
                prepared, future = waiting.pop(0)
                yield prepared, future.result()
        yield from ((prepared, future.result()) for prepared, future in waiting)
    finally:
        embedding.shutdown(wait=False, cancel_futures=True)


def _drop_outgrown_graph(job: ImportJob, expected_entries: float) -> None:
    graphs = IndexState.objects.filter(workspace_id=job.workspace_id, graph_dimensions__gt=0)
    if graphs.filter(entry_count__lt=int(expected_entries / _REBUILD_SHARE)).exists():
        drop_graph(job.workspace_id)
