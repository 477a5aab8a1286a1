"""How much of the exact top 30 the meaning half keeps: in a large workspace, a small one beside it, and filtered."""

from collections.abc import Sequence
from statistics import mean

from benchmarks import harness

# isort: split
import numpy as np

from memories.index.connection import primary_connection, run, unpack_vector
from memories.index.embedding import embedder_for
from memories.index.facets import Filters
from memories.index.lookup import Lookup
from orgs.models import Workspace

DEPTH = 30

_ENTRIES = """
    SELECT memory_id, vector FROM memories_entry AS e JOIN memories_memory ON id = memory_id
    JOIN memories_embedding AS v ON v.workspace_id = e.workspace_id AND v.number = e.number
    WHERE e.workspace_id = %(workspace)s AND (%(type)s = '' OR type = %(type)s)
"""


def share_kept(workspace: Workspace, queries: Sequence[str], label: str = "") -> tuple[int, float]:
    """Returns the entry count, and the share kept of the exact nearest, which NumPy computes."""
    rows = run(primary_connection(), _ENTRIES, {"workspace": workspace.id, "type": label})
    vectors = np.array([unpack_vector(vector) for _, vector in rows])
    model, shares = embedder_for(workspace.organization_id), []
    for query in queries:
        closest = np.argsort(-(vectors @ model.embed_query(query)))[: 20 * DEPTH]
        exact = list(dict.fromkeys(rows[place][0] for place in closest))[:DEPTH]
        kept = Lookup([workspace.id], query, filters=Filters(types=[label] if label else [])).halves(DEPTH).by_meaning
        shares.append(len({hit.memory_id for hit in kept}.intersection(exact)) / len(exact))
    return len(rows), mean(shares)


def main() -> None:
    options = harness.arguments(__doc__).parse_args()
    notes = harness.read_notes(options.notes, options.first)
    queries = harness.sample_queries(notes, 300)
    tenth, whole = harness.tenth_and_all(notes)
    for what, workspace, label in [
        ("the large workspace", whole, ""),
        ("a tenth of it, beside it", tenth, ""),
        ("only corrections", whole, "correction"),
        ("only drift", whole, "drift"),
    ]:
        entries, share = share_kept(workspace, queries, label)
        harness.report(f"{what} ({entries:,} entries)", share, at_least=0.97)


if __name__ == "__main__":
    main()
