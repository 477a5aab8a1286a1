"""Search time and space in a workspace that holds ten copies of the notes, each copy with vectors of its own."""

import time

from benchmarks import harness

# isort: split
from django.db import connection, transaction
from django.db.models import Model
from tqdm import trange

from benchmarks.nearest import share_kept
from memories.index.connection import primary_connection, run
from memories.index.facets import PIECE_TERM
from memories.index.graph import hold_graph, release_graph
from memories.index.postings import BLOCK_SIZE, append_blocks, unpack_postings
from memories.models import Entry, IndexState, Memory, PostingBlock
from memories.models.index import Embedding
from orgs.models import Workspace

COPIES = 10


def copy_rows(model: type[Model], real: Workspace, **changed: str) -> None:
    columns = [field.column for field in model._meta.concrete_fields]
    values = ", ".join(changed.get(column, f"original.{column}") for column in columns)
    table = model._meta.db_table
    rows = f"SELECT {values} FROM {table} original WHERE workspace_id = {real.id}"
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {table} ({', '.join(map(connection.ops.quote_name, columns))}) {rows}")


def add_copy(real: Workspace, large: Workspace, copy: int) -> None:
    """Writes straight into the tables, since importing a million notes would take most of an hour."""
    source = IndexState.objects.get(workspace=real)
    blocks = copy * -(-source.next_number // BLOCK_SIZE)
    shift, span = blocks * BLOCK_SIZE, source.next_number - source.first_number
    copy_rows(
        Memory,
        real,
        id=f"md5(id || '{copy}')::uuid",
        workspace_id=str(large.id),
        digest=f"md5(digest || '{copy}')",
        wording_digest=f"md5(wording_digest || '{copy}')",
    )
    other = f"""(
        SELECT vector FROM memories_embedding WHERE workspace_id = {real.id}
        AND number = {source.first_number} + mod(original.number * 7919::bigint + {copy * 9973}, {span})
    )"""
    copy_rows(
        Entry,
        real,
        workspace_id=str(large.id),
        number=f"number + {shift}",
        memory_id=f"md5(memory_id || '{copy}')::uuid",
        tiebreak=f"tiebreak # {copy}",
    )
    copy_rows(
        Embedding,
        real,
        workspace_id=str(large.id),
        number=f"number + {shift}",
        # A third of the way towards another note's, so that the copies are no easy cluster.
        vector=f"l2_normalize(vector + vector + coalesce({other}, vector))",
    )
    copied = []
    for term, block, packed in PostingBlock.objects.filter(workspace=real).values_list("term", "block", "postings"):
        postings = unpack_postings(term, packed).copy()
        postings["number"] += shift
        if term == PIECE_TERM:
            postings["value"] += copy
        copied.append((term, block + blocks, postings.tobytes()))
    append_blocks(large.id, copied)
    IndexState(
        workspace=large,
        format=source.format,
        model_id=source.model_id,
        next_number=shift + source.next_number,
        entry_count=source.entry_count * (copy + 1),
        foreign_count=source.foreign_count * (copy + 1),
        total_length=source.total_length * (copy + 1),
    ).save()


def database_bytes() -> int:
    return run(primary_connection(), "SELECT pg_database_size(current_database())", [])[0][0]


def main() -> None:
    options = harness.arguments(__doc__).parse_args()
    notes = harness.read_notes(options.notes, options.first)
    real, large = harness.loaded(notes), harness.workspace_named(f"copies-{COPIES * len(notes)}")
    if not large.memories.exists():
        before = database_bytes()
        with transaction.atomic():
            for copy in trange(COPIES):
                add_copy(real, large, copy)
            hold_graph(large.id)
        with connection.cursor() as cursor:
            # A graph that does not fit is built on disk, many times more slowly.
            cursor.execute("SET maintenance_work_mem = '2GB'")
        start = time.perf_counter()
        release_graph(large.id)
        print(f"graph built in {time.perf_counter() - start:.0f} s")
        print(f"{(database_bytes() - before) / large.memories.count():.0f} bytes a memory, all indexes included")
    queries = harness.sample_queries(notes, 500)
    ways = {workspace.slug: harness.searcher(workspace) for workspace in (real, large)}
    for name, timing in harness.interleaved(ways, queries).items():
        print(f"{name}: {timing}", flush=True)
    harness.report("share of the exact top 30", share_kept(large, queries[:100])[1], at_least=0.97)


if __name__ == "__main__":
    main()
