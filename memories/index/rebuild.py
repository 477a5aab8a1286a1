"""Index work that is too long for a request: the vectors of long memories, and rebuilding from the rows."""

import logging
from collections.abc import Callable, Iterator
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Q, Sum
from django.db.models.functions import Length

from memories.index.embedding import embedder, model_name
from memories.index.entries import lock_index, remove_entries, sync_entries, wanted_passages
from memories.index.graph import drop_graph, hold_graph, release_graph
from memories.index.postings import BLOCK_SIZE
from memories.models import Entry, Memory, PostingBlock

logger = logging.getLogger(__name__)

BATCH_MEMORIES = 1000
BATCH_CHARACTERS = 500_000


def embed_memory(memory_id: UUID | str) -> bool:
    """Gives a memory the vectors that its save left to the worker. Returns False if the model failed."""
    memory = Memory.objects.filter(id=memory_id, indexed=False).first()
    if memory is None:
        return True
    missing = set(memory.entries.filter(embedding__isnull=True).values_list("meaning_digest", flat=True))
    passages = [passage for passage in wanted_passages([memory]) if passage.meaning_digest in missing]
    try:
        vectors = embedder().embed_all(text for passage in passages for text in passage.texts)
    except Exception:
        # Whatever the model raises, the other memories still get their turn.
        logger.exception("Could not embed memory %s.", memory.id)
        Memory.objects.filter(id=memory.id).update(indexing_failed=True)
        return False
    with transaction.atomic():
        state = lock_index(memory.workspace_id)
        sync_entries(state, list(Memory.objects.filter(id=memory.id)), vectors)
    return True


def reindex(workspace_id: int, progress: Callable[[int], object] = lambda count: None) -> None:
    """Rebuild both indexes, a batch at a time, while saves and searches go on."""
    drop_graph(workspace_id)
    with transaction.atomic():
        # New entries start in a block of their own, so whatever is left below it afterwards is debris.
        state = lock_index(workspace_id)
        first_number = state.next_number = -(-state.next_number // BLOCK_SIZE) * BLOCK_SIZE
        state.save(update_fields=["next_number"])
    for ids in _batches(workspace_id):
        hold_graph(workspace_id)
        _reindex_batch(workspace_id, ids)
        progress(len(ids))
    with transaction.atomic():
        state = lock_index(workspace_id)
        entries = Entry.objects.filter(workspace_id=workspace_id)
        entries.filter(number__lt=first_number).delete()
        PostingBlock.objects.filter(workspace_id=workspace_id, block__lt=first_number // BLOCK_SIZE).delete()
        totals = entries.aggregate(count=Count("number"), length=Sum("length", default=0))
        state.entry_count, state.total_length = totals["count"], totals["length"]
        state.first_number, state.model = max(state.first_number, first_number), model_name()
        state.save()
    release_graph(workspace_id)


def _batches(workspace_id: int) -> Iterator[list[UUID]]:
    memories = Memory.objects.current_in(workspace_id).order_by("id")
    sizes = memories.annotate(size=Length("text") + Sum(Length("turns__text"), default=0)).values_list("id", "size")
    after = Q()
    while rows := list(sizes.filter(after)[:BATCH_MEMORIES]):
        ids: list[UUID] = []
        characters = 0
        while len(ids) < len(rows) and characters < BATCH_CHARACTERS:
            memory_id, size = rows[len(ids)]
            ids.append(memory_id)
            characters += size
        yield ids
        after = Q(id__gt=ids[-1])


def _reindex_batch(workspace_id: int, ids: list[UUID]) -> None:
    passages = wanted_passages(list(Memory.objects.filter(id__in=ids)))
    vectors = embedder().embed_all(text for passage in passages for text in passage.texts)
    with transaction.atomic():
        state = lock_index(workspace_id)
        remove_entries(state, list(Entry.objects.filter(memory__in=ids).values_list("number", flat=True)))
        sync_entries(state, list(Memory.objects.filter(id__in=ids)), vectors)
