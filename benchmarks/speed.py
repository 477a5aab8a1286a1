"""Search time: beside mem0 and LanceDB, over REST and MCP, with eight clients, and as a workspace grows."""

import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from threading import local
from typing import Any
from urllib.parse import urlsplit

from benchmarks import harness

# isort: split
import numpy as np
from django.conf import settings

from benchmarks.neighbours import web_processes
from benchmarks.peers import LanceHybrid, Mem0
from korium.launcher.home import Home
from memories.index.connection import primary_connection, run, unpack_vector
from memories.index.embedding import embedder
from orgs import bearer_tokens
from orgs.models import Token, Workspace
from ranking.fade.broadcast import setting_in_force
from ranking.fade.changes import FadeChange, change_fade
from ranking.search.record_queue import storing_in_batches

CLIENTS, ROUNDS = 8, 5

Way = Callable[[str], object]

_NOTES = """
    SELECT text, vector FROM memories_entry JOIN memories_embedding USING (workspace_id, number)
    WHERE workspace_id = %s AND start = 0
"""


class Client:
    """Searches over HTTP. Each thread has a connection and a token of its own."""

    def __init__(self, url: str, workspace: Workspace) -> None:
        self._host, self._workspace, self._own = urlsplit(url).netloc, workspace, local()
        self._route = f"/api/v1/orgs/{harness.ORGANIZATION}/workspaces/{workspace.slug}/search/"
        self._user = harness.admin().user

    def rest(self, query: str) -> bytes:
        return self._post(self._route, {"query": query})

    def refused(self, query: str) -> bytes:
        """The same route with nothing to do: it authenticates, and refuses the missing query."""
        return self._post(self._route, {}, status=400)

    def mcp(self, query: str) -> bytes:
        call = {"name": "agent_search", "arguments": {"query": query}}
        reply = self._post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
        assert b'"isError":false' in reply, reply
        return reply

    def _post(self, route: str, body: dict[str, Any], status: int = 200) -> bytes:
        if not hasattr(self._own, "server"):
            issued = bearer_tokens.mint(self._user, Token.Kind.PERSONAL, "Speed", default_workspace=self._workspace)
            self._own.server = HTTPConnection(self._host)
            self._own.headers = {
                "Authorization": f"Bearer {issued.secret}",
                "Content-Type": "application/json",
                "Accept": "application/json, text/event-stream",
            }
        self._own.server.request("POST", route, json.dumps(body).encode(), self._own.headers)
        with self._own.server.getresponse() as reply:
            assert reply.status == status, reply.status
            return reply.read()


@contextmanager
def peers_of(workspace: Workspace, embed: Way) -> Iterator[dict[str, Way]]:
    rows = run(primary_connection(), _NOTES, [workspace.id])
    texts, vectors = [text for text, _ in rows], np.array([unpack_vector(vector) for _, vector in rows])
    del rows
    database_url = Home.current().environment()["DATABASE_URL"]
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Mem0(texts, vectors, embed, folder=Path(folder), database_url=database_url)) as mem0,
        closing(LanceHybrid(texts, vectors, embed, folder=Path(folder))) as lance,
    ):
        yield {"mem0": mem0.search, "LanceDB": lance.search}


def one_at_a_time(ways: dict[str, Way], queries: Sequence[str]) -> None:
    times = _shown(harness.interleaved(ways, queries))
    for slower, quicker, target in [
        ("REST", "embedding", 3.5),
        ("MCP", "embedding", 3.5),
        ("in process, a tenth", "in process", 1.0),
        ("in process", "mem0", 0.9),
        ("in process", "LanceDB", 1.0),
    ]:
        if quicker in times:
            harness.report(f"{slower} over {quicker}", times[slower].p50 / times[quicker].p50, at_most=target)


def many_at_once(client: Client, embed: Way, new_queries: Callable[[], Sequence[str]]) -> None:
    """Alternates eight clients with embedding on every core."""
    with ThreadPoolExecutor(CLIENTS) as clients, ThreadPoolExecutor(os.cpu_count()) as cores:

        def rate(threads: ThreadPoolExecutor, way: Way) -> float:
            queries, start = new_queries(), time.perf_counter()
            return len(list(threads.map(way, queries))) / (time.perf_counter() - start)

        rate(clients, client.rest)
        rates = [(rate(clients, client.rest), rate(cores, embed)) for _ in range(ROUNDS)]
    searches, embeddings = map(median, zip(*rates, strict=True))
    print(f"\n{searches:.0f} searches a second with {CLIENTS} clients, {embeddings:.0f} embeddings a second")
    harness.report("searches over embeddings", searches / embeddings, at_least=0.22)


def fade_on_and_off(workspace: Workspace, queries: Iterator[str], count: int) -> None:
    admin, top = harness.admin(), harness.workspace_named(harness.ORGANIZATION)

    def switch(way: str) -> None:
        change_fade(admin, top, FadeChange(enabled=way == "Fade on"))
        setting_in_force(top.organization_id)

    search = harness.searcher(workspace)
    ways = dict.fromkeys(["Fade on", "Fade off"], lambda _: search(next(queries)))
    times = _shown(harness.interleaved(ways, range(count), before=switch))
    switch("Fade on")
    harness.report("Fade on over Fade off", times["Fade on"].p50 / times["Fade off"].p50, at_most=1.15)


def largest_web_process(url: str) -> None:
    harness.report("web process, MB", max(each.memory_info().rss for each in web_processes(url)) / 1e6, at_most=600)


def _shown(times: dict[str, harness.Timing]) -> dict[str, harness.Timing]:
    print("", *(f"{name}: {timing}" for name, timing in times.items()), sep="\n")
    return times


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--queries", type=int, default=500)
    parser.add_argument("--url", default=settings.KORIUM_PUBLIC_URL, help="where the home is up")
    parser.add_argument("--without-peers", action="store_true")
    options = parser.parse_args()
    notes = harness.read_notes(options.notes, options.first)
    tenth, whole = harness.tenth_and_all(notes)
    # A process keeps the postings that it has read, so none is asked a query twice.
    unasked = cycle(harness.sample_queries(notes, min(len(notes), 20 * options.queries)))
    del notes

    def new_queries() -> list[str]:
        return list(islice(unasked, options.queries))

    client, embed = Client(options.url, whole), embedder().embed
    # First, since these also fill each process's copy of the vectors.
    many_at_once(client, embed, new_queries)
    fade_on_and_off(whole, unasked, options.queries)
    ways: dict[str, Way] = {
        "embedding": embed,
        "in process": harness.searcher(whole),
        "in process, a tenth": harness.searcher(tenth),
        "REST": client.rest,
        "MCP": lambda _: client.mcp(next(unasked)),
        "refused request": client.refused,
    }
    with ExitStack() as stack:
        stack.enter_context(storing_in_batches())  # As a web process does.
        if not options.without_peers:
            ways |= stack.enter_context(peers_of(whole, embed))
        one_at_a_time(ways, new_queries())
    largest_web_process(options.url)


if __name__ == "__main__":
    main()
