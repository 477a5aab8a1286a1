"""Child programs that stop when the process that started them ends."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from korium.launcher import LaunchError

# The program's standard input is a pipe from its parent, which closes even on kill -9. A watcher beside the program
# then signals their process group, so no orphan keeps the port or the data folder from the next start.
_LIFELINE = 'exec 3<&0; ( (read -r _ <&3; kill -s {signal} 0) >/dev/null 2>&1 & ); exec "$@" 3<&- </dev/null'
# supervisord can switch only to a user who is in the password database.
_SWITCH_USER = (
    "import os, sys;uid = int(sys.argv[1]);os.chdir('/');os.setgroups([]);os.setgid(uid);os.setuid(uid);"
    "os.execv(sys.argv[2], sys.argv[2:])"
)
# Korium runs many processes and small matrices; a thread pool in each would only compete for the cores.
SINGLE_THREADED = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
    "MALLOC_ARENA_MAX": "2",  # Or glibc keeps each thread's freed memory for that thread.
}


def as_user(uid: int | None) -> dict[str, Any]:
    """Returns the `subprocess` arguments that run a command under this user id, with the same group id."""
    return {"user": uid, "group": uid, "extra_groups": [], "cwd": "/"} if uid else {}


def accepts_connections(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        return probe.connect_ex(str(path)) == 0


def last_line(log: Path) -> str:
    lines = log.read_text(errors="replace").strip().splitlines() if log.exists() else []
    return lines[-1].strip() if lines else "no output"


@dataclass(frozen=True)
class Program:
    name: str
    command: Sequence[str | Path]
    is_ready: Callable[[], bool] = lambda: True
    stop_signal: signal.Signals = signal.SIGTERM
    stop_seconds: int = 10
    uid: int | None = None

    @property
    def tethered_command(self) -> list[str]:
        script = _LIFELINE.format(signal=self.stop_signal.name.removeprefix("SIG"))
        switch = [sys.executable, "-I", "-S", "-c", _SWITCH_USER, str(self.uid)] if self.uid else []
        return ["/bin/sh", "-c", script, self.name, *switch, *map(str, self.command)]

    def log(self, logs: Path) -> Path:
        return logs / f"{self.name}.log"

    def wait_until_ready(self, logs: Path, is_alive: Callable[[], bool], seconds: float = 300) -> None:
        deadline = time.monotonic() + seconds
        while not self.is_ready():
            if not is_alive() or time.monotonic() > deadline:
                raise LaunchError(f"{self.name} did not start ({last_line(self.log(logs))}); see {self.log(logs)}.")
            time.sleep(0.1)

    @contextmanager
    def running(self, logs: Path, environment: Mapping[str, str] | None = None) -> Iterator[subprocess.Popen[bytes]]:
        """Starts the program, waits until it is ready, and stops it on leaving."""
        with (
            self.log(logs).open("ab") as log,
            subprocess.Popen(
                self.tethered_command,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=environment,
                start_new_session=True,
            ) as process,
        ):
            try:
                self.wait_until_ready(logs, lambda: process.poll() is None)
                yield process
            finally:
                process.send_signal(self.stop_signal)
                try:
                    process.wait(self.stop_seconds)
                except subprocess.TimeoutExpired:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
