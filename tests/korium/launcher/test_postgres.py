import pwd
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from korium.launcher.downloads import server_program
from korium.launcher.home import Home, is_root
from korium.launcher.postgres import Postgres
from korium.launcher.programs import as_user


@pytest.mark.skipif(not is_root(), reason="only under root does PostgreSQL run as another user")
def test_database_that_belonged_to_nobody_opens_and_is_closed_to_nobody():
    nobody = pwd.getpwnam("nobody").pw_uid

    def succeeds(*command, uid):
        return subprocess.run(command, capture_output=True, check=False, **as_user(uid)).returncode == 0

    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        home = Home(Path(folder))
        with home.claimed(), home.sockets() as sockets:
            postgres = Postgres(home.database, sockets)
            postgres.create(durable=False)
            # As release 0.1.0 left it.
            assert {path.stat().st_uid for path in [home.database, *home.database.rglob("*")]} == {nobody}
            with postgres.program({"fsync": "off"}).running(home.logs):
                with psycopg.connect(postgres.url) as database:
                    database.execute("CREATE TABLE works ()")
                query = (server_program("psql"), postgres.url, "--no-password", "--command=TABLE works")
                for command in (query, ("cat", home.database / "pg_hba.conf")):
                    assert [succeeds(*command, uid=uid) for uid in (None, nobody)] == [True, False]
