"""Korium's own processes. `korium up` supervises one of each; systemd or Compose can run them instead."""

import os
import socket
from contextlib import ExitStack
from typing import Any

from celery import signals
from django.conf import settings

from korium.celery import app
from korium.launcher import LaunchError
from korium.launcher.home import Home, lasting_temporary_folder
from korium.monitoring.heartbeats import keep_beating


def _require_configuration() -> None:
    env = Home.current().environment()
    if missing := [name for name in ("DATABASE_URL", "REDIS_URL", "KORIUM_SECRET_KEY") if name not in env]:
        raise LaunchError(f"Set {' and '.join(missing)}, or run `korium up`, which provides what is not set.")


def web(host: str, port: int) -> None:
    import uvicorn

    # Prefork workers must not share a pool's connections, so only this role asks for one.
    os.environ["IS_WEB_PROCESS"] = "1"
    _require_configuration()
    with ExitStack() as stack:
        if settings.KORIUM_WEB_PROCESSES > 1:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(stack.enter_context(lasting_temporary_folder("korium-")))
        uvicorn.run(
            "korium.asgi:application",
            host=host,
            port=port,
            workers=settings.KORIUM_WEB_PROCESSES,
            lifespan="on",
            ws="none",
            log_config=settings.LOGGING,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=5,
            timeout_keep_alive=75,  # Longer than proxies keep theirs, or they reuse a connection as it closes.
            timeout_worker_healthcheck=60,
        )


def worker() -> None:
    os.nice(10)  # Imports and rebuilds use the processor time that requests leave.
    _work("worker", "jobs", f"--concurrency={settings.KORIUM_WORKER_PROCESSES}")


def settings_worker() -> None:
    """Runs the worker of the `settings` queue, which is separate so that no import delays a change to the Fade."""
    _work("settings_worker", "settings", "--pool=solo")


def _work(part: str, queue: str, pool: str) -> None:
    _require_configuration()

    @signals.worker_ready.connect(weak=False)
    def ready(**_: Any) -> None:
        keep_beating(part)

    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would import every page.
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    node = f"--hostname={queue}-{os.getpid()}@{socket.gethostname()}"
    app.start(["--quiet", "worker", f"--queues={queue}", pool, node, *alone])


def beat() -> None:
    _require_configuration()
    settings.KORIUM_HOME.mkdir(parents=True, exist_ok=True)
    keep_beating("beat")
    # The file remembers the last runs, so a machine that was off at night catches up.
    app.start(["--quiet", "beat", f"--schedule={settings.KORIUM_HOME / 'schedule'}"])
