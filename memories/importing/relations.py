"""Links and histories between imported rows, made once every row has an id."""

from collections.abc import Sequence
from hashlib import blake2b
from uuid import UUID

from django.db import connection

from memories.core.bulk_insert import IMPORTED
from memories.core.changes import Change, changing
from memories.core.steps import Linked
from memories.importing.candidates import Decision
from memories.importing.jobs import actor_of, advance
from memories.index.connection import primary_connection
from memories.models import Link, Memory
from memories.models.imports import ImportJob, ImportKey, ImportRelation, RowOutcome
from memories.models.review import Origin, ReviewItem
from memories.types import Status
from orgs.access import Right, require

_BATCH = 1000
_RECORD_KEYS = """
    INSERT INTO memories_importkey (job_id, key, memory_id, added, is_unchanged)
    SELECT %s, * FROM unnest(%b::uuid[], %b::uuid[], %b::boolean[], %b::boolean[]) ON CONFLICT DO NOTHING
"""


def link_key(name: str) -> UUID:
    """Returns the digest under which a row's name is stored."""
    return UUID(bytes=blake2b(name.encode(errors="surrogatepass"), digest_size=16).digest())


def record_keys(job: ImportJob, decisions: Sequence[Decision]) -> None:
    """Records which memory each row's names now stand for. The first row to claim a name keeps it."""
    keys = [
        (key, decision.memory_id, decision.outcome == RowOutcome.ADD, _is_unchanged(job, decision))
        for decision in decisions
        if decision.outcome != RowOutcome.REFUSE
        for key in decision.candidate.row.link_keys
    ]
    if keys:
        with connection.wrap_database_errors, primary_connection().cursor() as cursor:
            cursor.execute(_RECORD_KEYS, [job.pk, *map(list, zip(*keys, strict=True))], prepare=False)


def drop_unchanged_relations(job: ImportJob) -> None:
    """Drops a sync's relations between files that it left alone. An earlier run made them."""
    touched = job.keys.filter(is_unchanged=False).values("key")
    job.relations.exclude(source__in=touched).exclude(target__in=touched).delete()


def make_relations(job: ImportJob) -> bool:
    """Makes one batch of relations, and returns whether there were any. They are deleted as they are made."""
    relations = list(job.relations.order_by("id")[:_BATCH])
    if not relations:
        return False
    actor = actor_of(job)
    require(actor, job.workspace, Right.CURATE)
    with changing(actor, job.workspace, IMPORTED) as change:
        ends = _ends(job, relations)
        whole = [relation for relation in relations if relation.source in ends and relation.target in ends]
        links = set()
        for relation in whole:
            source, target = ends[relation.source], ends[relation.target]
            if relation.kind in ("origin", "review"):
                _make_pair(job, relation, source, target)
            elif relation.kind == "link" or not _make_history(change, old=target, new=source):
                links.add(frozenset((source.memory_id, target.memory_id)))
        _make_links(change, [tuple(pair) for pair in links if len(pair) == 2])
        job.relations.filter(id__lte=relations[-1].id).delete()
        advance(job, loose_links=job.loose_links + len(relations) - len(whole))
    return True


def _is_unchanged(job: ImportJob, decision: Decision) -> bool:
    return bool(job.sync_name) and decision.outcome == RowOutcome.KEEP


def _ends(job: ImportJob, relations: Sequence[ImportRelation]) -> dict[UUID, ImportKey]:
    keys = list(job.keys.filter(key__in={end for relation in relations for end in (relation.source, relation.target)}))
    alive = set(Memory.objects.filter(id__in=[key.memory_id for key in keys]).values_list("id", flat=True))
    return {key.key: key for key in keys if key.memory_id in alive}


def _make_history(change: Change, old: ImportKey, new: ImportKey) -> bool:
    """Marks one row as replaced by another. Returns False if that would fork or loop a history, or retire a memory
    that was there before the import.
    """
    retired = change.get(old.memory_id)
    if retired.replaced_by_id:
        return retired.replaced_by_id == new.memory_id
    if retired.status != Status.REPLACED and not (old.added and retired.status in (Status.CURRENT, Status.ARCHIVED)):
        return False
    if not change.may_alter(retired) or retired.scope != change.get(new.memory_id).scope:
        return False
    successor: UUID | None = new.memory_id
    while successor and successor != retired.id:
        successor = change.get(successor).replaced_by_id
    if not successor:
        change.update(retired, status=Status.REPLACED.value, replaced_by_id=new.memory_id)
    return not successor


def _make_pair(job: ImportJob, relation: ImportRelation, memory: ImportKey, other: ImportKey) -> None:
    """Restores a backup's origin or review item, for an added memory only, so that undoing the import removes it."""
    if not memory.added or memory.memory_id == other.memory_id:
        return
    if relation.kind == "origin":
        Origin.objects.get_or_create(memory_id=memory.memory_id, source_id=other.memory_id, defaults=relation.details)
    else:
        ends = {"memory_id": memory.memory_id, "other_id": other.memory_id, "group": other.memory_id}
        ReviewItem.objects.create(workspace=job.workspace, **ends, **relation.details)


def _make_links(change: Change, pairs: list[tuple[UUID, ...]]) -> None:
    stored = Link.objects.filter(source__in=[one for one, _ in pairs], target__in=[other for _, other in pairs])
    missing = set(pairs) - set(stored.values_list("source", "target"))
    Link.objects.bulk_create(
        Link(source_id=source, target_id=target) for pair in missing for source, target in (pair, pair[::-1])
    )
    change.steps += [Linked(memories=[str(one), str(other)]) for one, other in missing]
