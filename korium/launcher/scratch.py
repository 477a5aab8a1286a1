"""Runs a command against a temporary home with real services: `python -m korium.launcher.scratch COMMAND...`."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from korium.launcher import LaunchError
from korium.launcher.home import Home
from korium.launcher.postgres import Postgres
from korium.launcher.programs import SINGLE_THREADED
from korium.launcher.redis import Redis

# The data is thrown away, so it need not survive a power cut.
DISPOSABLE = {"fsync": "off", "full_page_writes": "off", "shared_buffers": "128MB", "max_connections": "200"}


@contextmanager
def scratch_home() -> Iterator[dict[str, str]]:
    """Yields the variables that point Korium at the temporary home."""
    with tempfile.TemporaryDirectory(prefix="korium-scratch-", dir="/tmp") as folder:
        home = Home(Path(folder).resolve())
        with home.claimed(), home.sockets() as sockets:
            postgres, redis = Postgres(home.database, sockets), Redis(sockets)
            postgres.create(durable=False)
            with redis.program().running(home.logs), postgres.program(DISPOSABLE).running(home.logs):
                yield {"KORIUM_HOME": str(home.path), "DATABASE_URL": postgres.url, "REDIS_URL": redis.url}


def main(command: list[str]) -> int:
    # A developer's own replica, mail server or language model must not be reached from here.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("KORIUM_", "DATABASE_")) or name in {"KORIUM_CACHE", "KORIUM_VENV"}
    }
    with scratch_home() as variables, subprocess.Popen(command, env=SINGLE_THREADED | inherited | variables) as child:
        # The services stay until the command has cleaned up. A terminal sends it Ctrl-C directly.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        return child.wait()


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except LaunchError as error:
        sys.exit(str(error))
