"""How long a saved Fade strength takes to be in force in all of several search processes."""

import multiprocessing
import time
from argparse import ArgumentParser
from multiprocessing.queues import Queue

from benchmarks import harness

# isort: split
import numpy as np

from ranking.fade.broadcast import setting_in_force
from ranking.fade.changes import FadeChange, change_fade

ASK_EVERY_SECONDS = 0.005


def watch(organization_id: int, sightings: "Queue[tuple[int, float]]") -> None:
    """Ask for the setting as each search does, and report when its version changes."""
    version = None
    while True:
        if (current := setting_in_force(organization_id).version) != version:
            version = current
            sightings.put((version, time.time()))
        time.sleep(ASK_EVERY_SECONDS)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--processes", type=int, default=8)
    parser.add_argument("--changes", type=int, default=300)
    options = parser.parse_args()

    actor, top = harness.admin(), harness.workspace_named(harness.ORGANIZATION)
    context = multiprocessing.get_context("spawn")
    sightings = context.Queue()
    for _ in range(options.processes):
        context.Process(target=watch, args=(top.organization_id, sightings), daemon=True).start()
    for _ in range(options.processes):
        sightings.get(timeout=120)
    time.sleep(2)  # Each subscribes in the background.

    milliseconds = []
    for _ in range(options.changes):
        strength = 0.3 if setting_in_force(top.organization_id).strength == 0.2 else 0.2
        started = time.time()
        version = change_fade(actor, top, FadeChange(strength=strength)).version
        versions, times = zip(*(sightings.get(timeout=60) for _ in range(options.processes)), strict=True)
        assert set(versions) == {version}
        milliseconds.append((max(times) - started) * 1000)
        time.sleep(0.05)
    change_fade(actor, top, FadeChange(strength=0.2))

    p50, p99 = np.percentile(milliseconds, [50, 99])
    print(
        f"From the start of a save to the last of {options.processes} processes, over {options.changes} changes: "
        f"p50 {p50:.0f} ms, p99 {p99:.0f} ms, longest {max(milliseconds):.0f} ms"
    )
    harness.report("p99 in seconds", p99 / 1000, at_most=1)


if __name__ == "__main__":
    main()
