"""Reading, renaming and merging entities."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from pydantic import AfterValidator, Field

from memories.core.changes import changing
from memories.core.selectors import NEWEST_FIRST
from memories.extraction.names import MAX_NAME_CHARACTERS, key_of
from memories.models import Memory
from memories.models.extraction import Entity, EntityKind, Mention
from memories.types import Status
from orgs.access import Actor, Right, require
from orgs.errors import Conflict, NotFound
from orgs.http.paging import Page, PageQuery, paginate
from orgs.inputs import FILLED, NUMBER, Write
from orgs.models import Workspace

RECENT_MEMORIES = 500
# Among this many memories, an entity says nothing about them if only one mentions it, or if nearly all do.
MANY_MEMORIES = 20
NEARLY_ALL = 0.8

EntityName = Annotated[str, Field(min_length=1, max_length=MAX_NAME_CHARACTERS), AfterValidator(str.strip), FILLED]


class EntityQuery(PageQuery):
    name: EntityName | None = Field(None, description="Only entities with a spelling that starts like this.")


class Renaming(Write):
    name: EntityName | None = None
    kind: EntityKind | None = None


class Merging(Write):
    into: Annotated[int, Field(ge=1, lt=2**63), NUMBER] = Field(description="The id of the entity that stays.")


@dataclass(frozen=True, slots=True)
class Mentioned:
    entity: Entity
    memory_ids: list[UUID]


def most_mentioned(memory_ids: Collection[UUID], count: int) -> list[Mentioned]:
    """Returns the entities that best tell these memories apart. The caller has checked the right to read them."""
    holders: dict[int, set[UUID]] = defaultdict(set)
    mentions = Mention.objects.filter(memory__in=memory_ids)
    for entity_id, memory_id in mentions.values_list(Coalesce("entity__merged_into", "entity"), "memory"):
        holders[entity_id].add(memory_id)
    if len(memory_ids) >= MANY_MEMORIES:
        holders = {key: ids for key, ids in holders.items() if 1 < len(ids) <= NEARLY_ALL * len(memory_ids)}
    first = sorted(holders, key=lambda entity_id: (-len(holders[entity_id]), entity_id))[:count]
    entities = Entity.objects.in_bulk(first)
    return [Mentioned(entities[key], sorted(holders[key])) for key in first if key in entities]


def recent_entities(actor: Actor, workspace: Workspace, count: int) -> list[Mentioned]:
    require(actor, workspace, Right.READ)
    current = Memory.objects.current_in(workspace).order_by(*NEWEST_FIRST)
    return most_mentioned(list(current.values_list("id", flat=True)[:RECENT_MEMORIES]), count)


def list_entities(actor: Actor, workspace: Workspace, query: EntityQuery) -> Page[Entity]:
    """Lists every spelling that a current memory uses, by name. A merged one points at the entity that stayed."""
    require(actor, workspace, Right.READ)
    current = Mention.objects.filter(memory__status=Status.CURRENT)
    used = Exists(current.filter(entity=OuterRef("pk"))) | Exists(current.filter(entity=OuterRef("merged_into")))
    entities = Entity.objects.filter(used, workspace=workspace, key__startswith=key_of(query.name or ""))
    return paginate(entities.select_related("merged_into"), ["key"], query.cursor, query.limit)


def get_entity(actor: Actor, workspace: Workspace, entity_id: int) -> Entity:
    require(actor, workspace, Right.READ)
    entity = Entity.objects.filter(workspace=workspace, id=entity_id).first()
    if entity is None:
        raise NotFound("This workspace has no such entity.")
    return entity.merged_into or entity


def entity_named(actor: Actor, workspace: Workspace, name: str) -> Entity:
    require(actor, workspace, Right.READ)
    entity = Entity.objects.filter(workspace=workspace, key=key_of(name)).first()
    if entity is None:
        raise NotFound(f"There is no entity called “{name}” in this workspace.")
    return entity.merged_into or entity


def memories_mentioning(entity: Entity) -> QuerySet[Memory]:
    spellings = list(Entity.objects.filter(Q(id=entity.id) | Q(merged_into=entity)).values_list("id", flat=True))
    mentioned = Exists(Mention.objects.filter(entity__in=spellings, memory=OuterRef("pk")))
    return Memory.objects.current().filter(mentioned, workspace=entity.workspace_id)


def rename_entity(actor: Actor, workspace: Workspace, entity_id: int, renaming: Renaming) -> Entity:
    require(actor, workspace, Right.CURATE)
    with changing(actor.in_session(renaming.session), workspace, "entity.renamed") as change:
        entity = get_entity(actor, workspace, entity_id)
        entity.name, entity.kind = renaming.name or entity.name, renaming.kind or entity.kind
        # The new spelling leads here too, when a later memory uses it.
        alias = {"name": entity.name, "kind": entity.kind, "merged_into": entity}
        spelled = Entity.objects.get_or_create(workspace=workspace, key=key_of(entity.name), defaults=alias)[0]
        if (spelled.merged_into or spelled) != entity:
            raise Conflict(f"Another entity is already called “{entity.name}”. Merge the two instead.")
        entity.save()
        change.details["entity"] = entity.id
    return entity


def merge_entity(actor: Actor, workspace: Workspace, entity_id: int, merging: Merging) -> Entity:
    require(actor, workspace, Right.CURATE)
    with changing(actor.in_session(merging.session), workspace, "entity.merged") as change:
        entity, staying = get_entity(actor, workspace, entity_id), get_entity(actor, workspace, merging.into)
        if entity == staying:
            raise Conflict("These are one entity already.")
        Entity.objects.filter(Q(id=entity.id) | Q(merged_into=entity)).update(merged_into=staying)
        change.details |= {"entity": entity.id, "into": staying.id}
    return staying
