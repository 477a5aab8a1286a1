"""Reading memories."""

from collections.abc import Sequence
from uuid import UUID

from django.db import connection
from django.db.models import Prefetch, QuerySet
from pydantic import Field

from memories.core.browse import Browse
from memories.core.changes import NO_SUCH_MEMORY
from memories.core.reply_size import count_fitting, with_sizes
from memories.models import Link, Memory
from orgs.access import Actor, Right, require
from orgs.errors import Invalid, NotFound
from orgs.http.paging import Page, PageQuery, paginate
from orgs.inputs import Input
from orgs.models import Workspace

MAX_VERSIONS_A_PAGE = 1000
NEWEST_FIRST = Browse().ordering
_VERSIONS = """
    WITH RECURSIVE later AS (
        SELECT id, replaced_by_id, saved_at FROM memories_memory WHERE id = %s AND workspace_id = %s
        UNION ALL
        SELECT m.id, m.replaced_by_id, m.saved_at FROM memories_memory m JOIN later ON m.id = later.replaced_by_id
    ), earlier AS (
        SELECT id, saved_at, 0 AS steps FROM later WHERE replaced_by_id IS NULL
        UNION ALL
        SELECT m.id, m.saved_at, steps + 1 FROM memories_memory m JOIN earlier ON m.replaced_by_id = earlier.id
    ) SELECT id FROM earlier ORDER BY steps DESC, saved_at"""


class HistoryQuery(Input):
    cursor: UUID | None = Field(None, description="Where to go on from, as given by the previous page.")
    limit: int = Field(MAX_VERSIONS_A_PAGE, ge=1, le=MAX_VERSIONS_A_PAGE, description="How many to return.")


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
    return page_of_memories(matching_memories(actor, workspace, browse), browse.ordering, browse)


def page_of_memories(memories: QuerySet[Memory], ordering: Sequence[str], query: PageQuery) -> Page[Memory]:
    """Returns a page of whole memories, ready for `MemoryReply`. It is shorter than `limit` if they are large."""
    ahead = paginate(with_sizes(memories), ordering, query.cursor, query.limit).results
    return paginate(with_relations(memories).prefetch_related("turns"), ordering, query.cursor, count_fitting(ahead))


def version_ids(actor: Actor, workspace: Workspace, memory_id: UUID) -> list[UUID]:
    """Returns the id of every version of the memory, oldest first, ending with the one that nothing has replaced."""
    require(actor, workspace, Right.READ)
    with connection.cursor() as cursor:
        cursor.execute(_VERSIONS, [memory_id, workspace.id])
        ids = [version_id for (version_id,) in cursor.fetchall()]
    if not ids:
        raise NotFound(NO_SUCH_MEMORY)
    return ids


def list_versions(actor: Actor, workspace: Workspace, memory_id: UUID, query: HistoryQuery) -> Page[Memory]:
    """Returns a page of a memory's whole versions, oldest first. It is shorter than `limit` if they are large."""
    ids = version_ids(actor, workspace, memory_id)
    if query.cursor:
        if query.cursor not in ids:
            raise Invalid.of("cursor", "This is not a cursor of this history. Start again from its first page.")
        ids = ids[ids.index(query.cursor) :]
    count = count_fitting(_in_order(with_sizes(Memory.objects.all()), ids[: query.limit]))
    versions = _in_order(with_relations(Memory.objects.prefetch_related("turns")), ids[:count])
    return Page(versions, str(ids[count]) if count < len(ids) else None)


def _in_order(memories: QuerySet[Memory], ids: list[UUID]) -> list[Memory]:
    found = memories.in_bulk(ids)
    return [found[memory_id] for memory_id in ids if memory_id in found]
