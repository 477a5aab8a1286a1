"""Each organization's share of a web process: of its database connections, and of its processor.

An organization's other requests wait, in the order in which they came.
"""

import asyncio
import gc
import re
import time
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakValueDictionary

from django.conf import settings

from korium.giving_way import Visit

# For this long after another organization's request, an organization's own take turns.
CONTESTED_SECONDS = 20
# A request keeps its turn this long, so that a slow one does not hold up its organization's others until it ends.
# Beside two slow ones the next waits four times as long, and so on.
TURN_SECONDS = 1
# A turn also ends if the process uses less than this share of a core for a tick, as when it waits for a lock.
TICK_SECONDS = 0.2
BUSY = 0.3
# Saving 1 MB takes some 70 MB, so an organization's requests with a body this large run one at a time.
LARGE_BYTES = 200_000

_ORGANIZATION = re.compile(r"/(?:api/v1/orgs|w)/([-\w]+)/")
# The two organizations that came last, each with its time, the later one last.
_arrivals: dict[str, float] = {}


class LargeBodyLock(asyncio.Lock):
    """Held while a large body is in memory."""

    def release(self) -> None:
        # An error's traceback keeps the body in a cycle, and Python collects by the count of objects, not their size.
        gc.collect()
        super().release()


class Place(NamedTuple):
    taken_at: float
    large: bool
    visit: Visit


class Share:
    """A request holds a place, in the event loop, for as long as it may hold a connection."""

    def __init__(self, organization: str) -> None:
        self._organization = organization
        self._places = max(1, settings.KORIUM_DATABASE_POOL // 3)
        self._running: list[Place] = []
        self.large = LargeBodyLock()
        self._line = asyncio.Lock()
        self._left = asyncio.Event()

    def try_to_enter(self, body_bytes: int) -> Place | None:
        """Returns a place, or None if the request must wait to `enter`."""
        if body_bytes >= LARGE_BYTES or self._line.locked() or self._is_full() or self._turn_is_taken():
            return None
        return self._new_place(large=False, waited=False)

    async def enter(self, body_bytes: int) -> Place:
        if large := body_bytes >= LARGE_BYTES:
            await self.large.acquire()
        try:
            async with self._line:
                await self._wait_for_turn()
                return self._new_place(large, waited=True)
        except asyncio.CancelledError:
            if large:
                self.large.release()
            raise

    def leave(self, place: Place) -> None:
        self._running.remove(place)
        if not self._running:
            place.visit.end()
        self._left.set()
        if place.large:
            self.large.release()

    async def _wait_for_turn(self) -> None:
        while self._is_full() or self._turn_is_taken():
            used = time.process_time()
            self._left.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(TICK_SECONDS):
                    await self._left.wait()
            if not (self._left.is_set() or self._is_full()) and time.process_time() - used < BUSY * TICK_SECONDS:
                return

    def _is_full(self) -> bool:
        return len(self._running) >= self._places

    def _turn_is_taken(self) -> bool:
        """Threads share one interpreter lock, so each further one that computes slows the other organizations."""
        now = time.monotonic()
        if not self._running or now - self._running[-1].taken_at > TURN_SECONDS * len(self._running) ** 2:
            return False
        return any(now - at < CONTESTED_SECONDS for other, at in _arrivals.items() if other != self._organization)

    def _new_place(self, large: bool, waited: bool) -> Place:
        visit = self._running[0].visit if self._running else Visit(goes_first=bool(self._organization) and not waited)
        self._running.append(place := Place(time.monotonic(), large, visit))
        # A probe or a sign-in page is no organization that others must make way for.
        if self._organization:
            _arrivals.pop(self._organization, None)
            _arrivals[self._organization] = place.taken_at
            if len(_arrivals) > 2:
                del _arrivals[next(iter(_arrivals))]
        return place


# A share lives only while a request holds or awaits it.
_shares: WeakValueDictionary[str, Share] = WeakValueDictionary()


def organization_in(path: str) -> str:
    """Returns the organization's slug. All other addresses, such as the sign-in page, share the empty one."""
    return found[1] if (found := _ORGANIZATION.match(path)) else ""


def share_of(organization: str) -> Share:
    if (share := _shares.get(organization)) is None:
        share = _shares[organization] = Share(organization)
    return share
