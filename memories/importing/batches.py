"""Storing one batch of an import. Its memories, its counts and the cursor commit together."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction

from memories.core.bulk_insert import IMPORTED, Batch, embed_batch, insert_memories
from memories.core.changes import Change, changing
from memories.core.history import replace, require_replaceable
from memories.core.selectors import get_memory
from memories.core.tombstones import FORGOTTEN, KeptTombstone, forgotten_among, restore_tombstones
from memories.importing.arrivals import Arrival, find_continued, find_held
from memories.importing.formats.markdown import SUFFIXES as MARKDOWN_SUFFIXES
from memories.importing.jobs import actor_of, advance
from memories.importing.relations import note_keys, note_relations
from memories.importing.rows import Refusal, Relation
from memories.importing.survey import Checked, Item
from memories.index.entries import lock_index
from memories.models import Usage
from memories.models.imports import ImportJob, ImportRefusal
from memories.models.review import Tombstone
from memories.types import Status
from orgs.access import Right, can, require
from orgs.errors import Conflict, KoriumError

MAX_LISTED_REFUSALS = 100_000


@dataclass(frozen=True)
class Load:
    """A run of the file's items, with an arrival for each checked row among them."""

    items: Sequence[Item]
    arrivals: Sequence[Arrival]


def store_load(job: ImportJob, load: Load, embedded: Batch) -> None:
    actor = actor_of(job)
    require(actor, job.workspace, Right.CURATE)
    with transaction.atomic():
        state = lock_index(job.workspace_id)
        held, causes = _sort_out(job, load.arrivals)
        kept = [arrival for arrival in load.arrivals if arrival.id not in causes]
        new = [arrival for arrival in kept if arrival.id not in held]
        continued = find_continued(job, new)
        created = [arrival for arrival in new if arrival.id not in continued]
        insert_memories(actor, job.workspace, state, _covering(embedded, created))
        Usage.objects.bulk_create(
            Usage(memory_id=arrival.id, **usage.model_dump())
            for arrival in created
            if (usage := arrival.row.past.usage)
        )
        with changing(actor, job.workspace, IMPORTED, embedded.vectors) as change:
            for arrival in new:
                _attach(change, arrival, continued.get(arrival.id))
        became = {arrival.id: continued.get(same := held.get(arrival.id, arrival.id), same) for arrival in kept}
        note_keys(job, [(arrival.row.keys, became[arrival.id], became[arrival.id] == arrival.id) for arrival in kept])
        note_relations(job, [item for item in load.items if isinstance(item, Relation)])
        _keep_tombstones(job, [item for item in load.items if isinstance(item, KeptTombstone)])
        refusals = _refusals(load, causes)
        ImportRefusal.objects.bulk_create(
            ImportRefusal(job=job, place=refusal.place, cause=refusal.cause)
            for refusal in refusals[: max(0, MAX_LISTED_REFUSALS - job.refused)]
        )
        advance(
            job,
            cursor=job.cursor + len(load.items),
            added=job.added + len(new),
            already_there=job.already_there + len(kept) - len(new),
            refused=job.refused + len(refusals),
        )


def _sort_out(job: ImportJob, arrivals: Sequence[Arrival]) -> tuple[dict[UUID, UUID], dict[UUID, str]]:
    """Which arrivals are already there, and why others cannot be stored."""
    held = find_held(job, arrivals)
    forgotten = forgotten_among(job.workspace, [arrival.unsaved for arrival in arrivals if arrival.id not in held])
    causes = {arrival.id: FORGOTTEN for arrival in arrivals if arrival.unsaved.memory.digest in forgotten}
    replaced: set[UUID] = set()
    for arrival in arrivals:
        if arrival.id not in held and arrival.id not in causes:
            try:
                _check_references(job, arrival.row, replaced)
            except KoriumError as error:
                causes[arrival.id] = error.message
    # A later row with a refused row's text is no repeat of it.
    if any(holder in causes for holder in held.values()):
        held, more = _sort_out(job, [arrival for arrival in arrivals if arrival.id not in causes])
        causes |= more
    return held, causes


def _check_references(job: ImportJob, row: Checked, replaced: set[UUID]) -> None:
    for memory_id in row.draft.links:
        get_memory(actor_of(job), job.workspace, memory_id)
    if old := row.draft.replaces:
        require_replaceable(get_memory(actor_of(job), job.workspace, old))
        if old in replaced:
            raise Conflict(f"Memory {old} was already replaced by an earlier row.")
        if row.status != Status.CURRENT:
            raise Conflict("Only a current memory can replace another.")
        replaced.add(old)


def _covering(embedded: Batch, arrivals: Sequence[Arrival]) -> Batch:
    """The batch for just these. One that was still there when the rest were embedded is embedded now."""
    ready = {item.memory.id for item in embedded.unsaved}
    late = embed_batch([arrival.unsaved for arrival in arrivals if arrival.id not in ready])
    return Batch(
        [arrival.unsaved for arrival in arrivals],
        embedded.passages + late.passages,
        {**embedded.vectors, **late.vectors},
    )


def _attach(change: Change, arrival: Arrival, continued: UUID | None) -> None:
    draft = arrival.row.draft
    if not (continued or draft.replaces or draft.links):
        return
    memory = change.get(continued or arrival.id)
    if continued:
        change.grow(memory, arrival.unsaved.turns[memory.turn_count :])
    if draft.replaces and draft.replaces != memory.id:
        replace(change, change.get(draft.replaces), memory)
    for memory_id in draft.links:
        change.link(memory, change.get(memory_id))


def _keep_tombstones(job: ImportJob, stones: list[KeptTombstone]) -> None:
    """They stop other people's agents from saving, so like forgetting they are for an admin."""
    if stones and can(actor_of(job), job.workspace, Right.MANAGE):
        stored = Tombstone.objects.filter(key__workspace=job.workspace, digest__in=[stone.digest for stone in stones])
        known = set(stored.values_list("key__secret", "digest"))
        new = [stone for stone in stones if (stone.key, stone.digest) not in known]
        restore_tombstones(actor_of(job), job.workspace, new)


def _refusals(load: Load, causes: dict[UUID, str]) -> list[Refusal]:
    """In the file's order."""
    arrivals = iter(load.arrivals)
    refusals = []
    for item in load.items:
        if isinstance(item, Refusal):
            refusals.append(item)
        elif isinstance(item, Checked) and (cause := causes.get(next(arrivals).id)):
            # A note's file is often named after its text, which must not return by way of the report.
            is_masked = cause == FORGOTTEN and item.place.lower().endswith(MARKDOWN_SUFFIXES)
            refusals.append(Refusal("a Markdown file" if is_masked else item.place, cause))
    return refusals
