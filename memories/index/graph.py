"""A large workspace's own HNSW graph. One shared graph would let workspaces spoil each other's recall."""

from contextlib import AbstractContextManager
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from memories.index.embedding import embedder, model_name
from memories.models import IndexState
from orgs.jobs import sole_runner

LOADING_LEASE = timedelta(minutes=2)


def graph_rows(workspace_id: int, dimensions: int) -> str:
    """The rows that the graph holds. A query must repeat this, with literal values, to use it."""
    return f"workspace_id = {workspace_id:d} AND vector_dims(embedding) = {dimensions:d}"


def needing_a_graph() -> QuerySet[IndexState]:
    return IndexState.objects.filter(
        Q(loading_until=None) | Q(loading_until__lt=timezone.now()),
        entry_count__gt=settings.KORIUM_EXACT_SCAN_LIMIT,
        graph_dimensions=0,
        model=model_name(),
    )


def build_graph(workspace_id: int) -> bool:
    """Builds the graph if the workspace needs one, and returns whether it did. Saves and searches go on meanwhile."""
    with _sole_builder(workspace_id) as sole, connection.cursor() as cursor:
        if not (sole and needing_a_graph().filter(workspace_id=workspace_id).exists()):
            return False
        dimensions = len(embedder().embed("dimensions"))
        # A build that was killed leaves an invalid index of this name.
        cursor.execute(f"DROP INDEX CONCURRENTLY IF EXISTS entry_graph_{workspace_id:d}")
        cursor.execute(
            f"CREATE INDEX CONCURRENTLY entry_graph_{workspace_id:d} ON memories_entry"
            f" USING hnsw ((embedding::halfvec({dimensions:d})) halfvec_ip_ops)"
            f" WHERE {graph_rows(workspace_id, dimensions)}"
        )
        cursor.execute("ANALYZE memories_entry, memories_memory, memories_postingblock")
        IndexState.objects.filter(workspace_id=workspace_id).update(graph_dimensions=dimensions)
        return True


def hold_graph(workspace_id: int) -> None:
    """Put off building during a bulk load. The hold lapses by itself, should the load die."""
    IndexState.objects.filter(workspace_id=workspace_id).update(loading_until=timezone.now() + LOADING_LEASE)


def release_graph(workspace_id: int) -> None:
    IndexState.objects.filter(workspace_id=workspace_id).update(loading_until=None)
    build_graph(workspace_id)


def drop_graph(workspace_id: int) -> None:
    """Before many inserts, which cost far more one by one than a build. Search scans exactly meanwhile."""
    with _sole_builder(workspace_id) as sole, connection.cursor() as cursor:
        if sole and IndexState.objects.filter(workspace_id=workspace_id, graph_dimensions__gt=0).update(
            graph_dimensions=0, loading_until=timezone.now() + LOADING_LEASE
        ):
            cursor.execute(f"DROP INDEX CONCURRENTLY IF EXISTS entry_graph_{workspace_id:d}")


def _sole_builder(workspace_id: int) -> AbstractContextManager[bool]:
    # Never waits: a concurrent build waits for every open statement, so waiting for it would deadlock.
    return sole_runner("graph", workspace_id)
