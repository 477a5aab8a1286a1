"""However often upkeep is started or killed, it ends as one clean run does."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from io import StringIO
from itertools import count
from unittest.mock import patch

import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.utils import timezone

from memories.models import Memory, Usage
from orgs.jobs import wake_waiting_organizations
from orgs.models import AuditEntry
from ranking.models.upkeep import UpkeepAct, UpkeepRun
from ranking.upkeep import progress
from ranking.upkeep.jobs import keep_up
from tests.support.notes import Notes
from tests.support.services import wait_until

BATCH = 6
KILLED_IN_THE_THIRD_PIECE = f"""
import itertools, os, sys, django
django.setup()
from django.core.management import call_command
from ranking.models.upkeep import UpkeepRun
from ranking.upkeep import progress
progress.BATCH = {BATCH}
save, saves = UpkeepRun.save, itertools.count()
UpkeepRun.save = lambda run, **how: os.kill(os.getpid(), 9) if next(saves) == 3 else save(run, **how)
call_command("upkeep", sys.argv[1])
"""


class Crash(Exception):
    pass


@pytest.fixture
def busy(cast, repeat, set_model, archiving, monkeypatch):
    """Makes a workspace in which every step has work to do, in several batches."""
    monkeypatch.setattr(progress, "BATCH", BATCH)
    set_model("forgetting")

    def make():
        notes = Notes(cast.member, cast.new_workspace())
        repeat(notes, 11)
        repeat(notes, 2, first=100, wording="Retry failed uploads {} times.", type="drift", tags=[])
        repeat(notes, BATCH + 1, first=400, wording="Shelf {} holds the tapes.", tags=[])
        return notes.workspace

    return make


def state(workspace):
    memories = Memory.objects.filter(workspace=workspace).order_by("text")
    report = ("day", "step", "memories", "boosted", "merges", "digests", "archived")
    strengths = Usage.objects.filter(memory__workspace=workspace).values_list("memory__text", "strength")
    return {
        "memories": list(memories.values_list("text", "status")),
        "strengths": {text: round(strength, 9) for text, strength in strengths},
        "acts": sorted(UpkeepAct.objects.filter(run__workspace=workspace).values_list("kind", "memory__text")),
        "runs": list(UpkeepRun.objects.filter(workspace=workspace).order_by("day").values_list(*report)),
        "audit": list(AuditEntry.objects.filter(workspace=workspace).order_by("id").values_list("action")),
    }


@contextmanager
def tried():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def crashes(workspace, piece):
    """Whether the run had such a piece, which then did its work and failed before it could commit."""
    save, saves = UpkeepRun.save, count()

    def failing(run, **how):
        if next(saves) == piece:
            raise Crash
        save(run, **how)

    try:
        with patch.object(UpkeepRun, "save", failing):
            keep_up(workspace)
    except Crash:
        return True
    return False


def test_second_run_or_a_crash_in_any_piece_ends_as_one_clean_run(busy):
    workspace = busy()
    with tried():
        run = keep_up(workspace)
        clean = state(workspace)
    assert (run.scale, run.merges, run.digests, run.archived) == (0.85, 1, 1, BATCH + 1)
    for piece in count():
        with tried():
            crashed = crashes(workspace, piece)
            keep_up(workspace)
            assert state(workspace) == clean
        if not crashed:
            break
    assert piece == 12


def test_run_left_unfinished_yesterday_is_finished_first(busy):
    workspace, states = busy(), []
    for piece in (3, None):
        with tried():
            crashes(workspace, piece)
            with time_machine.travel(timezone.now() + timedelta(days=1)):
                keep_up(workspace)
            states.append(state(workspace))
    assert states[0] == states[1]


def test_killed_process_is_finished_by_the_worker_and_simultaneous_runs_apply_once(processes, busy):
    clean, killed, raced = busy(), busy(), busy()
    doomed = processes.python("-c", KILLED_IN_THE_THIRD_PIECE, killed.path)
    keep_up(clean)

    def race(_):
        try:
            keep_up(raced)
        finally:
            connection.close()

    with ThreadPoolExecutor() as threads:
        list(threads.map(race, range(3)))
    assert state(raced) == state(clean)

    assert doomed.popen.wait(120) == -signal.SIGKILL
    assert len(state(killed)["strengths"]) == BATCH
    processes.worker()
    wake_waiting_organizations.delay()
    wait_until(UpkeepRun.objects.filter(workspace=killed, step="done").exists)
    # The worker has batches of the usual size, so it writes fewer audit entries.
    assert state(killed) | {"audit": None} == state(clean) | {"audit": None}


def test_command_reports_on_each_workspace_and_passes_over_archived_ones(cast, notes):
    notes.save("Backups run at two.")
    Notes(cast.member, closed := cast.new_workspace()).save("Tapes go to the vault.")
    closed.archived_at = timezone.now()
    closed.save()
    printed = StringIO()
    for _ in range(2):
        call_command("upkeep", stdout=printed)
    assert printed.getvalue().splitlines() == [
        "acme/platform: Found nothing to do.",
        "acme/platform: Found nothing to do. (It had already run today.)",
    ]
    with pytest.raises(CommandError, match="is archived"):
        call_command("upkeep", closed.path)
