"""A large workspace's own HNSW graph. One shared graph would let workspaces spoil each other's recall."""

from contextlib import AbstractContextManager
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.db.models import Func, IntegerField, Q, QuerySet
from django.utils import timezone

from memories.index.version import FORMAT
from memories.models.index import Embedding, IndexState
from orgs.jobs import sole_runner

LOADING_LEASE = timedelta(minutes=2)


def graph_name(workspace_id: int, model_id: int) -> str:
    return f"graph_{workspace_id:d}_{model_id:d}"


def graph_rows(workspace_id: int, model_id: int) -> str:
    """Returns the partial index's condition. To use the index, a query must repeat it with literal values."""
    return f"workspace_id = {workspace_id:d} AND model_id = {model_id:d}"


def needing_a_graph() -> QuerySet[IndexState]:
    return _large_and_at_rest().filter(graph_dimensions=0)


def build_graph(workspace_id: int) -> bool:
    """Builds the graph if the workspace needs one, and returns whether it did. Saves and searches go on meanwhile."""
    with _sole_builder(workspace_id) as sole:
        index = needing_a_graph().filter(pk=workspace_id).first()
        if not (sole and index and index.model_id and (dimensions := _build(workspace_id, index.model_id))):
            return False
        IndexState.objects.filter(pk=workspace_id, model=index.model_id).update(graph_dimensions=dimensions)
        return True


def build_spare_graph(workspace_id: int) -> bool:
    """Builds the graph of the model that is to serve next, and returns whether it could."""
    with _sole_builder(workspace_id) as sole:
        index = _large_and_at_rest().filter(pk=workspace_id).first()
        if not (sole and index and index.spare_model_id and (dimensions := _build(workspace_id, index.spare_model_id))):
            return False
        IndexState.objects.filter(pk=workspace_id).update(spare_graph_dimensions=dimensions)
        return True


def hold_graph(workspace_id: int) -> None:
    """Postpones building during a bulk load. The hold expires by itself if the load dies."""
    IndexState.objects.filter(workspace_id=workspace_id).update(loading_until=timezone.now() + LOADING_LEASE)


def release_graph(workspace_id: int) -> None:
    IndexState.objects.filter(workspace_id=workspace_id).update(loading_until=None)
    build_graph(workspace_id)


def drop_graph(workspace_id: int) -> None:
    """Drops the graph before a bulk load, as a build is far cheaper than many inserts. Search scans meanwhile."""
    with _sole_builder(workspace_id) as sole:
        with_graph = IndexState.objects.filter(pk=workspace_id, graph_dimensions__gt=0)
        model_id = with_graph.values_list("model", flat=True).first() if sole else None
        until = timezone.now() + LOADING_LEASE
        if model_id and with_graph.filter(model=model_id).update(graph_dimensions=0, loading_until=until):
            _drop(workspace_id, model_id)


def drop_spare_graph(workspace_id: int, model_id: int) -> bool:
    """Returns False while a graph is being built."""
    with _sole_builder(workspace_id) as sole:
        if sole:
            _drop(workspace_id, model_id)
        return sole


def _large_and_at_rest() -> QuerySet[IndexState]:
    return IndexState.objects.filter(
        Q(loading_until=None) | Q(loading_until__lt=timezone.now()),
        entry_count__gt=settings.KORIUM_EXACT_SCAN_LIMIT,
        format=FORMAT,
        rebuild_to="",
    )


def _build(workspace_id: int, model_id: int) -> int:
    """Returns the vectors' length, or 0 if there is none to build a graph of."""
    length = Func("vector", function="vector_dims", output_field=IntegerField())
    vectors = Embedding.objects.filter(index=workspace_id, model=model_id)
    if not (dimensions := vectors.values_list(length, flat=True).first()):
        return 0
    # A build that was killed leaves an invalid index of this name.
    _drop(workspace_id, model_id)
    with connection.cursor() as cursor:
        cursor.execute(
            f"CREATE INDEX CONCURRENTLY {graph_name(workspace_id, model_id)} ON memories_embedding"
            f" USING hnsw ((vector::halfvec({dimensions:d})) halfvec_ip_ops) WHERE {graph_rows(workspace_id, model_id)}"
        )
        cursor.execute("ANALYZE memories_embedding, memories_entry, memories_memory, memories_postingblock")
    return dimensions


def _drop(workspace_id: int, model_id: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass(%s)", [name := graph_name(workspace_id, model_id)])
        if cursor.fetchone()[0]:
            cursor.execute(f"DROP INDEX CONCURRENTLY {name}")


def _sole_builder(workspace_id: int) -> AbstractContextManager[bool]:
    # Never waits: a concurrent build waits for every open statement, so waiting for it would deadlock.
    return sole_runner("graph", workspace_id)
