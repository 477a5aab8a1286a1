"""Backs up and restores a whole installation, as one zip file with a database dump and the secret key."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, cast

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from korium.launcher import LaunchError
from korium.launcher.downloads import server_program
from korium.launcher.home import Home, write_privately
from korium.launcher.postgres import Postgres

FORMAT = 1
MANIFEST, DUMP = "korium.json", "database.dump"
PORTABLE = ("--no-owner", "--no-privileges", "--no-comments")


def backup(file: Path) -> None:
    home = Home.current()
    if file.exists():
        raise LaunchError(f"{file} already exists; choose a new name.")
    if not file.parent.is_dir():
        raise LaunchError(f"There is no folder {file.parent} to write the backup in.")
    if not os.environ.get("DATABASE_URL") and not home.database.exists() and not home.is_claimed():
        raise LaunchError(f"There is no installation in {home.path}; set KORIUM_HOME or DATABASE_URL.")
    # Written under another name first, so that a file with this name is always a whole backup.
    with (
        _database(home) as url,
        tempfile.TemporaryDirectory(dir=file.parent, prefix=f".{file.name}-") as aside,
        tempfile.NamedTemporaryFile(dir=aside, delete=False) as draft,
    ):
        manifest = {
            "format": FORMAT,
            "created_at": datetime.now(UTC).isoformat(),
            "secret_key": home.environment().get("KORIUM_SECRET_KEY"),
        }
        with zipfile.ZipFile(draft, "w") as archive:
            archive.writestr(MANIFEST, json.dumps(manifest))
            with (
                _tool("pg_dump", url, "--format=custom", stdout=subprocess.PIPE) as pg_dump,
                archive.open(DUMP, "w", force_zip64=True) as dump,
            ):
                shutil.copyfileobj(cast(IO[bytes], pg_dump.stdout), dump)
        draft.flush()
        os.fsync(draft.fileno())
        Path(draft.name).rename(file)
    print(f"Wrote {file}. It holds every memory and the secret key, unencrypted: keep it private.")


def restore(file: Path) -> None:
    home = Home.current()
    manifest = _checked_manifest(file)
    if home.is_claimed():
        raise LaunchError(f"Korium is running in {home.path}; restore into a new KORIUM_HOME.")
    with _database(home) as url, psycopg.connect(url, autocommit=True) as database:
        if database.execute("SELECT 1 FROM pg_tables WHERE schemaname = 'public'").fetchone():
            raise LaunchError("This database is not empty; restore into a new KORIUM_HOME or an empty database.")
        print("Restoring the database and building its indexes...", file=sys.stderr)
        with (
            zipfile.ZipFile(file) as archive,
            archive.open(DUMP) as dump,
            _tool("pg_restore", url, "--single-transaction", stdin=subprocess.PIPE) as pg_restore,
            suppress(BrokenPipeError),  # pg_restore has stopped, and says why.
        ):
            shutil.copyfileobj(dump, cast(IO[bytes], pg_restore.stdin))
        database.execute("ANALYZE")
        if manifest["secret_key"]:
            home.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_privately(home.secret_key, manifest["secret_key"])
    print(f"Restored the backup of {manifest['created_at'][:16]} UTC. Start it with `korium up`.")


def _checked_manifest(file: Path) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(file) as archive:
            manifest: dict[str, Any] = json.loads(archive.read(MANIFEST))
            if manifest["format"] != FORMAT:
                raise LaunchError(f"{file} has backup format {manifest['format']}; upgrade Korium to restore it.")
            archive.getinfo(DUMP)
            if damaged := archive.testzip():
                raise LaunchError(f"{file} is damaged: {damaged} fails its checksum. Nothing was restored.")
    except OSError as error:
        raise LaunchError(f"Cannot read {file}: {error.strerror}.") from None
    except (zipfile.BadZipFile, KeyError, ValueError):
        raise LaunchError(
            f"{file} is not a whole file from `korium backup`. For a workspace's export, use `korium import`."
        ) from None
    return manifest


@contextmanager
def _database(home: Home) -> Iterator[str]:
    """Yields the database's URL, starting the home's PostgreSQL meanwhile if it is not running."""
    try:
        if os.environ.get("DATABASE_URL") or (home.is_claimed() and "DATABASE_URL" in home.environment()):
            yield home.environment()["DATABASE_URL"]
            return
        with home.claimed(), home.sockets() as sockets:
            postgres = Postgres(home.database, sockets)
            postgres.create()
            with postgres.program().running(home.logs):
                yield postgres.url
    except psycopg.Error as error:
        raise LaunchError(f"The database failed: {' '.join(str(error).split())}") from error


@contextmanager
def _tool(name: str, url: str, *arguments: str, **pipes: Any) -> Iterator[subprocess.Popen[bytes]]:
    parameters: dict[str, Any] = conninfo_to_dict(url)
    # Anyone on the machine can read a command line.
    password = {"PGPASSWORD": parameters.pop("password")} if "password" in parameters else {}
    command = [str(server_program(name)), f"--dbname={make_conninfo(**parameters)}", "--no-password", *PORTABLE]
    with tempfile.TemporaryFile("w+") as errors:
        environment = os.environ | password
        with subprocess.Popen([*command, *arguments], env=environment, stderr=errors, bufsize=0, **pipes) as process:
            yield process
        if process.returncode:
            errors.seek(0)
            raise LaunchError(f"{errors.readline().strip()} (nothing was written).")
