"""Import speed beside embedding alone, and the peak memory of import and export for all the notes and a tenth."""

import json
import secrets
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from benchmarks import harness
from memories.exporting.exports import FORMATS
from memories.index.embedding import embedder

LEAST_SHARE_OF_EMBEDDING = 0.6
MOST_MEMORY_GROWTH = 1.3
EMBEDDED_ALONE = 30


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_megabytes: float


def command(*arguments: object) -> Run:
    """In a process of its own, timed from its start to its exit."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "korium", *map(str, arguments)], stdout=sys.stderr)
    while process.poll() is None:
        # Sampled, because the kernel's own peak for a child includes what its parent held.
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        raise SystemExit(f"korium {arguments[0]} failed.")
    return Run(time.perf_counter() - start, peak / 1024**2)


def embedding_rate(notes: Sequence[dict[str, Any]]) -> float:
    """Texts a second, on every core, as an import embeds them."""
    model = embedder()
    model.embed("warm")
    start = time.perf_counter()
    return len(model.embed_all(note["text"] for note in notes)) / (time.perf_counter() - start)


def round_trip(notes: Sequence[dict[str, Any]], read_back: Sequence[str]) -> dict[str, Run]:
    # Where it is still free, this takes the name under which the other benchmarks look for these notes.
    workspace = harness.workspace_named(f"notes-{len(notes)}")
    if workspace.memories.exists():
        workspace = harness.workspace_named(f"portability-{secrets.token_hex(4)}")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "notes.jsonl")
        source.write_text("".join(json.dumps(note) + "\n" for note in notes))
        runs = {"import": command("import", workspace.path, source)}
        for name in FORMATS:
            output = Path(folder, name)
            runs[f"export {name}"] = command("export", workspace.path, "--format", name, "--output", output)
            if name in read_back:
                runs[f"import {name}, all already there"] = command("import", workspace.path, output)
    return runs


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--read-back", nargs="*", choices=FORMATS, default=FORMATS, help="the exports to import again")
    options = parser.parse_args()
    notes = harness.read_notes(options.notes, options.first)
    tenth = round_trip(notes[::10], options.read_back)
    before = embedding_rate(notes[::EMBEDDED_ALONE])
    whole = round_trip(notes, options.read_back)
    after = embedding_rate(notes[5::EMBEDDED_ALONE])

    rate = len(notes) / whole["import"].seconds
    share = rate / ((before + after) / 2)
    print(f"Embedding alone, on every {EMBEDDED_ALONE}th note: {before:.0f} a second before, {after:.0f} after")
    print(f"Import of {len(notes):,} notes, indexes included: {rate:.0f} a second, {share:.0%} of that")
    print(f"\n| Command | {len(notes[::10]):,} notes | {len(notes):,} notes | Memory growth |\n|---|---|---|---|")
    growth = {name: run.peak_megabytes / tenth[name].peak_megabytes for name, run in whole.items()}
    for name in whole:
        cells = (f"{run.seconds:.1f} s, {run.peak_megabytes:.0f} MB" for run in (tenth[name], whole[name]))
        print(f"| {name} | {' | '.join(cells)} | {growth[name]:.2f} |")
    if share < LEAST_SHARE_OF_EMBEDDING or max(growth.values()) > MOST_MEMORY_GROWTH:
        raise SystemExit(
            f"Missed a target: {LEAST_SHARE_OF_EMBEDDING:.0%} of the rate, {MOST_MEMORY_GROWTH} in memory."
        )


if __name__ == "__main__":
    main()
