import re
import shutil
import signal
import socket
import socketserver
import subprocess
import sys
import threading
from contextlib import suppress

import httpx
import psutil
import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from korium.launcher.home import Home, is_root
from orgs.models import Organization
from tests.support.installations import CHECKOUT, found, new_installation, save, workspace_client
from tests.support.services import wait_until

NOTE = "The staging cluster restarts every Tuesday."


@pytest.fixture
def no_network():
    """Variables that send every download to a proxy which hangs up, and the list of those who tried."""
    callers = []

    class HangUp(socketserver.StreamRequestHandler):
        def handle(self):
            callers.append(self.rfile.readline())

    with socketserver.TCPServer(("127.0.0.1", 0), HangUp) as proxy:
        threading.Thread(target=proxy.serve_forever).start()
        url = f"http://127.0.0.1:{proxy.server_address[1]}"
        names = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"]
        yield dict.fromkeys(names, url) | {"no_proxy": "", "NO_PROXY": ""}, callers
        proxy.shutdown()


@pytest.fixture(scope="module")
def korium():
    """Up, with one note. A test that stops it starts it again."""
    with new_installation() as installation:
        installation.first_output = installation.up(KORIUM_MAIL_FROM="from@example.com").output
        installation.token = installation.create_organization()
        with workspace_client(installation.url, installation.token) as client:
            save(client, NOTE)
        yield installation


def assert_keeps_the_note(korium):
    with workspace_client(korium.url, korium.token) as client:
        assert found(client, "staging cluster") == [NOTE]


def assert_all_end(processes):
    def ended(process):
        with suppress(psutil.NoSuchProcess):
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        return True

    wait_until(lambda: all(map(ended, processes)), 60, "every process ends")


def assert_refused(done, sentence):
    assert done.returncode == 1
    *progress, last = done.stderr.strip().splitlines()
    assert re.search(sentence, last), done.stderr
    assert all(line.endswith("...") for line in progress), done.stderr


def test_every_part_comes_up(korium):
    wait_until(lambda: korium.health()["status"] == "ok")
    assert set(korium.health()["parts"].values()) == {"up", "not configured"}


def test_the_first_start_prints_the_first_admins_link(korium):
    assert re.search(rf"{korium.url}/\S{{20,}}", korium.first_output)


def test_only_the_web_server_has_a_port_and_it_is_on_loopback(korium):
    sockets = []
    for process in korium.processes():
        with suppress(psutil.NoSuchProcess):  # A database backend may have ended since it was listed.
            sockets += process.net_connections("inet")
    assert {tuple(socket.laddr) for socket in sockets if socket.status == "LISTEN"} == {
        ("127.0.0.1", korium.address.port)
    }


def test_secrets_and_sockets_are_closed_to_other_users(korium):
    private = ["secret-key", "running.json", "postgres", "logs", "sockets/postgres", "sockets/redis.sock"]
    assert [name for name in private if (korium.home / name).stat().st_mode & 0o077] == []


def test_manage_py_finds_the_homes_database_and_settings(korium):
    code = (
        "from django.conf import settings; from orgs.models import Organization;"
        "print(Organization.objects.get().slug, settings.DEFAULT_FROM_EMAIL)"
    )
    command = [sys.executable, CHECKOUT / "manage.py", "shell", "--no-imports", "--command", code]
    assert subprocess.check_output(command, env=korium.environment, text=True).split() == ["acme", "from@example.com"]


def test_a_home_runs_once(korium):
    assert_refused(korium.run("up"), "already running")
    assert_keeps_the_note(korium)


def test_ctrl_c_stops_everything_and_a_second_start_needs_no_network(korium, no_network):
    processes, sockets = korium.processes(), (korium.home / "sockets").resolve()
    korium.stop(signal.SIGINT)
    assert korium.launcher.returncode == 0
    assert_all_end(processes)
    assert not sockets.exists()
    assert_refused(korium.run("create_token", "admin@acme.example"), "is not running .* `korium up`")

    variables, callers = no_network
    korium.up(**variables)
    assert_keeps_the_note(korium)
    assert callers == []
    assert not re.search(rf"{korium.url}/\S", korium.output), "there is an admin, so there is no link"


@pytest.mark.parametrize("killed", [slice(0, 1), slice(0, None)], ids=["the launcher", "every process"])
def test_a_start_right_after_kill_9_recovers(korium, killed):
    processes = korium.processes()
    for process in processes[killed]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    korium.launcher.wait()
    korium.up()
    assert_keeps_the_note(korium)
    assert_all_end(processes)


def test_a_copy_of_a_running_home_leaves_the_originals_sockets_alone(tmp_path):
    original = Home(tmp_path / "original")
    with original.claimed(), original.sockets() as theirs:
        copy = Home(shutil.copytree(original.path, tmp_path / "copy", symlinks=True))
        with copy.claimed(), copy.sockets() as ours:
            assert theirs.is_dir() and ours != theirs


def test_a_backup_restores_into_a_second_home_that_runs_beside_the_first(korium, install):
    file = korium.folder / "backup.zip"
    korium.command("backup", file)
    assert file.stat().st_mode & 0o077 == 0
    assert_refused(korium.run("backup", file), "already exists")
    assert_refused(korium.run("restore", file), "is running")

    second = install()
    second.command("restore", file)
    assert_refused(second.run("restore", file), "not empty")
    assert (second.home / "secret-key").read_text() == (korium.home / "secret-key").read_text()
    second.command("backup", "while-stopped.zip")
    second.up()
    with workspace_client(second.url, korium.token) as client:
        assert found(client, "staging cluster") == [NOTE]
        save(client, "The staging cluster has moved.")
    assert_keeps_the_note(korium)


@pytest.mark.parametrize(
    ("spoil", "sentence"),
    [
        (lambda whole: whole[: len(whole) // 2], "not a whole file"),
        (lambda whole: whole[:5000] + bytes(100) + whole[5100:], "damaged"),
    ],
    ids=["cut short", "damaged"],
)
def test_a_spoiled_backup_restores_nothing(korium, install, spoil, sentence):
    second = install()
    file = second.folder / "backup.zip"
    korium.command("backup", file)
    file.write_bytes(spoil(file.read_bytes()))
    assert_refused(second.run("restore", file), sentence)
    assert not second.home.exists()


def test_an_unknown_host_name_is_refused_with_advice_but_may_ask_for_health(korium):
    headers = {"Host": "elsewhere.example"}
    assert "--public-url" in httpx.get(korium.url, headers=headers).text
    assert httpx.get(f"{korium.url}/healthz", headers=headers).status_code == 200


def test_with_the_operators_servers_it_starts_none_of_its_own(install, process_environment):
    korium = install().up(**{name: process_environment[name] for name in ("DATABASE_URL", "REDIS_URL")})
    assert not {"postgres", "redis-server"} & {process.name() for process in korium.processes()}
    korium.create_organization()
    assert Organization.objects.get().slug == "acme"
    korium.command("backup", "backup.zip")


def test_a_database_that_cannot_be_reached_is_one_sentence(install):
    korium = install()
    nowhere = f"postgresql://korium@/korium?host={korium.folder}"
    assert_refused(korium.run("up", "--port", korium.address.port, DATABASE_URL=nowhere), "^The database failed")


def test_a_database_from_a_newer_version_is_refused(db):
    MigrationRecorder(connection).record_applied("memories", "9999_later")
    with pytest.raises(SystemExit, match="A newer Korium"):
        call_command("prepare")


def test_a_port_in_use_is_one_sentence(install):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert_refused(install().run("up", "--port", port), f"^Port {port} is already in use")


@pytest.mark.parametrize(
    ("empty_cache", "variables", "sentence"),
    [
        ("KORIUM_CACHE", {"KORIUM_VENV": ""}, "^Could not download Python packages"),
        ("KORIUM_CACHE", {}, "^Could not download PostgreSQL"),
        ("HF_HOME", {}, "^Could not download or open the model"),
    ],
    ids=["packages", "servers", "model"],
)
def test_a_failed_download_is_one_sentence(install, no_network, empty_cache, variables, sentence):
    korium = install(**no_network[0], **variables)
    empty = {empty_cache: str(korium.folder / "empty")}
    assert_refused(korium.run("up", "--port", korium.address.port, **empty), sentence)


@pytest.mark.skipif(not is_root(), reason="only root runs PostgreSQL as another user")
def test_root_is_told_when_postgresql_cannot_reach_the_home(install):
    korium = install()
    korium.folder.chmod(0o700)
    assert_refused(korium.run("up", "--port", korium.address.port), "cannot reach .* set KORIUM_HOME")
