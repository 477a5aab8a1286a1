"""Whole installations, run as an operator runs them."""

import os
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import psutil
import pytest

from korium.launcher.programs import Program
from korium.launcher.up import Address
from tests.support.services import free_port, wait_until

CHECKOUT = Path(__file__).resolve().parents[2]
WORKSPACE = "/api/v1/orgs/acme/workspaces/acme/"
ADMIN = "admin@acme.example"


class Installation:
    def __init__(self, folder, executable=CHECKOUT / "bin/korium", **variables):
        self.folder, self.executable = folder, executable
        self.home = folder / "a home, 100% new"
        self.address = Address("127.0.0.1", free_port())
        self.url = self.address.url
        outside = {"DATABASE_URL", "REDIS_URL", "PYTHONPATH", "DJANGO_SETTINGS_MODULE"}
        self.environment = {name: value for name, value in os.environ.items() if name not in outside} | {
            "KORIUM_HOME": str(self.home),
            "KORIUM_VENV": sys.prefix,
            "KORIUM_WORKER_PROCESSES": "1",
            "KORIUM_BEAT_SECONDS": "2",
            **variables,
        }
        self.launcher = None

    def run(self, *arguments, **variables):
        return subprocess.run(
            [self.executable, *map(str, arguments)],
            env=self.environment | variables,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )

    def command(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def up(self, *arguments, **variables):
        self.stop()
        # Tethered, so that a test run that is killed leaves no installation behind.
        program = Program("korium", [self.executable, "up", f"--port={self.address.port}", *arguments])
        with (self.folder / "output").open("w") as output:
            self.launcher = subprocess.Popen(
                program.tethered_command,
                stdin=subprocess.PIPE,
                env=self.environment | variables,
                cwd=self.folder,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        wait_until(lambda: "is running at" in self.output or self.launcher.poll() is not None, 300, "it starts")
        assert self.launcher.poll() is None, self.output
        return self

    @property
    def output(self):
        return (self.folder / "output").read_text()

    @property
    def logs(self):
        return "\n".join(log.read_text() for log in (self.home / "logs").iterdir())

    def processes(self):
        launcher = psutil.Process(self.launcher.pid)
        return [launcher, *launcher.children(recursive=True)]

    def supervisorctl(self, *arguments):
        command = [sys.executable, "-m", "supervisor.supervisorctl", "-c", self.home / "supervisord.conf", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def process(self, program):
        return psutil.Process(int(self.supervisorctl("pid", program)))

    def stop(self, how=signal.SIGTERM):
        """Signal the whole group, as a terminal does."""
        if self.launcher and self.launcher.poll() is None:
            os.killpg(self.launcher.pid, how)
        if self.launcher:
            self.launcher.wait(90)
            self.launcher.stdin.close()

    def health(self):
        return httpx.get(f"{self.url}/healthz", timeout=30).json()

    def create_organization(self):
        self.command("create_org", "acme", "--admin", ADMIN)
        return self.command("create_token", ADMIN)


def workspace_client(url, token, path=WORKSPACE):
    return httpx.Client(base_url=url + path, headers={"Authorization": f"Bearer {token}"}, timeout=60)


def found(client, query):
    """The texts on the page."""
    reply = client.post("search/", json={"query": query})
    assert reply.status_code == 200, reply.text
    return [result["text"] for result in reply.json()["results"]]


def save(client, text, **fields):
    reply = client.post("memories/", json={"text": text, **fields})
    assert reply.status_code == 201, reply.text
    return reply.json()


@contextmanager
def new_installation(**options):
    # Not pytest's own folder: as root, PostgreSQL's user could not reach into it.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o755)
        installation = Installation(Path(folder), **options)
        try:
            yield installation
        finally:
            installation.stop()


@pytest.fixture
def install():
    """Makes installations that are not up yet, and removes them after the test."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(new_installation(**options))


def pytest_addoption(parser):
    parser.addoption("--record", action="store_true", help="rewrite tests/korium/released/ from this version")
