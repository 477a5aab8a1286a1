"""What long texts cost: a search among four of them over one among four short notes, and a save by its size."""

import base64
import random
import time
import uuid
from functools import partial

from benchmarks import harness

# isort: split
from memories.core.drafts import Draft
from memories.index.rebuild import embed_memory
from memories.models import Memory
from memories.save import save_memory
from orgs.models import Workspace

SIZES = (250_000, 1_000_000)


def new_workspace() -> Workspace:
    return harness.workspace_named(f"long-{uuid.uuid4().hex[:8]}")


def prose(texts: list[str], size: int, seed: int) -> str:
    return " ".join(random.Random(seed).choices(texts, k=size // 50)).encode()[:size].decode(errors="ignore")


def save(workspace: Workspace, text: str) -> Memory:
    return save_memory(harness.admin(), workspace, Draft(text=text)).memory


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--embed", action="store_true", help="give the long notes their vectors before searching")
    options = parser.parse_args()
    notes = harness.read_notes(options.notes, options.first)
    texts = [note["text"] for note in notes]

    kinds = {
        "prose": partial(prose, texts, seed=0),
        "one letter": lambda size: "x" * size,
        "base64": lambda size: base64.b64encode(random.Random(0).randbytes(size)).decode()[:size],
        "Chinese": lambda size: "".join(map(chr, random.Random(0).choices(range(0x4E00, 0x5600), k=size // 3))),
    }
    save(new_workspace(), "The model is loaded.")
    for kind, write in kinds.items():
        for size in SIZES:
            workspace, text = new_workspace(), write(size)
            wall, cpu = time.perf_counter(), time.process_time()
            save(workspace, text)
            taken = f"{time.perf_counter() - wall:.1f} s, of which {time.process_time() - cpu:.1f} s in this process"
            print(f"saving {size // 1000} KB of {kind}: {taken}", flush=True)

    ways = {}
    for size in (200, 200_000, 1_000_000):
        workspace = new_workspace()
        for seed in range(4):
            memory = save(workspace, prose(texts, size, seed))
            if options.embed:
                embed_memory(memory.id)
        ways[f"{size:,} bytes"] = harness.searcher(workspace)
    (_, short), *long = harness.interleaved(ways, harness.sample_queries(notes, 60)).items()
    for name, timing in long:
        harness.report(f"a search of four notes of {name}, over four short ones", timing.p50 / short.p50, at_most=3)


if __name__ == "__main__":
    main()
