"""Time and peak memory of one night's upkeep under `forgetting`, on all the notes and on a tenth of them.

It leaves the notes as it found them, unless it is asked to archive.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks import harness
from benchmarks.portability import command
from memories.models import Memory, Usage
from orgs.models import Workspace
from ranking.fade.changes import change_setting
from ranking.fade.setting import stored_setting
from ranking.models.upkeep import UpkeepRun
from ranking.upkeep.archiving import set_archiving
from ranking.upkeep.proposals import SOURCE

MOST_TIME_GROWTH = 12
MOST_MEMORY_GROWTH = 1.3


@contextmanager
def under_forgetting(top: Workspace, archiving: bool) -> Iterator[None]:
    model = stored_setting(top.organization_id).model
    change_setting(harness.admin(), top, None, model="forgetting")
    set_archiving(harness.admin(), top, archiving)
    try:
        yield
    finally:
        set_archiving(harness.admin(), top, False)
        change_setting(harness.admin(), top, None, model=model)


def clear(workspace: Workspace) -> None:
    UpkeepRun.objects.filter(workspace=workspace).delete()
    Memory.objects.filter(workspace=workspace, source=SOURCE, status="pending").delete()
    Usage.objects.filter(memory__workspace=workspace).delete()


def night(workspace: Workspace) -> tuple[float, float]:
    """Seconds and megabytes. A second run has nothing to do, so its time is that of starting, and is taken off."""
    clear(workspace)
    working, idle = command("upkeep", workspace.path), command("upkeep", workspace.path)
    seconds = working.seconds - idle.seconds
    memories = UpkeepRun.objects.get(workspace=workspace).memories
    print(f"{memories:,} notes: {seconds:.1f} s, {working.peak_megabytes:.0f} MB ({idle.peak_megabytes:.0f} MB idle)")
    clear(workspace)
    return seconds, working.peak_megabytes


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--archive", action="store_true", help="with archiving on; spoils the notes for other runs")
    options = parser.parse_args()
    workspaces = harness.tenth_and_all(harness.read_notes(options.notes, options.first))
    with under_forgetting(workspaces[0].organization.top_workspace, options.archive):
        (tenth_seconds, tenth_megabytes), (seconds, megabytes) = map(night, workspaces)
    harness.report("Time, all over a tenth", seconds / tenth_seconds, at_most=MOST_TIME_GROWTH)
    harness.report("Peak memory, all over a tenth", megabytes / tenth_megabytes, at_most=MOST_MEMORY_GROWTH)


if __name__ == "__main__":
    main()
