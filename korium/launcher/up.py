"""`korium up`: sets up a home, and runs all of its programs in the foreground."""

import errno
import http.client
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path

from korium.launcher import LaunchError
from korium.launcher.home import Home
from korium.launcher.postgres import Postgres
from korium.launcher.programs import Program
from korium.launcher.redis import Redis
from korium.launcher.supervisor import Supervisor

KORIUM = (sys.executable, "-P", "-m", "korium")
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @property
    def url(self) -> str:
        name = socket.gethostname() if self.host in LOOPBACK_OF else self.host
        return f"http://[{name}]:{self.port}" if ":" in name else f"http://{name}:{self.port}"

    def require_free(self) -> None:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            socket.create_server((self.host, self.port), family=family).close()
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise LaunchError(f"Port {self.port} is already in use; choose another with --port.") from None
            raise LaunchError(f"Cannot listen on {self.host} port {self.port}; check --host and --port.") from None

    def is_healthy(self) -> bool:
        web = http.client.HTTPConnection(LOOPBACK_OF.get(self.host, self.host), self.port, timeout=15)
        with closing(web), suppress(OSError, http.client.HTTPException):
            web.request("GET", "/healthz")
            return web.getresponse().status == 200
        return False


def up(host: str, port: int, public_url: str | None, demo: bool) -> None:
    for stop in STOP_SIGNALS:
        # `nohup` asks for a hangup to be ignored.
        if stop != signal.SIGHUP or signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, _stop)
    home, address = Home.current(), Address(host, port)
    with suppress(KeyboardInterrupt), home.claimed(), home.sockets() as sockets:
        address.require_free()
        servers, variables = _own_servers(home, sockets)
        variables["KORIUM_PUBLIC_URL"] = public_url or os.environ.get("KORIUM_PUBLIC_URL") or address.url
        environment = home.environment() | variables | {"KORIUM_HOME": str(home.path)}
        roles = _roles(address)
        supervisor = Supervisor(home, sockets, [*servers, *roles])
        with supervisor.running(environment) as supervisord, ExitStack() as leaving:
            leaving.callback(supervisor.stop, roles)
            supervisor.start(servers)
            sign_in = _prepare(environment, demo)
            home.announce(environment)
            try:
                supervisor.start(roles)
                print(f"\nKorium is running at {variables['KORIUM_PUBLIC_URL']}")
                print(f"Its data and logs are in {home.path}. Ctrl-C stops it.")
            finally:
                print(f"\n{sign_in}" if sign_in else "", flush=True)
            supervisord.wait()
            raise LaunchError(f"The supervisor stopped, and Korium with it; see {home.logs}.")


def _stop(*_: object) -> None:
    for stop in STOP_SIGNALS:
        signal.signal(stop, signal.SIG_IGN)
    with suppress(OSError):  # After a hangup there is no terminal to tell.
        print("\nStopping...", file=sys.stderr)
    raise KeyboardInterrupt


def _own_servers(home: Home, sockets: Path) -> tuple[list[Program], dict[str, str]]:
    """Returns the servers that the environment does not name, and the variables that point at them."""
    servers, variables = [], {}
    if not os.environ.get("DATABASE_URL"):
        postgres = Postgres(home.database, sockets)
        postgres.create()
        servers.append(postgres.program())
        variables["DATABASE_URL"] = postgres.url
    if not os.environ.get("REDIS_URL"):
        redis = Redis(sockets)
        servers.append(redis.program())
        variables["REDIS_URL"] = redis.url
    return servers, variables


def _roles(address: Address) -> list[Program]:
    # SIGQUIT does not wait for a running job; each resumes from its cursor at the next start.
    workers = [
        Program(name, [*KORIUM, name], stop_signal=signal.SIGQUIT, stop_seconds=5)
        for name in ("worker", "settings-worker")
    ]
    web = [*KORIUM, "web", f"--host={address.host}", f"--port={address.port}"]
    return [
        *workers,
        Program("beat", [*KORIUM, "beat"], stop_seconds=3),
        Program("web", web, is_ready=address.is_healthy),
    ]


def _prepare(environment: Mapping[str, str], demo: bool) -> str:
    """Fetches the model, migrates, and returns how to sign in. A child does it, so that the launcher stays small."""
    command = [*KORIUM, "prepare", *(["--demo"] if demo else [])]
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(done.returncode)  # It has said why.
    return done.stdout.strip()
