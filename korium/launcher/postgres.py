"""A home's own PostgreSQL, reachable only through a private Unix socket."""

import os
import pwd
import shutil
import signal
import stat
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from korium.launcher import LaunchError
from korium.launcher.downloads import server_program
from korium.launcher.home import is_root
from korium.launcher.programs import Program, as_user

NAME = "korium"
# Neither distributions nor systemd assign these, and they fit the 65,536 ids of a rootless container.
RESERVED_UIDS = range(65521, 65530)
# Defaults, written to the data folder once; the operator's ALTER SYSTEM overrides them.
TUNING = """
shared_buffers = {shared_megabytes}MB
maintenance_work_mem = {shared_megabytes}MB  # an HNSW graph that does not fit is built many times slower
work_mem = 16MB
max_wal_size = 2GB
random_page_cost = 1.1
jit = off  # compiling takes longer than any query of Korium's
timezone = 'UTC'
log_error_verbosity = terse  # an error's detail and its statement can quote a memory
log_min_error_statement = panic
log_checkpoints = off
"""


def server_user() -> int | None:
    """Returns the user id for PostgreSQL when Korium runs as root, which PostgreSQL refuses. Otherwise None.

    It belongs to no account. Any process of a shared account, such as `nobody`, could open the socket and the files.
    """
    if not is_root():
        return None
    accounts = {account.pw_uid for account in pwd.getpwall()}
    return next(uid for uid in RESERVED_UIDS if uid not in accounts)


@dataclass(frozen=True)
class Postgres:
    data: Path
    sockets: Path

    @property
    def socket_folder(self) -> Path:
        return self.sockets / self.data.name

    @property
    def url(self) -> str:
        return f"postgresql://{NAME}@{quote(str(self.socket_folder), safe='')}/{NAME}"

    def create(self, durable: bool = True) -> None:
        """Makes the data folder, unless it exists."""
        if self.data.exists():
            return
        # Built aside and renamed, so that a start cut short leaves no partial database.
        draft = self.data.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        # initdb and single-user mode need an account with a name. `program` takes the folder away from it.
        builder = pwd.getpwnam("nobody").pw_uid if is_root() else None
        _make_private_folder(draft, builder)
        locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        speed = [] if durable else ["--no-sync"]
        _run("initdb", [f"--pgdata={draft}", f"--username={NAME}", "--auth=trust", *locale, *speed], builder)
        memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 1024**2
        with (draft / "postgresql.conf").open("a") as configuration:
            configuration.write(TUNING.format(shared_megabytes=min(max(memory // 8, 128), 1024)))
        single_user = ["--single", "-D", str(draft), *([] if durable else ["-F"]), "-c", "exit_on_error=on"]
        _run("postgres", [*single_user, "postgres"], builder, given=f"CREATE DATABASE {NAME} STRATEGY file_copy")
        draft.rename(self.data)

    def program(self, settings: Mapping[str, str] | None = None) -> Program:
        self.make_folder(self.socket_folder)
        self.make_folder(self.data)
        private = {"listen_addresses": "", "unix_socket_directories": str(self.socket_folder), "port": "5432"}
        options = [f"--{name}={value}" for name, value in {**private, **(settings or {})}.items()]
        return Program(
            self.data.name,
            [server_program("postgres"), "-D", self.data, *options],
            is_ready=self.is_ready,
            stop_signal=signal.SIGINT,  # SIGTERM would wait for every client to leave.
            stop_seconds=30,
            uid=server_user(),
        )

    def is_ready(self) -> bool:
        probe = [str(server_program("pg_isready")), "--quiet", f"--dbname={self.url}", "--port=5432"]
        return subprocess.run(probe, check=False).returncode == 0

    def make_folder(self, folder: Path) -> None:
        """Makes a folder that only the server's user can open, or hands an existing one over to that user."""
        _make_private_folder(folder, server_user())

    def run(self, tool: str, *arguments: str) -> None:
        """Runs one of PostgreSQL's tools as the server's user."""
        _run(tool, arguments, server_user())


def _make_private_folder(folder: Path, uid: int | None) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    if uid is None:
        return
    if folder.stat().st_uid != uid:
        # The folder itself goes last, so that an interrupted handover is repeated.
        for _, folders, files, parent in os.fwalk(folder.resolve()):
            for name in folders + files:
                os.chown(name, uid, uid, dir_fd=parent, follow_symlinks=False)
        os.chown(folder, uid, uid)
    folder.parent.chmod(folder.parent.stat().st_mode | stat.S_IXGRP | stat.S_IXOTH)
    _require_reachable(folder.parent, "KORIUM_HOME", uid)
    _require_reachable(server_program("postgres").parent, "KORIUM_CACHE", uid)


def _run(tool: str, arguments: Sequence[str], uid: int | None, given: str = "") -> None:
    command = [str(server_program(tool)), *arguments]
    done = subprocess.run(command, input=given, capture_output=True, text=True, check=False, **as_user(uid))
    if done.returncode:
        raise LaunchError(f"{tool} failed: {' '.join(done.stderr.split())}")


def _require_reachable(folder: Path, variable: str, uid: int) -> None:
    if subprocess.run(["/bin/sh", "-c", 'cd "$0" 2>/dev/null', folder], check=False, **as_user(uid)).returncode:
        raise LaunchError(
            f"PostgreSQL cannot run as root, and an unprivileged user cannot reach {folder}; "
            f"set {variable} to a folder under one that is open to all (such as /var/lib), or run as another user."
        )
