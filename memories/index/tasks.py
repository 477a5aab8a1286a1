from celery import shared_task

from memories.index import graph, rebuild
from memories.models import Memory


@shared_task
def embed_memory(memory_id: str) -> None:
    rebuild.embed_memory(memory_id)


@shared_task
def finish_indexing() -> None:
    """The sweep: finishes whatever a lost task left, and gives a workspace that has grown large its graph."""
    waiting = Memory.objects.filter(indexed=False).order_by("indexing_failed")
    for memory_id in waiting.values_list("id", flat=True)[:1000]:
        rebuild.embed_memory(memory_id)
    for workspace_id in graph.needing_a_graph().values_list("workspace_id", flat=True):
        graph.build_graph(workspace_id)
