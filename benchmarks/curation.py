"""What the comparison adds to a save, and how much it puts in the review queue."""

import json
import random
import uuid
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks import harness

# isort: split
from django.db import transaction

from memories.core.changes import changing
from memories.core.drafts import Draft
from memories.core.unsaved import Unsaved
from memories.index.embedding import embedder_for
from memories.index.entries import embed_if_short
from memories.review.neighbours import raise_findings
from memories.review.queue import open_items
from memories.save import save_memory
from orgs.inputs import parse
from orgs.models import Workspace

SAVES = 300
NEWEST = 2000
SAMPLE = 100


def cost_of_comparing(workspace: Workspace, notes: Sequence[dict[str, Any]]) -> None:
    """Times the worst case: each note is saved with a word added, so it has a close neighbour and raises an item."""
    admin, search = harness.admin(), harness.searcher(workspace)
    texts = [f"{note['text']} Again" for note in random.Random(3).sample(notes, min(SAVES, len(notes)))]
    model = embedder_for(workspace.organization_id)
    vectors = {text: embed_if_short(model, Unsaved.of(admin, workspace, Draft(text=text)).passages()) for text in texts}

    def store(text: str, *, compared: bool) -> None:
        with transaction.atomic():
            with changing(admin, workspace, "memory.saved", vectors[text]) as change:
                memory = change.create(Unsaved.of(admin, workspace, Draft(text=text)))
                if compared:
                    raise_findings(change, memory, vectors[text])
            transaction.set_rollback(True)

    ways = {
        "storing": lambda text: store(text, compared=False),
        "storing and comparing": lambda text: store(text, compared=True),
        "search": lambda text: search(" ".join(text.split()[:7])),
    }
    times = harness.interleaved(ways, texts)
    for name, timing in times.items():
        print(f"{name}: {timing}")
    added = times["storing and comparing"].p50 - times["storing"].p50
    harness.report("what comparing adds to a save, over one search (p50)", added / times["search"].p50, at_most=1)


def nominations(notes: Sequence[dict[str, Any]], sample_path: Path) -> None:
    admin, workspace = harness.admin(), harness.workspace_named(f"nominations-{uuid.uuid4().hex[:8]}")
    newest = sorted(notes, key=lambda note: note["saved_at"])[-NEWEST:]
    stored = sum(save_memory(admin, workspace, parse(Draft, note)).created for note in newest)
    items = list(open_items(workspace).select_related("memory", "other").order_by("created_at"))
    print(f"{len(newest)} saves stored {stored} notes and raised {len(items)} items", end=" ")
    print(f"({100 * len(items) / len(newest):.1f} per 100 saves) in {len({item.group for item in items})} groups")
    for (kind, reason), count in Counter((item.kind, item.reason) for item in items).most_common():
        print(f"  {kind}, {reason}: {count}")
    pairs = [
        {"reason": item.reason, "cosine": item.cosine, "old": item.other and item.other.text, "new": item.memory.text}
        for item in random.Random(5).sample(items, min(SAMPLE, len(items)))
    ]
    sample_path.write_text("".join(json.dumps(pair) + "\n" for pair in pairs))


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--nominations", type=Path, metavar="FILE", help="count items instead, and write a sample here")
    given = parser.parse_args()
    notes = harness.read_notes(given.notes, given.first)
    if given.nominations:
        nominations(notes, given.nominations)
    else:
        cost_of_comparing(harness.loaded(notes), notes)


if __name__ == "__main__":
    main()
