"""Reading memories."""

from typing import Annotated
from uuid import UUID

from django.db import connection
from django.db.models import Prefetch, QuerySet
from pydantic import Field

from memories.core.drafts import Tag
from memories.models import Link, Memory
from memories.types import MemoryType, Status
from orgs.access import Actor, Right, require
from orgs.errors import NotFound
from orgs.http.paging import Page, PageQuery, paginate
from orgs.inputs import STORABLE
from orgs.models import User, Workspace

NEWEST_FIRST = ("-saved_at", "-id")
_FEW = 1000
_VERSIONS = """
    WITH RECURSIVE later AS (
        SELECT id, replaced_by_id, saved_at FROM memories_memory WHERE id = %s
        UNION ALL
        SELECT m.id, m.replaced_by_id, m.saved_at FROM memories_memory m JOIN later ON m.id = later.replaced_by_id
    ), earlier AS (
        SELECT id, saved_at, 0 AS steps FROM later WHERE replaced_by_id IS NULL
        UNION ALL
        SELECT m.id, m.saved_at, steps + 1 FROM memories_memory m JOIN earlier ON m.replaced_by_id = earlier.id
    ) SELECT id FROM earlier ORDER BY steps DESC, saved_at"""


class Browse(PageQuery):
    status: Status = Field(Status.CURRENT, description="By default, the memories that are searched.")
    type: MemoryType | None = Field(None, description="Only memories of this type.")
    tag: Tag | None = Field(None, description="Only memories with this tag.")
    author: Annotated[str, Field(max_length=254), STORABLE] | None = Field(None, description="An email address.")
    pinned: bool = Field(False, description="Only pinned memories.")


def with_relations(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    """Everything that `MemoryReply` shows but the turns, in a fixed number of queries."""
    return memories.select_related("author", "usage", "workspace").prefetch_related(
        Prefetch("links", Link.objects.order_by("id")),
        Prefetch("predecessors", Memory.objects.only("id", "replaced_by").order_by("saved_at")),
    )


def get_memory(actor: Actor, workspace: Workspace, memory_id: UUID) -> Memory:
    require(actor, workspace, Right.READ)
    memory = with_relations(Memory.objects.filter(workspace=workspace, id=memory_id)).first()
    if memory is None:
        raise NotFound(f"There is no memory {memory_id} in this workspace.")
    return memory


def matching_memories(actor: Actor, workspace: Workspace, browse: Browse) -> QuerySet[Memory]:
    require(actor, workspace, Right.READ)
    memories = Memory.objects.filter(workspace=workspace, status=browse.status)
    if browse.type:
        memories = memories.filter(type=browse.type)
    if browse.tag:
        memories = memories.filter(tags__contains=[browse.tag])
    if browse.author:
        # By id, of which the planner has statistics.
        authors = User.objects.filter(email=browse.author.strip().lower()).values_list("id", flat=True)
        memories = memories.filter(author__in=list(authors))
    if browse.pinned:
        memories = memories.filter(pinned_trust__isnull=False)
    if browse.tag:
        # PostgreSQL overrates a rare tag, and would walk the whole workspace newest first to fill one page.
        few = list(memories.values_list("id", flat=True)[: _FEW + 1])
        if len(few) <= _FEW:
            return Memory.objects.filter(id__in=few)
    return memories


def list_memories(actor: Actor, workspace: Workspace, browse: Browse) -> Page[Memory]:
    memories = with_relations(matching_memories(actor, workspace, browse)).prefetch_related("turns")
    return paginate(memories, NEWEST_FIRST, browse.cursor, browse.limit)


def history_of(actor: Actor, workspace: Workspace, memory_id: UUID) -> list[Memory]:
    """Every version, from either end: the oldest first, and last the one that nothing has replaced."""
    with connection.cursor() as cursor:
        cursor.execute(_VERSIONS, [get_memory(actor, workspace, memory_id).id])
        ids = [version_id for (version_id,) in cursor.fetchall()]
    versions = Memory.objects.select_related("author").in_bulk(ids)
    return [versions[version_id] for version_id in ids if version_id in versions]
