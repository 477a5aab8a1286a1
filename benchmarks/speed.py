"""Search time: beside mem0 and LanceDB, with the Fade on and off, over REST, and as a workspace grows."""

import http.client
import json
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks import harness

# isort: split
import numpy as np
import psutil
from django.conf import settings
from django.test import override_settings

from benchmarks.peers import LanceHybrid, Mem0
from korium.launcher.home import Home
from memories.index import graph
from memories.index.connection import primary_connection, run, unpack_vector
from memories.index.embedding import embedder
from orgs import bearer_tokens
from orgs.models import Token, Workspace
from ranking.fade.broadcast import setting_in_force
from ranking.fade.changes import FadeChange, change_fade

_NOTES = """
    SELECT text, embedding FROM memories_entry JOIN memories_memory ON id = memory_id
    WHERE memories_entry.workspace_id = %s AND start = 0
"""


def beside_the_peers(workspace: Workspace, queries: Sequence[str]) -> None:
    rows = run(primary_connection(), _NOTES, [workspace.id])
    texts, vectors = [text for text, _ in rows], np.array([unpack_vector(vector) for _, vector in rows])
    del rows
    embed, database_url = embedder().embed, Home.current().environment()["DATABASE_URL"]
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Mem0(texts, vectors, embed, folder=Path(folder), database_url=database_url)) as mem0,
        closing(LanceHybrid(texts, vectors, embed, folder=Path(folder))) as lance,
    ):
        ways = {"Korium": harness.searcher(workspace), "mem0": mem0.search, "LanceDB": lance.search, "embedding": embed}
        times = _shown(harness.interleaved(ways, queries))
    for peer, target in [("mem0", 1.0), ("LanceDB", 0.65)]:
        harness.report(f"p50 over {peer}'s", times["Korium"].p50 / times[peer].p50, at_most=target)
        harness.report(f"p95 over {peer}'s", times["Korium"].p95 / times[peer].p95, at_most=target)
    harness.report("p50 over embedding the query", times["Korium"].p50 / times["embedding"].p50, at_most=8)


def fade_on_and_off(workspace: Workspace, queries: Sequence[str]) -> None:
    admin, top = harness.admin(), harness.workspace_named(harness.ORGANIZATION)

    def switch(way: str) -> None:
        change_fade(admin, top, FadeChange(enabled=way == "Fade on"))
        setting_in_force(top.organization_id)

    search = harness.searcher(workspace)
    times = _shown(harness.interleaved({"Fade on": search, "Fade off": search}, queries, before=switch))
    switch("Fade on")
    harness.report("Fade on over Fade off", times["Fade on"].p50 / times["Fade off"].p50, at_most=1.15)


def over_rest(workspace: Workspace, queries: Sequence[str], url: str) -> None:
    issued = bearer_tokens.mint(harness.admin().user, Token.Kind.PERSONAL, "Speed benchmark")
    headers = {"Authorization": f"Bearer {issued.secret}", "Content-Type": "application/json"}
    route = f"/api/v1/orgs/{harness.ORGANIZATION}/workspaces/{workspace.slug}/search/"
    server = http.client.HTTPConnection(urlsplit(url).netloc)

    def post(body: dict[str, str], status: int) -> None:
        server.request("POST", route, json.dumps(body), headers)
        with server.getresponse() as reply:
            reply.read()
            assert reply.status == status, reply.status

    ways = {
        "in process": harness.searcher(workspace),
        "REST": lambda query: post({"query": query}, 200),
        # The same route with nothing to do: it authenticates, and refuses the missing query.
        "empty request": lambda query: post({}, 400),
    }
    times = _shown(harness.interleaved(ways, queries))
    added = (times["REST"].p50 - times["in process"].p50) / times["empty request"].p50
    harness.report("what REST adds, in empty requests", added, at_most=1.5)
    port = urlsplit(url).port
    serving = {c.pid for c in psutil.net_connections() if c.laddr and c.laddr.port == port and c.pid}
    harness.report("web process, MB", max(psutil.Process(pid).memory_info().rss for pid in serving) / 1e6, at_most=500)


def growth(tenth: Workspace, whole: Workspace, queries: Sequence[str]) -> None:
    def measure(what: str) -> None:
        ways = {f"a tenth, {what}": harness.searcher(tenth), "all": harness.searcher(whole)}
        small, large = _shown(harness.interleaved(ways, queries)).values()
        harness.report(f"ten times the notes, the tenth {what}", large.p50 / small.p50, at_most=1.5)

    measure("as configured")
    with override_settings(KORIUM_EXACT_SCAN_LIMIT=0):
        graph.release_graph(tenth.id)
        measure("on a graph too")
    graph.drop_graph(tenth.id)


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
    queries = harness.sample_queries(notes, options.queries)
    tenth, whole = harness.tenth_and_all(notes)
    del notes
    if not options.without_peers:
        beside_the_peers(whole, queries)
    fade_on_and_off(whole, queries)
    over_rest(whole, queries, options.url)
    growth(tenth, whole, queries)


if __name__ == "__main__":
    main()
