"""The folders of an installation's state and downloads. It imports only the standard library, for bin/'s sake."""

import fcntl
import json
import os
import re
import secrets
import shutil
import tempfile
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from korium.launcher import LaunchError
from korium.launcher.programs import accepts_connections

_SHARED_WITH_COMMANDS = re.compile(r"KORIUM_(?!DATABASE_POOL)|DATABASE_|REDIS_URL")


def is_root() -> bool:
    return os.geteuid() == 0


def _folder(variable: str, for_root: str, for_others: str) -> Path:
    # Root's own folder is closed to the unprivileged user that PostgreSQL then runs as.
    return Path(os.environ.get(variable) or (for_root if is_root() else for_others)).expanduser().resolve()


def cache_folder() -> Path:
    return _folder("KORIUM_CACHE", "/var/cache/korium", "~/.cache/korium")


@contextmanager
def building(folder: Path) -> Iterator[bool]:
    """Yields whether a cached folder must be built. One process builds at a time; an interrupted build restarts."""
    complete = folder / ".complete"
    if complete.exists():
        yield False
        return
    umask = os.umask(0o022)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with Path(f"{folder}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            needed = not complete.exists()
            if needed:
                shutil.rmtree(folder, ignore_errors=True)
            yield needed
            complete.touch()
    finally:
        os.umask(umask)


def write_privately(path: Path, text: str) -> None:
    """Replaces a file in one step, readable only by its owner."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        draft.write(text)
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(path)


@contextmanager
def lasting_temporary_folder(prefix: str, parent: str | None = None) -> Iterator[Path]:
    """Yields a temporary folder that is locked, since systemd-tmpfiles would otherwise clean it while it is in use."""
    with tempfile.TemporaryDirectory(prefix=prefix, dir=parent) as folder:
        held = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(held, fcntl.LOCK_SH)
            yield Path(folder)
        finally:
            os.close(held)


def _locked(file: IO[str], kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def current(cls) -> "Home":
        return cls(_folder("KORIUM_HOME", "/var/lib/korium", "~/.local/share/korium"))

    @property
    def database(self) -> Path:
        return self.path / "postgres"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def secret_key(self) -> Path:
        return self.path / "secret-key"

    @property
    def _running_settings(self) -> Path:
        return self.path / "running.json"

    @property
    def _sockets_link(self) -> Path:
        return self.path / "sockets"

    @property
    def _sockets_prefix(self) -> str:
        return f"korium-{zlib.crc32(bytes(self.path)):08x}-"

    def environment(self) -> dict[str, str]:
        """Returns the home's secret key and running settings, overridden by the process's environment."""
        known = {}
        if self.secret_key.exists():
            known["KORIUM_SECRET_KEY"] = self.secret_key.read_text().strip()
        if self._running_settings.exists():
            known |= json.loads(self._running_settings.read_text())
        return known | {name: value for name, value in os.environ.items() if value}

    def announce(self, environment: Mapping[str, str]) -> None:
        """Shares the server's settings with commands, so that an import uses the model that search does."""
        shared = {name: value for name, value in environment.items() if _SHARED_WITH_COMMANDS.match(name)}
        write_privately(self._running_settings, json.dumps(shared, indent=2))

    def is_claimed(self) -> bool:
        if not (self.path / "lock").exists():
            return False
        with (self.path / "lock").open() as lock:
            return not _locked(lock, fcntl.LOCK_SH)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Creates the home if it is new, and keeps other launchers out of it."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self.path / "lock").open("w") as lock:
            if not _locked(lock, fcntl.LOCK_EX):
                raise LaunchError(
                    f"Korium is already running in {self.path}; stop it, or set KORIUM_HOME to another folder."
                )
            self._running_settings.unlink(missing_ok=True)
            self.logs.mkdir(mode=0o700, exist_ok=True)
            if not self.secret_key.exists():
                write_privately(self.secret_key, secrets.token_urlsafe(50))
            try:
                yield
            finally:
                self._running_settings.unlink(missing_ok=True)

    @contextmanager
    def sockets(self) -> Iterator[Path]:
        """Yields a new folder for Unix sockets, outside the home since a socket's path is limited to 100 bytes."""
        if self._sockets_link.is_symlink():
            self._clear_killed_run()
        with lasting_temporary_folder(self._sockets_prefix, "/tmp") as folder:
            self._sockets_link.symlink_to(folder)
            try:
                yield folder
            finally:
                self._sockets_link.unlink(missing_ok=True)

    def _clear_killed_run(self) -> None:
        """Waits for a killed run's programs to stop, then removes its sockets."""
        folder = self._sockets_link.readlink()
        # The link in a copy of a home leads to the original's sockets.
        if folder.name.startswith(self._sockets_prefix):
            deadline = time.monotonic() + 60
            while time.monotonic() < deadline and any(map(accepts_connections, folder.rglob("*"))):
                time.sleep(0.2)
            shutil.rmtree(folder, ignore_errors=True)
        self._sockets_link.unlink()
