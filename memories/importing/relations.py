"""Links and histories between imported rows, made once every row has an id."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from uuid import UUID

from memories.core.bulk_insert import IMPORTED
from memories.core.changes import Change, changing
from memories.core.steps import Linked
from memories.importing.jobs import actor_of, advance
from memories.importing.rows import Relation
from memories.models import Link, Memory
from memories.models.imports import ImportJob, ImportKey, ImportRelation
from memories.models.review import Origin, ReviewItem
from memories.types import Status

_BATCH = 1000


def note_keys(job: ImportJob, memories: Iterable[tuple[Sequence[str], UUID, bool]]) -> None:
    """Takes each memory's keys, its id, and whether this import added it. The first to claim a key keeps it."""
    ImportKey.objects.bulk_create(
        (
            ImportKey(job=job, key=_digest(key), memory_id=memory_id, added=added)
            for keys, memory_id, added in memories
            for key in keys
        ),
        ignore_conflicts=True,
    )


def note_relations(job: ImportJob, relations: Iterable[Relation]) -> None:
    ImportRelation.objects.bulk_create(
        ImportRelation(
            job=job,
            source=_digest(relation.source),
            target=_digest(relation.target),
            kind=relation.kind,
            details=relation.details,
        )
        for relation in relations
    )


def make_relations(job: ImportJob) -> None:
    """Each batch is deleted as it is made, so what is left is the cursor."""
    while relations := list(job.relations.order_by("id")[:_BATCH]):
        with changing(actor_of(job), job.workspace, IMPORTED) as change:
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


def _digest(key: str) -> UUID:
    return UUID(bytes=blake2b(key.encode(errors="surrogatepass"), digest_size=16).digest())


def _ends(job: ImportJob, relations: Sequence[ImportRelation]) -> dict[UUID, ImportKey]:
    keys = list(job.keys.filter(key__in={end for relation in relations for end in (relation.source, relation.target)}))
    alive = set(Memory.objects.filter(id__in=[key.memory_id for key in keys]).values_list("id", flat=True))
    return {key.key: key for key in keys if key.memory_id in alive}


def _make_history(change: Change, old: ImportKey, new: ImportKey) -> bool:
    """False where that would fork or loop a history, or retire a memory that was here before the import."""
    retired = change.get(old.memory_id)
    if retired.replaced_by_id:
        return retired.replaced_by_id == new.memory_id
    if retired.status != Status.REPLACED and not (old.added and retired.status in (Status.CURRENT, Status.ARCHIVED)):
        return False
    successor: UUID | None = new.memory_id
    while successor and successor != retired.id:
        successor = change.get(successor).replaced_by_id
    if not successor:
        change.update(retired, status=Status.REPLACED.value, replaced_by_id=new.memory_id)
    return not successor


def _make_pair(job: ImportJob, relation: ImportRelation, memory: ImportKey, other: ImportKey) -> None:
    """Only for a memory that this import added, so that undoing the import takes the pair with it."""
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
