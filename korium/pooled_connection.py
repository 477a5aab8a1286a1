"""A web process's connection. Its health check usually needs no round trip, and its statements give way."""

import select
import time
from typing import Any

import psycopg

from korium.giving_way import give_way

FULL_CHECK_SECONDS = 5


class PooledConnection(psycopg.Connection[Any]):
    _checked_at = 0.0

    def execute(self, query: Any, *arguments: Any, **options: Any) -> Any:
        # The pool checks a connection by an empty statement, and Django lets nobody give it another check.
        if query == "":
            if time.monotonic() < self._checked_at + FULL_CHECK_SECONDS and self._is_silent():
                return None
            self._checked_at = time.monotonic()
        return super().execute(query, *arguments, **options)

    def wait(self, *arguments: Any, **options: Any) -> Any:
        # Every statement comes through here, from the ORM or not.
        give_way()
        result = super().wait(*arguments, **options)
        give_way()
        return result

    def _is_silent(self) -> bool:
        """A server that stops says so, or closes the socket, and either leaves something to read."""
        waiting = select.poll()
        waiting.register(self.fileno(), select.POLLIN)
        return not waiting.poll(0)
