"""Storing one batch of an import. Its memories, its counts and the cursor commit together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from memories.core.bulk_insert import IMPORTED, Batch, insert_memories
from memories.core.changes import Change, changing
from memories.core.history import archive, make_current, succeed
from memories.core.steps import Held
from memories.core.tombstones import KeptTombstone, restore_tombstones
from memories.importing import sync
from memories.importing.candidates import BATCH_ROWS, Decision, Importer, RowBatch
from memories.importing.decisions import decide_batch, record_remarks
from memories.importing.jobs import actor_of, advance, count_outcomes
from memories.importing.relations import record_keys
from memories.importing.sync_marks import SyncMark
from memories.index.embedding import Embedder, embedder_in, embedder_of
from memories.index.entries import Vectors, embed_texts, entry_vector, lock_index, model_id_of
from memories.index.passages import Passage
from memories.index.rebuild import embed_memory
from memories.models import Entry, Memory, Usage
from memories.models.imports import ImportJob, ImportNotice, RowOutcome
from memories.models.review import Tombstone
from memories.save import new_version
from memories.types import Status
from orgs.access import Right, can, require

SYNCED = "memory.synced"
REPLACED = "memory.replaced"
ALREADY_THERE = "memory.already_there"
ARCHIVED = "memory.archived"

_NEW_VERSION = (RowOutcome.REPLACE, RowOutcome.PROPOSE)
_IN_PLACE = (RowOutcome.RESTORE, RowOutcome.GROW, RowOutcome.UPDATE, RowOutcome.MOVE, RowOutcome.ADOPT)


@dataclass(frozen=True)
class PreparedBatch:
    """A batch with its passages, by the id of each row's unsaved memory, and the texts that need embedding."""

    batch: RowBatch
    passages: dict[UUID, list[Passage]]
    texts: list[str]
    model: Embedder | None


def prepare_batch(job: ImportJob, batch: RowBatch) -> PreparedBatch:
    """Finds what a batch will need embedded, so that the model runs outside the workspace's lock."""
    decisions = [
        d for d in decide_batch(job, batch.candidates) if d.outcome not in (RowOutcome.KEEP, RowOutcome.REFUSE)
    ]
    passages = {decision.candidate.memory.id: decision.candidate.unsaved.passages() for decision in decisions}
    entries = Entry.objects.filter(memory__in=[d.held.id for d in decisions if d.held])
    entries = entries.alias(vector=entry_vector()).filter(vector__isnull=False)
    # A new version takes over the vectors of the pieces that it shares with the old one.
    reusable = set(entries.values_list("memory", "meaning_digest"))
    texts = [
        text
        for decision in decisions
        for passage in passages[decision.candidate.memory.id]
        if not (decision.held and (decision.held.id, passage.meaning_digest) in reusable)
        for text in passage.texts
    ]
    # Without a text, the model is not even loaded.
    return PreparedBatch(batch, passages, texts, embedder_in(job.workspace_id) if texts else None)


def embed_prepared(prepared: PreparedBatch) -> Vectors:
    """Reads nothing from the database, so that it can run in a thread."""
    return embed_texts(prepared.model, prepared.texts)


def store_batch(job: ImportJob, prepared: PreparedBatch, vectors: Vectors) -> None:
    actor, workspace, batch = actor_of(job), job.workspace, prepared.batch
    require(actor, workspace, Right.CURATE)
    with transaction.atomic():
        lock_index(workspace.id)
        # Decided again, since the workspace may have changed while the batch was embedded.
        decisions = decide_batch(job, batch.candidates)
        with changing(actor, workspace, IMPORTED, vectors) as change:
            _add(change, [d for d in decisions if d.outcome == RowOutcome.ADD], prepared, vectors)
            for decision in decisions:
                if decision.outcome in _IN_PLACE:
                    _change_in_place(change, job, decision)
                if decision.outcome in (RowOutcome.ADD, RowOutcome.GROW):
                    _apply_references(change, decision)
        touched = list(change.to_index.values())
        for decision in decisions:
            if decision.outcome in _NEW_VERSION or decision.earlier:
                # An audit entry for each, so that a new version and its replacement are undone together.
                with changing(actor, workspace, SYNCED if job.sync_name else REPLACED, vectors) as change:
                    _store_version(change, job, decision)
                touched += change.to_index.values()
        _hold_matches(job, decisions)
        _restore_tombstones(job, batch.tombstones)
        record_keys(job, decisions)
        record_remarks(job, decisions)
        counts = count_outcomes(Counter(decision.outcome for decision in decisions).items())
        advance(job, cursor=batch.last, **{name: getattr(job, name) + count for name, count in counts.items()})
    for memory in touched:
        if not memory.indexed:
            embed_memory(memory.id)


def archive_gone(job: ImportJob) -> bool:
    """Archives one batch of the memories whose files are gone. Returns whether there were any."""
    importer = Importer.of(job)
    require(importer.actor, job.workspace, Right.CURATE)
    with changing(importer.actor, job.workspace, ARCHIVED) as change:
        archivable = filter(importer.may_change, sync.gone_memories(job, moves_are_made=True))
        gone = [change.get(memory.id) for memory in list(islice(archivable, BATCH_ROWS))]
        for memory in gone:
            mark = SyncMark.of(memory.metadata) or SyncMark(name=job.sync_name, scope=job.options.get("scope", ""))
            metadata = mark.put_in(memory.metadata, fingerprint="", archived=True)
            change.update(memory, status=Status.ARCHIVED.value, metadata=metadata)
        record_gone(job, gone, sync.GONE)
        advance(job, removed=job.removed + len(gone))
    return bool(gone)


def record_gone(job: ImportJob, memories: Sequence[Memory], text: str, *, is_forecast: bool = False) -> None:
    """Names the files of these memories in the report."""
    paths = Counter(str(memory.metadata.get("file") or sync.path_in_key(job, memory.key)) for memory in memories)
    ImportNotice.objects.bulk_create(
        ImportNotice(job=job, text=text, path=path, count=count, is_forecast=is_forecast)
        for path, count in paths.items()
    )


def _add(change: Change, decisions: Sequence[Decision], prepared: PreparedBatch, vectors: Vectors) -> None:
    unsaved = [decision.candidate.unsaved for decision in decisions]
    passages = [passage for item in unsaved for passage in prepared.passages.get(item.memory.id) or item.passages()]
    # Some were still there when the batch was embedded, or the model has changed since.
    model = embedder_of(model_id_of(change.index)) if passages else None
    late = embed_texts(model, [text for p in passages for text in p.texts if (model, text) not in vectors])
    insert_memories(change, Batch(unsaved, passages, {**vectors, **late}))
    Usage.objects.bulk_create(
        Usage(memory_id=decision.memory_id, **past.usage.model_dump())
        for decision in decisions
        if (past := decision.candidate.content.past) and past.usage
    )


def _change_in_place(change: Change, job: ImportJob, decision: Decision) -> None:
    candidate, memory = decision.candidate, change.get(decision.memory_id)
    if turns := candidate.unsaved.turns[memory.turn_count :]:
        change.grow(memory, turns)
    if not job.sync_name:
        change.update(memory, title=memory.title or candidate.row.title)
        return
    is_restored = sync.is_restored(candidate, memory)
    status = Status.ARCHIVED.value if candidate.row.status == Status.ARCHIVED else memory.status
    change.update(memory, status=status, **sync.synced_fields(candidate, memory))
    if is_restored:
        make_current(change, memory)


def _store_version(change: Change, job: ImportJob, decision: Decision) -> None:
    candidate = decision.candidate
    if decision.outcome in _NEW_VERSION and decision.held:
        old = change.get(decision.held.id)
        candidate.memory.status = Status.CURRENT.value
        candidate.memory.type = candidate.draft.type.value if candidate.draft.type else old.type
        if job.sync_name:
            candidate.memory.current_since = timezone.now()
        memory = new_version(change, old, candidate.unsaved)
        if memory.status != Status.CURRENT:
            return
        if job.sync_name:
            change.update(memory, tags=sync.synced_tags(candidate, old))
        if job.sync_name and (mark := SyncMark.of(old.metadata)):
            change.update(old, metadata=mark.put_in(old.metadata, fingerprint=""))
        _apply_references(change, decision)
    memory = change.get(decision.memory_id)
    for earlier in decision.earlier:
        succeed(change, change.get(earlier.id), memory, tags=False)
    if candidate.row.status == Status.ARCHIVED:
        archive(change, memory)


def _apply_references(change: Change, decision: Decision) -> None:
    draft = decision.candidate.draft
    if not (draft.replaces or draft.links):
        return
    memory = change.get(decision.memory_id)
    if draft.replaces and draft.replaces != memory.id and not (old := change.get(draft.replaces)).replaced_by_id:
        succeed(change, old, memory)
    for memory_id in draft.links:
        change.link(memory, change.get(memory_id))


def _hold_matches(job: ImportJob, decisions: Sequence[Decision]) -> None:
    """Records the memories that were already there, so that undoing an earlier import does not delete them."""
    # A sync's unchanged files are its own earlier runs' work, which must stay undoable after a later run.
    kept = [] if job.sync_name else [d for d in decisions if d.outcome == RowOutcome.KEEP]
    if held := {str(decision.memory_id) for decision in kept if not decision.candidate.row.is_repeat}:
        with changing(actor_of(job), job.workspace, ALREADY_THERE) as change:
            change.steps.append(Held(memories=sorted(held)))


def _restore_tombstones(job: ImportJob, stones: list[KeptTombstone]) -> None:
    """Restores a backup's tombstones. They block other people's saves, so this needs an admin."""
    if stones and can(actor_of(job), job.workspace, Right.MANAGE):
        stored = Tombstone.objects.filter(key__workspace=job.workspace, digest__in=[stone.digest for stone in stones])
        known = set(stored.values_list("key__secret", "digest"))
        new = [stone for stone in stones if (stone.key, stone.digest) not in known]
        restore_tombstones(actor_of(job), job.workspace, new)
