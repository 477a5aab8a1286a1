"""An organization that has kept a web process busy pauses while one that has just come is served.

Threads have no priorities for the interpreter's lock, so a request pauses itself: around each statement, and between
the chunks of a body or a download.
"""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

ResultT = TypeVar("ResultT")

FIRST_FOR_SECONDS = 0.1
LOOK_AGAIN_SECONDS = 0.003


class Visit:
    """A time in which an organization has requests in this process without a break."""

    def __init__(self, *, goes_first: bool) -> None:
        self._first_until = self._runs_until = time.monotonic() + FIRST_FOR_SECONDS if goes_first else 0.0
        if goes_first:
            _newcomers.add(self)

    def end(self) -> None:
        _newcomers.discard(self)

    def run(self, work: Callable[..., ResultT], *arguments: Any) -> ResultT:
        """Does the work of one of its requests, in that request's thread and context."""
        _current.set(self)
        give_way()
        return work(*arguments)

    async def give_way(self) -> None:
        """Pauses a request that is in the event loop."""
        for seconds in self.pauses():
            await asyncio.sleep(seconds)

    def pauses(self) -> Iterator[float]:
        """Yields times to sleep, until the visits that now go first have ended or had their time."""
        if not _newcomers or (start := time.monotonic()) < self._runs_until:
            return
        for other in _newcomers.copy():
            while other in _newcomers and time.monotonic() < other._first_until:
                yield LOOK_AGAIN_SECONDS
        # It then runs for as long as it paused, so that no stream of newcomers starves it.
        self._runs_until = 2 * time.monotonic() - start


_newcomers: set[Visit] = set()
_current: ContextVar[Visit | None] = ContextVar("visit", default=None)


def give_way() -> None:
    """Pauses the request that this thread serves, if it has one."""
    if visit := _current.get():
        for seconds in visit.pauses():
            time.sleep(seconds)
