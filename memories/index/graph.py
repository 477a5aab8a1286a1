"""A large workspace's own HNSW graph. One shared graph would let workspaces spoil each other's recall."""

from contextlib import AbstractContextManager
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from memories.index.embedding import embedder
from memories.index.version import FORMAT, usable_models
from memories.models import IndexState
from orgs.jobs import sole_runner

LOADING_LEASE = timedelta(minutes=2)


def graph_rows(workspace_id: int, dimensions: int) -> str:
    """Returns the partial index's condition. To use the index, a query must repeat it with literal values."""
    return f"workspace_id = {workspace_id:d} AND vector_dims(embedding) = {dimensions:d}"


def needing_a_graph() -> QuerySet[IndexState]:
    return IndexState.objects.filter(
        Q(loading_until=None) | Q(loading_until__lt=timezone.now()),
        entry_count__gt=settings.KORIUM_EXACT_SCAN_LIMIT,
        graph_dimensions=0,
        format=FORMAT,
        model__in=usable_models(),
        rebuild_to="",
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
    """Postpones building during a bulk load. The hold expires by itself if the load dies."""
    IndexState.objects.filter(workspace_id=workspace_id).update(loading_until=timezone.now() + LOADING_LEASE)


def release_graph(workspace_id: int) -> None:
    IndexState.objects.filter(workspace_id=workspace_id).update(loading_until=None)
    build_graph(workspace_id)


def drop_graph(workspace_id: int) -> None:
    """Drops the graph before a bulk load, as a build is far cheaper than many inserts. Search scans meanwhile."""
    with _sole_builder(workspace_id) as sole, connection.cursor() as cursor:
        if sole and IndexState.objects.filter(workspace_id=workspace_id, graph_dimensions__gt=0).update(
            graph_dimensions=0, loading_until=timezone.now() + LOADING_LEASE
        ):
            cursor.execute(f"DROP INDEX CONCURRENTLY IF EXISTS entry_graph_{workspace_id:d}")


def _sole_builder(workspace_id: int) -> AbstractContextManager[bool]:
    # Never waits: a concurrent build waits for every open statement, so waiting for it would deadlock.
    return sole_runner("graph", workspace_id)
