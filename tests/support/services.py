"""Real processes on the test database: the web server, workers, beat, and a Redis that a test may break."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import redis
from django.conf import settings
from django.db import connection

from korium.launcher.programs import Program
from korium.launcher.redis import Redis
from korium.launcher.up import KORIUM, Address


def wait_until(condition, seconds=60, what="the condition holds"):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"not within {seconds} s: {what}"
        time.sleep(0.1)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Process:
    """A program that a test may stop, kill, freeze and start again."""

    def __init__(self, program, logs, environment=None, url=None):
        self.program, self.logs, self.environment, self.url = program, logs, environment, url
        self._running = ExitStack()

    def start(self):
        self.popen = self._running.enter_context(self.program.running(self.logs, self.environment))
        return self

    def stop(self):
        self.popen.send_signal(signal.SIGCONT)
        self._running.close()

    def kill(self):
        os.killpg(self.popen.pid, signal.SIGKILL)
        self._running.close()

    @contextmanager
    def frozen(self):
        """It keeps its connections and answers none of them."""
        self.popen.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.popen.send_signal(signal.SIGCONT)

    @property
    def log(self):
        return self.program.log(self.logs).read_text()


@dataclass
class Processes:
    """Starts processes with `environment`, plus any variables given, and stops them after the test."""

    environment: dict[str, str]
    logs: Path
    stack: ExitStack
    count: int = 0

    def start(self, program, url=None, **variables):
        process = Process(program, self.logs, self.environment | variables, url).start()
        self.stack.callback(lambda: print(f"--- {program.name}\n{process.log[-3000:]}"))
        self.stack.callback(process.stop)
        return process

    def web(self, **variables):
        address = Address("127.0.0.1", free_port())
        program = Program(self._name("web"), [*KORIUM, "web", f"--port={address.port}"], address.is_healthy)
        return self.start(program, address.url, **{"KORIUM_PUBLIC_URL": address.url} | variables)

    def worker(self, queue="jobs", **variables):
        """Returns at once: a job published meanwhile waits in Redis."""
        command = [*KORIUM, {"jobs": "worker", "settings": "settings-worker"}[queue]]
        return self.start(Program(self._name(queue), command, stop_signal=signal.SIGQUIT, stop_seconds=3), **variables)

    def beat(self, **variables):
        return self.start(Program(self._name("beat"), [*KORIUM, "beat"], stop_seconds=1), **variables)

    def python(self, *arguments, **variables):
        return self.start(Program(self._name("python"), [sys.executable, *arguments]), **variables)

    def command(self, *arguments, **variables):
        """Run `korium ARGUMENTS` to its end."""
        command = [*KORIUM, *map(str, arguments)]
        return subprocess.run(command, env=self.environment | variables, capture_output=True, text=True, check=False)

    def _name(self, kind):
        self.count += 1
        return f"{kind}-{self.count}"


@pytest.fixture
def process_environment(transactional_db):
    """Variables that point another process at the test database. What the test commits, that process sees."""
    database = urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{connection.settings_dict['NAME']}")
    return {
        **os.environ,
        "DATABASE_URL": database.geturl(),
        "DJANGO_SETTINGS_MODULE": "korium.settings",
        "KORIUM_SECRET_KEY": settings.SECRET_KEY,
        "KORIUM_WEB_PROCESSES": "1",
        "KORIUM_WORKER_PROCESSES": "1",
        "KORIUM_BEAT_SECONDS": "2",
        "KORIUM_LOG_ERROR_MESSAGES": "1",
    }


@pytest.fixture
def processes(process_environment, tmp_path):
    # Earlier tests published jobs that no worker took.
    redis.from_url(process_environment["REDIS_URL"]).flushdb()
    with ExitStack() as stack:
        yield Processes(process_environment, tmp_path, stack)


@pytest.fixture
def web_server(processes):
    """The URL of uvicorn, serving korium.asgi."""
    return processes.web().url


@pytest.fixture
def celery_worker(processes):
    """A worker of the `jobs` queue."""
    return processes.worker()


@pytest.fixture
def settings_worker(processes):
    return processes.worker("settings")


@pytest.fixture
def private_redis(tmp_path):
    """A Redis to break. Pass `REDIS_URL=private_redis.url` to the processes that should use it."""
    with tempfile.TemporaryDirectory(dir="/tmp") as sockets:
        server = Redis(Path(sockets))
        process = Process(server.program(), tmp_path, url=server.url).start()
        yield process
        process.stop()
