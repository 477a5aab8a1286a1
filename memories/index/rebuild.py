"""Index work that is too long for a request: the vectors of long memories, and rebuilding from the rows."""

import logging
from collections.abc import Callable
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum
from django.db.models.functions import Length

from memories.index.embedding import embedder_in, embedder_of
from memories.index.entries import (
    add_entries,
    embed_texts,
    entry_vector,
    lock_index,
    mark_indexed,
    remove_entries,
    sync_entries,
    wanted_passages,
)
from memories.index.graph import drop_graph, hold_graph, release_graph
from memories.index.postings import BLOCK_SIZE
from memories.index.stored_vectors import vectors_of_memories
from memories.index.version import FORMAT
from memories.models import Entry, IndexState, Memory, PostingBlock

logger = logging.getLogger(__name__)

BATCH_MEMORIES = 500
BATCH_CHARACTERS = 200_000
PASSAGES_A_STEP = 300


def embed_memory(memory_id: UUID | str) -> None:
    """Gives a memory all the vectors that its save left to the worker, unless the model fails."""
    while (memory := Memory.objects.filter(id=memory_id, indexed=False).first()) and embed_some(memory):
        pass


def embed_some(memory: Memory) -> bool:
    """Gives the next few of a memory's entries their vectors. Returns False if the model failed."""
    if not (model := embedder_in(memory.workspace_id)):
        return False
    lacking = memory.entries.alias(vector=entry_vector()).filter(vector__isnull=True).order_by("number")
    rows = list(lacking.values_list("number", "words_digest", "meaning_digest")[:PASSAGES_A_STEP])
    wanted = {(p.words_digest, p.meaning_digest): p for p in wanted_passages([memory])}
    passages = {number: wanted[words, meaning] for number, words, meaning in rows if (words, meaning) in wanted}
    try:
        vectors = embed_texts(model, (text for passage in passages.values() for text in passage.texts))
    except Exception:
        # Marked as failed, so that the other memories are embedded first.
        logger.exception("Could not embed memory %s.", memory.id)
        Memory.objects.filter(id=memory.id).update(indexing_failed=True)
        return False
    with transaction.atomic():
        state = lock_index(memory.workspace_id)
        if len(passages) < PASSAGES_A_STEP:
            sync_entries(state, list(Memory.objects.filter(id=memory.id)), vectors)
        else:
            # An entry that gains its vector is numbered anew, which is how searches notice.
            unchanged = list(memory.entries.filter(number__in=passages).values_list("number", flat=True))
            remove_entries(state, unchanged)
            add_entries(state, [passages[number] for number in unchanged], vectors)
    return True


def needing_a_rebuild() -> QuerySet[IndexState]:
    outdated = Q(entry_count__gt=0) & ~Q(format=FORMAT)
    return IndexState.objects.filter(outdated | ~Q(rebuild_to=""))


def reindex(
    workspace_id: int, progress: Callable[[int], object] = lambda count: None, *, reuse_vectors: bool = False
) -> None:
    """Rebuilds both indexes from the memories now, by default embedding every text again. Saves and searches go on."""
    _start(workspace_id)
    while done := rebuild_some(workspace_id, reuse_vectors=reuse_vectors):
        progress(done)


def rebuild_some(workspace_id: int, *, reuse_vectors: bool = True) -> int:
    """Rebuilds the entries of the next few memories, and returns how many. After the last, it returns 0."""
    state = IndexState.objects.get(workspace_id=workspace_id)
    if state.rebuild_to != str(FORMAT):
        if not needing_a_rebuild().filter(workspace_id=workspace_id).exists():
            return 0
        state = _start(workspace_id)
    hold_graph(workspace_id)
    ids = _next_batch(state)
    stored = vectors_of_memories(ids, state.model_id) if reuse_vectors else {}
    passages = wanted_passages(list(Memory.objects.filter(id__in=ids)))
    texts = [text for passage in passages if passage.meaning_digest not in stored for text in passage.texts]
    vectors = embed_texts(embedder_of(state.model_id), texts) if texts and state.model_id else {}
    with transaction.atomic():
        begun, state = (state.rebuild_first_number, state.model_id), lock_index(workspace_id)
        # The command and a worker can both be at it, and the command starts over. The model can change too.
        if (state.rebuild_first_number, state.model_id) != begun or not state.rebuild_to:
            return 1
        if ids:
            # Read again under the lock, since they may have changed while they were embedded.
            memories = list(Memory.objects.filter(id__in=ids))
            remove_entries(state, list(Entry.objects.filter(memory__in=ids).values_list("number", flat=True)))
            mark_indexed(memories, add_entries(state, wanted_passages(memories), vectors, stored))
            state.rebuild_after = max(ids[-1], state.rebuild_after or ids[-1])
            state.save(update_fields=["rebuild_after"])
            return len(ids)
        _finish(state)
    release_graph(workspace_id)
    return 0


def _start(workspace_id: int) -> IndexState:
    drop_graph(workspace_id)
    with transaction.atomic():
        state = lock_index(workspace_id)
        # New entries start in a block of their own, so whatever is left below it afterwards can be deleted.
        state.rebuild_first_number = state.next_number = (state.next_number // BLOCK_SIZE + 1) * BLOCK_SIZE
        state.rebuild_to, state.rebuild_after = str(FORMAT), None
        state.save()
    return state


def _next_batch(state: IndexState) -> list[UUID]:
    memories = Memory.objects.current_in(state.workspace_id).order_by("id")
    if state.rebuild_after:
        memories = memories.filter(id__gt=state.rebuild_after)
    next_few = Memory.objects.filter(id__in=list(memories.values_list("id", flat=True)[:BATCH_MEMORIES]))
    sizes = next_few.annotate(size=Length("text") + Sum(Length("turns__text"), default=0)).order_by("id")
    ids, characters = [], 0
    for memory_id, size in sizes.values_list("id", "size"):
        if characters < BATCH_CHARACTERS:
            ids.append(memory_id)
            characters += size
    return ids


def _finish(state: IndexState) -> None:
    first_number = state.rebuild_first_number
    entries = Entry.objects.filter(workspace_id=state.workspace_id)
    entries.filter(number__lt=first_number).delete()
    PostingBlock.objects.filter(workspace_id=state.workspace_id, block__lt=first_number // BLOCK_SIZE).delete()
    totals = entries.aggregate(
        count=Count("number"), length=Sum("length", default=0), foreign=Count("number", filter=Q(foreign=True))
    )
    state.entry_count, state.total_length, state.foreign_count = totals["count"], totals["length"], totals["foreign"]
    state.first_number, state.format = first_number, FORMAT
    state.rebuild_to, state.rebuild_after = "", None
    state.save()
