"""Reading memories."""

from uuid import UUID

from django.db import connection
from django.db.models import Prefetch, QuerySet

from memories.core.browse import Browse
from memories.core.changes import NO_SUCH_MEMORY
from memories.models import Link, Memory
from orgs.access import Actor, Right, require
from orgs.errors import NotFound
from orgs.http.paging import Page, paginate
from orgs.models import Workspace

NEWEST_FIRST = Browse().ordering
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


def with_relations(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    """Prefetches what `MemoryReply` shows, apart from the turns, in a fixed number of queries."""
    return memories.select_related("author", "usage", "workspace").prefetch_related(
        Prefetch("links", Link.objects.order_by("id")),
        Prefetch("predecessors", Memory.objects.only("id", "replaced_by").order_by("saved_at")),
    )


def get_memory(actor: Actor, workspace: Workspace, memory_id: UUID) -> Memory:
    require(actor, workspace, Right.READ)
    memory = with_relations(Memory.objects.filter(workspace=workspace, id=memory_id)).first()
    if memory is None:
        raise NotFound(NO_SUCH_MEMORY)
    return memory


def matching_memories(actor: Actor, workspace: Workspace, browse: Browse) -> QuerySet[Memory]:
    require(actor, workspace, Right.READ)
    return browse.narrow(Memory.objects.filter(workspace=workspace))


def list_memories(actor: Actor, workspace: Workspace, browse: Browse) -> Page[Memory]:
    memories = with_relations(matching_memories(actor, workspace, browse)).prefetch_related("turns")
    return paginate(memories, browse.ordering, browse.cursor, browse.limit)


def history_of(actor: Actor, workspace: Workspace, memory_id: UUID) -> list[Memory]:
    """Returns every version of the memory, oldest first, ending with the one that nothing has replaced."""
    with connection.cursor() as cursor:
        cursor.execute(_VERSIONS, [get_memory(actor, workspace, memory_id).id])
        ids = [version_id for (version_id,) in cursor.fetchall()]
    versions = Memory.objects.select_related("author").in_bulk(ids)
    return [versions[version_id] for version_id in ids if version_id in versions]
