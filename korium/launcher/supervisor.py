"""Runs programs under supervisord, which restarts each on its own."""

import configparser
import io
import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xmlrpc.client import Fault, ServerProxy

from supervisor.xmlrpc import SupervisorTransport

from korium.launcher.home import Home, write_privately
from korium.launcher.programs import Program, accepts_connections

FIRST_START_ATTEMPTS = 4


@dataclass(frozen=True)
class Supervisor:
    home: Home
    sockets: Path
    programs: Sequence[Program]

    @property
    def socket(self) -> Path:
        return self.sockets / "supervisor.sock"

    @contextmanager
    def running(self, environment: Mapping[str, str]) -> Iterator[subprocess.Popen[bytes]]:
        """Runs supervisord with no program started. On leaving, the programs stop in reverse order."""
        configuration = self.home.path / "supervisord.conf"
        write_privately(configuration, self._configuration())
        itself = Program(
            "supervisor",
            [sys.executable, "-m", "supervisor.supervisord", "--configuration", configuration],
            is_ready=lambda: accepts_connections(self.socket),
            stop_seconds=sum(program.stop_seconds for program in self.programs),
        )
        with itself.running(self.home.logs, {**environment, "KORIUM_LOGS": str(self.home.logs)}) as process:
            yield process

    def start(self, programs: Sequence[Program]) -> None:
        """Starts these together, and waits until each is ready."""
        for program in programs:
            self._control().startProcess(program.name, False)
        for program in programs:
            self._wait_for(program)

    def stop(self, programs: Sequence[Program]) -> None:
        """Asks these to stop together. Leaving `running` would wait for each in turn."""
        for program in programs:
            with suppress(Fault, OSError):  # It has stopped already, or the supervisor has.
                self._control().stopProcess(program.name, False)

    def _wait_for(self, program: Program) -> None:
        starts = set()

        def still_trying() -> bool:
            starts.add(self._control().getProcessInfo(program.name)["start"])
            return len(starts) <= FIRST_START_ATTEMPTS

        program.wait_until_ready(self.home.logs, still_trying)

    def _control(self) -> Any:
        return ServerProxy("http://localhost", SupervisorTransport(serverurl=f"unix://{self.socket}")).supervisor

    def _configuration(self) -> str:
        sections: dict[str, dict[str, object]] = {
            "supervisord": {
                "nodaemon": True,
                "silent": True,
                "logfile": self.home.logs / "restarts.log",
                "logfile_backups": 2,
                "pidfile": self.home.path / "supervisor.pid",
            },
            "unix_http_server": {"file": self.socket},
            "supervisorctl": {"serverurl": f"unix://{self.socket}"},
            "rpcinterface:supervisor": {
                "supervisor.rpcinterface_factory": "supervisor.rpcinterface:make_main_rpcinterface"
            },
        }
        for priority, program in enumerate(self.programs):
            sections[f"program:{program.name}"] = {
                "command": shlex.join(program.tethered_command),
                "priority": priority,
                "umask": "077",
                "autostart": False,
                "autorestart": True,
                "startretries": 1000,
                "stopsignal": program.stop_signal.name.removeprefix("SIG"),
                "stopwaitsecs": program.stop_seconds,
                "killasgroup": True,
                "redirect_stderr": True,
                # supervisord expands this option twice, so a % in the home's path survives only in a variable.
                "stdout_logfile": program.log(Path("%(ENV_KORIUM_LOGS)s")),
                "stdout_logfile_maxbytes": "20MB",
                "stdout_logfile_backups": 2,
            }
        file = configparser.RawConfigParser()
        for name, options in sections.items():
            file[name] = {option: str(value).replace("%", "%%") for option, value in options.items()}
        text = io.StringIO()
        file.write(text)
        return text.getvalue()
