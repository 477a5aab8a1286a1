from memories.index import graph, model_change, rebuild
from memories.models import Memory
from orgs.jobs import JobKind

EMBEDDING = JobKind(
    "embedding",
    waiting=lambda: Memory.objects.filter(indexed=False).order_by("indexing_failed"),
    step=rebuild.embed_some,
)
REBUILD = JobKind(
    "rebuild", waiting=rebuild.needing_a_rebuild, step=lambda index: bool(rebuild.rebuild_some(index.workspace_id))
)
GRAPH = JobKind("graph", waiting=graph.needing_a_graph, step=lambda index: graph.build_graph(index.workspace_id))
MODEL_CHANGE = JobKind(
    model_change.JOB, waiting=model_change.unfinished_changes, step=model_change.change_some, organization="pk"
)
