"""A sync of many files with ten of them changed, beside the first sync of the same folder."""

import random
import resource
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks import harness

CHANGED = 10
MOST_SHARE = 0.1
NOTES_IN_A_SECTION = 3


def write_documents(folder: Path, notes: Sequence[dict[str, Any]], count: int, sections: int) -> list[Path]:
    """Writes Markdown files with front matter, sections of random notes, and a link to another file."""
    chance, paths = random.Random(1), []
    for number in range(count):
        parts = [f"---\ndate: 2024-03-{number % 28 + 1:02}\ntags: [team-{number % 20}]\n---\n# Page {number}"]
        for section in range(sections):
            parts += [f"## Part {section + 1}", *(note["text"] for note in chance.sample(notes, NOTES_IN_A_SECTION))]
        parts.append(f"See [[page-{chance.randrange(count)}]].\n")
        paths.append(folder / f"area-{number % 100}" / f"page-{number}.md")
        paths[-1].parent.mkdir(exist_ok=True)
        paths[-1].write_text("\n\n".join(parts))
    return paths


def timed_sync(workspace: str, folder: Path, expected: str) -> tuple[float, float]:
    """Runs the command in a process of its own. Returns its wall time and CPU time, start-up included."""
    command = [sys.executable, "-m", "korium", "import", workspace, str(folder), "--sync", "docs"]
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode or expected not in done.stdout:
        raise SystemExit(f"Expected {expected}, but got: {done.stdout}{done.stderr[-2000:]}")
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{done.stdout.strip()} {seconds:.1f} s, with {cpu:.1f} s of the command's CPU time.", flush=True)
    return seconds, cpu


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--sections", type=int, default=4, help="in each file")
    options = parser.parse_args()
    notes = harness.read_notes(options.notes, options.first)
    workspace = harness.workspace_named(f"sync-{secrets.token_hex(4)}").path
    with tempfile.TemporaryDirectory() as name:
        paths = write_documents(Path(name), notes, options.files, options.sections)
        print(f"{len(paths):,} files of {sum(path.stat().st_size for path in paths) // len(paths):,} bytes on average.")
        first = timed_sync(workspace, Path(name), f"{len(paths)} added")
        for path in random.Random(2).sample(paths, CHANGED):
            path.write_text(path.read_text() + "\nThis paragraph is new.\n")
        # As a fresh checkout does, give every file a new time.
        for path in paths:
            path.touch()
        second = timed_sync(workspace, Path(name), f"0 added, {CHANGED} changed, 0 moved, 0 removed")
    harness.report("the second sync over the first", second[0] / first[0], at_most=MOST_SHARE)
    harness.report("the same in the command's CPU time", second[1] / first[1], at_most=MOST_SHARE)


if __name__ == "__main__":
    main()
