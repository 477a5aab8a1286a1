import os
import pwd
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest
from django.db import connection, transaction

from korium.launcher.downloads import server_program
from korium.launcher.home import Home, is_root
from korium.launcher.postgres import Postgres
from korium.launcher.programs import Program, as_user
from korium.launcher.supervisor import Supervisor
from korium.management.commands import prepare
from tests.support.services import wait_until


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


def test_supervisor_restarts_a_program_after_tmp_is_cleaned(tmp_path):
    home, program = Home(tmp_path / "a home, 100% new"), Program("sleeper", ["sleep", "600"])
    with home.claimed(), home.sockets() as sockets:
        supervisor = Supervisor(home, sockets, [program])
        with supervisor.running(os.environ):
            supervisor.start([program])
            first = wait_until(lambda: supervisor._control().getProcessInfo("sleeper")["pid"])
            for path in sockets.iterdir():
                if not path.is_socket():
                    path.unlink()
            os.kill(first, signal.SIGKILL)
            wait_until(lambda: supervisor._control().getProcessInfo("sleeper")["pid"] not in (0, first), 20)
    assert program.log(home.logs).exists()


def test_prepare_names_the_missing_right_to_create_pgvector(db):
    with connection.cursor() as cursor, transaction.atomic():
        cursor.execute("DROP EXTENSION vector CASCADE; SET LOCAL ROLE pg_monitor")
        with pytest.raises(SystemExit, match=r"permission denied.*have a superuser run CREATE EXTENSION vector"):
            prepare._create_vector_extension()
        transaction.set_rollback(True)
