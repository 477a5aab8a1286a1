"""One organization's searches over REST, idle and while another organization does all that the limits allow."""

import json
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count, cycle
from typing import Any
from urllib.parse import urlsplit

import httpx
import numpy as np
import psutil
from django.conf import settings
from django.test import Client

from benchmarks import harness
from memories.models.imports import ImportJob, ImportState
from orgs import bearer_tokens
from orgs.models import Token, User, Workspace
from orgs.workspaces.organizations import create_organization

MOST_SLOWDOWN = 3
MOST_MEGABYTES = 600
CLIENTS = 24
TRANSCRIPTS = 100
QUESTIONS = 200


@dataclass
class Neighbour:
    """A new organization, with its admin's REST client and browser session."""

    workspace: Workspace
    api: httpx.Client
    pages: httpx.Client
    statuses: Counter[object] = field(default_factory=Counter)

    @classmethod
    def create(cls, url: str) -> "Neighbour":
        slug = f"neighbour-{secrets.token_hex(4)}"
        create_organization(slug=slug, name=slug, admin_email=f"admin@{slug}.example")
        admin, workspace = User.objects.get(email=f"admin@{slug}.example"), Workspace.objects.get(slug=slug)
        browser = Client()
        browser.force_login(admin)
        cookies = {name: cookie.value for name, cookie in browser.cookies.items()}
        pages = httpx.Client(base_url=f"{url}/w/{workspace.path}/", cookies=cookies, timeout=120)
        return cls(workspace, api_client(url, admin, workspace), pages)

    def upload(self, rows: Sequence[dict[str, Any]]) -> str:
        body = "".join(json.dumps(row) + "\n" for row in rows)
        return self.api.post("imports/?name=rows.jsonl", content=body).raise_for_status().json()["url"]

    def fill(self, notes: Sequence[dict[str, Any]]) -> None:
        """Gives it some notes, saved questions about them, and large transcripts, which are archived to save time."""
        chats = [
            {
                "status": "archived",
                "turns": [{"speaker": "a", "text": f"{chat} {n} " + "word " * 190} for n in range(1000)],
            }
            for chat in range(TRANSCRIPTS)
        ]
        status = self.upload([*notes[:2000], *chats])
        while not self.api.get(status).raise_for_status().json()["finished"]:
            time.sleep(1)
        for memory in self.workspace.memories.filter(status="current")[:QUESTIONS]:
            self.api.post("questions/", json={"query": memory.text[:100], "expected": [str(memory.id)]})

    def stop_imports(self) -> None:
        for job in ImportJob.unfinished_uploads().filter(workspace=self.workspace):
            job.end(ImportState.STOPPED)


def api_client(url: str, user: User, workspace: Workspace) -> httpx.Client:
    secret = bearer_tokens.mint(user, Token.Kind.PERSONAL, "Neighbours benchmark").secret
    base = f"{url}/api/v1/orgs/{workspace.organization.slug}/workspaces/{workspace.slug}/"
    return httpx.Client(base_url=base, headers={"Authorization": f"Bearer {secret}"}, timeout=120)


@contextmanager
def repeating(neighbour: Neighbour, request: Callable[[], httpx.Response]) -> Iterator[None]:
    """Has many clients send the request, each again as soon as it is answered or told that it may."""
    over = threading.Event()

    def repeat() -> None:
        while not over.is_set():
            try:
                reply = request()
            except httpx.HTTPError as error:
                neighbour.statuses[type(error).__name__] += 1
                continue
            neighbour.statuses[reply.status_code] += 1
            over.wait(float(reply.headers.get("Retry-After", 0)))

    threads = [threading.Thread(target=repeat) for _ in range(CLIENTS)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        over.set()
        for thread in threads:
            thread.join()


@contextmanager
def importing(neighbour: Neighbour, notes: Sequence[dict[str, Any]]) -> Iterator[None]:
    neighbour.upload(notes[::2])
    neighbour.upload(notes[1::2])
    try:
        yield
    finally:
        neighbour.stop_imports()


def web_megabytes(url: str) -> float:
    """Returns the size of the largest process that listens on the URL's port."""
    port = urlsplit(url).port
    listening = {c.pid for c in psutil.net_connections() if c.status == "LISTEN" and c.laddr and c.laddr.port == port}
    sizes = [0]
    for pid in filter(None, listening):
        with suppress(psutil.Error):
            parent = psutil.Process(pid)
            sizes += [process.memory_info().rss for process in (parent, *parent.children())]
    return max(sizes) / 1e6


def search_for(seconds: float, api: httpx.Client, queries: Iterator[str], url: str) -> tuple[float, int, float]:
    """Searches five times a second at most. Returns the p95 in ms, the errors, and the web's peak size in MB."""
    taken, errors, peak = [], 0, 0.0
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        start = time.perf_counter()
        try:
            errors += api.post("search/", json={"query": next(queries)}).status_code != 200
        except httpx.HTTPError:
            errors += 1
        taken.append((time.perf_counter() - start) * 1000)
        if len(taken) % 5 == 1:
            peak = max(peak, web_megabytes(url))
        time.sleep(0.2)
    return float(np.percentile(taken, 95)), errors, peak


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--url", default=settings.KORIUM_PUBLIC_URL, help="where the home is up")
    parser.add_argument("--seconds", type=float, default=20, help="for each kind of load")
    options = parser.parse_args()
    notes = harness.read_notes(options.notes, options.first)
    queries = cycle(harness.sample_queries(notes, min(500, len(notes))))
    user = harness.admin().user
    assert user
    api = api_client(options.url, user, harness.loaded(notes[::10]))
    neighbour = Neighbour.create(options.url)
    neighbour.fill(notes)

    long_text, numbers = " ".join(note["text"] for note in notes[:20_000])[:900_000], count()
    oversized = '{"text": "x", "metadata": {"a": [' + "[]," * 2_300_000 + "[]]}}"
    requests: dict[str, Callable[[], httpx.Response]] = {
        "Searches": lambda: neighbour.api.post("search/", json={"query": long_text[:2000], "limit": 100}),
        "Settings, with saved questions": lambda: neighbour.pages.get("settings/"),
        "Lists of large transcripts": lambda: neighbour.api.get("memories/?status=archived&limit=100"),
        "Oversized JSON": lambda: neighbour.api.post(
            "memories/", content=oversized, headers={"Content-Type": "application/json"}
        ),
    }
    loads = {name: repeating(neighbour, request) for name, request in requests.items()}
    loads["Two imports"] = importing(neighbour, notes)
    # Last, as the worker goes on embedding these long after.
    loads["Saves of 900 KB"] = repeating(
        neighbour, lambda: neighbour.api.post("memories/", json={"text": f"{next(numbers)} {long_text}"})
    )

    search_for(3, api, queries, options.url)
    idle, errors, peak = search_for(options.seconds, api, queries, options.url)
    print(
        f"Idle: p95 {idle:.1f} ms.\n\n| The neighbour's load | p95, ms | Over idle | Errors | Web, MB | Its replies |"
    )
    print("|---|--:|--:|--:|--:|---|")
    slowest = idle
    for name, load in loads.items():
        neighbour.statuses.clear()
        with load:
            p95, failed, megabytes = search_for(options.seconds, api, queries, options.url)
        print(f"| {name} | {p95:.1f} | {p95 / idle:.1f} | {failed} | {megabytes:.0f} | {dict(neighbour.statuses)} |")
        slowest, errors, peak = max(slowest, p95), errors + failed, max(peak, megabytes)
    harness.report("the worst p95 over the idle one", slowest / idle, at_most=MOST_SLOWDOWN)
    harness.report("failed searches", errors, at_most=0)
    harness.report("the largest web process, MB", peak, at_most=MOST_MEGABYTES)


if __name__ == "__main__":
    main()
