"""One organization's searches over REST, idle and while another organization does all that the limits allow.

The home must be up. The neighbour's data stays in it for the next run.
"""

import asyncio
import json
import multiprocessing
import os
import secrets
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count, cycle, pairwise
from multiprocessing.connection import Connection
from typing import Any
from urllib.parse import urlsplit

from benchmarks import harness

# isort: split
import httpx
import numpy as np
import psutil
from django.conf import settings
from django.db import transaction
from django.test import Client
from django.utils import timezone

from korium import tasks
from memories.exporting.exports import FORMATS
from memories.index.entries import lock_index
from memories.models import Memory, Turn
from memories.models.extraction import EntityScan
from memories.models.imports import ImportJob, ImportState
from orgs import bearer_tokens
from orgs.access import Actor
from orgs.models import Role, Token, User, Workspace, WorkspacePermission
from orgs.workspaces.organizations import create_organization
from ranking.models import SearchRecord
from ranking.tuning.questions import NewQuestion, save_question

MOST_SLOWDOWN = 3
MOST_MEGABYTES = 600
CLIENTS = 24
NEIGHBOUR = "neighbour"
ADMIN = "admin@neighbour.example"
NOTES, QUESTIONS, WORKSPACES, MEMBERS, VERSIONS, TRANSCRIPTS = 2000, 200, 500, 2000, 500, 100
# In a body, this becomes a new number for each request.
NUMBER = b"@@@@@@@@"

Notes = Sequence[dict[str, Any]]


@dataclass(frozen=True)
class Load:
    """What each client sends, again and again."""

    paths: Sequence[str]
    body: bytes | None = None
    clients: int = CLIENTS
    once: bool = False
    headers: dict[str, str] = field(default_factory=dict)


def neighbours_workspace(notes: Notes) -> Workspace:
    """Returns the top workspace of an organization that has much of everything."""
    if not Workspace.objects.filter(slug=NEIGHBOUR).exists():
        create_organization(slug=NEIGHBOUR, name="Neighbour", admin_email=ADMIN)
    top = Workspace.objects.get(organization__slug=NEIGHBOUR, slug=NEIGHBOUR)
    if not top.memories.filter(status="replaced").exists():
        harness.import_notes(top, notes[:NOTES])
        with transaction.atomic():
            actor = Actor(User.objects.get(email=ADMIN))
            for memory in top.memories.filter(status="current")[:QUESTIONS]:
                save_question(actor, top, NewQuestion(query=memory.text[:100], expected=[memory.id]))
            add_people(top)
            add_retired_memories(top)
    return top


def add_people(top: Workspace) -> None:
    Workspace.objects.bulk_create(
        Workspace(organization=top.organization, slug=f"team-{n}", name=f"Team {n}") for n in range(WORKSPACES)
    )
    people = User.objects.bulk_create(User(email=f"member-{n}@neighbour.example") for n in range(MEMBERS))
    role = WorkspacePermission.objects.get(content_object=top).permission.content_type.permission_set.get(
        codename=Role.MEMBER
    )
    WorkspacePermission.objects.bulk_create(
        WorkspacePermission(user=person, content_object=top, permission=role) for person in people
    )


def add_retired_memories(top: Workspace) -> None:
    """Stores 1 MB transcripts and a long history directly. Neither is current, so neither needs the indexes."""
    moments = dict.fromkeys(["saved_at", "saved_again_at"], timezone.now())
    common = {"workspace": top, "type": "insight", "current_since": timezone.now(), "labelled_at": timezone.now()}
    for _ in range(TRANSCRIPTS):
        chat = Memory.objects.create(status="archived", turn_count=200, **common, **moments)
        turns = (Turn(memory=chat, number=n + 1, speaker="a", text="word " * 1000, **moments) for n in range(200))
        Turn.objects.bulk_create(turns)
    versions = [Memory(status="replaced", text=f"Version {n}.", digest=n, **common, **moments) for n in range(VERSIONS)]
    for old, new in pairwise([*versions, top.memories.filter(status="current").earliest("saved_at")]):
        old.replaced_by = new
    Memory.objects.bulk_create(versions)


def loads_on(top: Workspace, scratch: Workspace, notes: Notes) -> dict[str, Load]:
    rest, pages = f"/api/v1/orgs/{NEIGHBOUR}/workspaces/{NEIGHBOUR}/", f"/w/{top.path}/"
    to_scratch = f"/api/v1/orgs/{NEIGHBOUR}/workspaces/{scratch.slug}/"
    version = f"{rest}memories/{top.memories.filter(status='replaced').earliest('id').id}/"
    prose = " ".join(note["text"] for note in notes * (20_000 // len(notes) + 1)).encode()[:1_000_000]
    text, number = prose.decode(errors="ignore"), NUMBER.decode()
    browse = {"name": "korium_browse", "arguments": {"workspace": top.path, "status": "archived", "limit": 100}}
    as_mcp = {"Accept": "application/json, text/event-stream"}
    too_long = {"name": "agent_capture", "arguments": {"workspace": scratch.path, "text": "word " * 1_400_000}}
    rows = (json.dumps(note | {"text": f"{number} {note['text']}"}) for note in notes[:10_000])

    def body(**fields: object) -> bytes:
        return json.dumps(fields).encode()

    def tool_call(call: dict[str, Any]) -> bytes:
        return body(jsonrpc="2.0", id=1, method="tools/call", params=call)

    return {
        "Searches": Load([f"{rest}search/"], body(query=text[:60])),
        "Searches of 2,000 characters, with limit 100": Load([f"{rest}search/"], body(query=text[:2000], limit=100)),
        "Settings and its panels": Load(
            [f"{pages}settings/{part}" for part in ("", "tuning/preview/", "tuning/findings/")]
        ),
        "People, Connect and Home": Load([f"/w/{NEIGHBOUR}/", f"{pages}members/", f"{pages}connect/", pages]),
        "Lists of 1 MB transcripts": Load([f"{rest}memories/?status=archived&limit=100"]),
        "The same over MCP": Load(["/mcp"], tool_call(browse), headers=as_mcp),
        "A history and its copies": Load([f"{version}history/", f"{version}copies/"]),
        "Exports": Load([f"{pages}export/{name}/" for name in FORMATS]),
        "`/healthz`": Load(["/healthz"]),
        "7 MB of `[]`": Load(
            [f"{rest}memories/"], b'{"text": "x", "metadata": {"a": [' + b"[]," * 2_300_000 + b"[]]}}"
        ),
        "7 MB of text over MCP": Load(["/mcp"], tool_call(too_long), headers=as_mcp),
        "Two imports": Load([f"{to_scratch}imports/?name=notes.jsonl"], "\n".join(rows).encode(), 2, once=True),
        "Saves of 1 MB": Load([f"{to_scratch}memories/"], body(text=f"{number} {text}")),
    }


def send(url: str, load: Load, credentials: list[dict[str, str]], pipe: Connection) -> None:
    """Sends the load until told to stop, then reports the replies' statuses."""
    # Real clients would have processors of their own.
    os.nice(19)
    statuses: Counter[object] = Counter()
    numbers = count()

    async def repeat(http: httpx.AsyncClient, place: int) -> None:
        headers = {"Content-Type": "application/json"} | credentials[place] | load.headers
        for turn in range(place, place + 1 if load.once else 10**9):
            body = load.body and load.body.replace(NUMBER, b"%08d" % next(numbers))
            path = load.paths[turn % len(load.paths)]
            try:
                async with http.stream("POST" if body else "GET", path, content=body, headers=headers) as reply:
                    statuses[reply.status_code] += 1
                    async for _ in reply.aiter_raw():
                        pass
            except httpx.HTTPError as error:
                statuses[type(error).__name__] += 1

    async def until_stopped() -> None:
        async with httpx.AsyncClient(base_url=url, timeout=None, trust_env=False) as http:
            clients = [asyncio.create_task(repeat(http, place)) for place in range(load.clients)]
            pipe.send("started")
            await asyncio.to_thread(pipe.recv)
            for client in clients:
                client.cancel()
            await asyncio.wait(clients)

    asyncio.run(until_stopped())
    pipe.send(statuses)


@contextmanager
def sending(url: str, load: Load, credentials: list[dict[str, str]]) -> Iterator[Counter[object]]:
    """In another process, which shares no interpreter lock with the timed searches. Yields the statuses to come."""
    context, statuses = multiprocessing.get_context("fork"), Counter[object]()
    ours, theirs = context.Pipe()
    sender = context.Process(target=send, args=(url, load, credentials, theirs), daemon=True)
    sender.start()
    ours.recv()
    yield statuses
    ours.send("stop")
    statuses.update(ours.recv())
    sender.join()


@contextmanager
def signed_in(user: User, tokens: int) -> Iterator[list[dict[str, str]]]:
    """Yields headers with a session and a token each, so that no rate limit spares the server."""
    browser = Client()
    browser.force_login(user)
    cookie = "; ".join(f"{name}={each.value}" for name, each in browser.cookies.items())
    issued = [bearer_tokens.mint(user, Token.Kind.PERSONAL, "Neighbours benchmark") for _ in range(tokens)]
    try:
        yield [{"Authorization": f"Bearer {each.secret}", "Cookie": cookie} for each in issued]
    finally:
        Token.objects.filter(pk__in=[each.token.pk for each in issued]).update(revoked_at=timezone.now())


@contextmanager
def scratch_workspace(top: Workspace) -> Iterator[Workspace]:
    slug = f"scratch-{secrets.token_hex(4)}"
    scratch = Workspace.objects.create(organization=top.organization, slug=slug, name=slug)
    try:
        yield scratch
    finally:
        stop_jobs(scratch)


def stop_jobs(workspace: Workspace) -> None:
    for job in ImportJob.unfinished_uploads().filter(workspace=workspace):
        job.end(ImportState.STOPPED)
    # Or the workers would go on embedding and reading these for many minutes.
    with transaction.atomic():
        index = lock_index(workspace.id)
        workspace.memories.filter(indexed=False).update(indexed=True)
        EntityScan.objects.update_or_create(index=index, defaults={"next_number": index.next_number})


def web_processes(url: str) -> list[psutil.Process]:
    port = urlsplit(url).port
    listening = {c.pid for c in psutil.net_connections() if c.status == "LISTEN" and c.laddr and c.laddr.port == port}
    # Processes that share a socket are reported as any one of them.
    [owner, *_] = map(psutil.Process, listening)
    parent = owner if owner.children() or "spawn_main" not in " ".join(owner.cmdline()) else owner.parent()
    return [parent, *parent.children()]


def wait_until_idle(web: list[psutil.Process]) -> None:
    """Lets the requests that a load left running end."""
    while any(process.cpu_percent(0.1) > 10 for process in web):
        pass


def wait_for_jobs() -> None:
    """Or the idle figure would be too high."""
    end = time.monotonic() + 120
    work = {kind.name: kind.waiting for kind in tasks.jobs.JOB_KINDS}
    work["counting recalls"] = lambda: SearchRecord.objects.filter(counted=False)
    while waiting := [name for name, undone in work.items() if undone().exists()]:
        if time.monotonic() > end:
            raise SystemExit(f"The home is not idle: it has jobs of {', '.join(waiting)}. Try again later.")
        time.sleep(1)


@dataclass(frozen=True)
class Searched:
    p95: float
    errors: int
    megabytes: float


def search_for(
    seconds: float, clients: Iterator[httpx.Client], queries: Iterator[str], web: list[psutil.Process]
) -> Searched:
    """Searches with a pause of 30 ms after each, and watches the size of the web processes."""
    taken, errors, peak = [], 0, 0
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        start = time.perf_counter()
        try:
            errors += next(clients).post("search/", json={"query": next(queries)}).status_code != 200
        except httpx.HTTPError:
            errors += 1
        taken.append((time.perf_counter() - start) * 1000)
        for process in web:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
        time.sleep(0.03)
    return Searched(float(np.percentile(taken, 95)), errors, peak / 1e6)


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--url", default=settings.KORIUM_PUBLIC_URL, help="where the home is up")
    parser.add_argument("--seconds", type=float, default=8, help="for each kind of load")
    parser.add_argument("--only", nargs="+", default=[""], help="send only the loads whose names start so")
    options = parser.parse_args()
    notes = harness.read_notes(options.notes, options.first)
    queries = cycle(harness.sample_queries(notes, min(2000, len(notes))))
    searched, top = harness.loaded(notes[::10]), neighbours_workspace(notes)
    web = web_processes(options.url)
    address = f"{options.url}/api/v1/orgs/{harness.ORGANIZATION}/workspaces/{searched.slug}/"

    with (
        signed_in(User.objects.get(email=harness.ADMIN), 8) as own,
        signed_in(User.objects.get(email=ADMIN), CLIENTS) as neighbours,
        scratch_workspace(top) as scratch,
    ):
        # Several connections, so that every web process gets some.
        clients = cycle([httpx.Client(base_url=address, headers=each, timeout=60, trust_env=False) for each in own])
        wait_for_jobs()
        search_for(2, clients, queries, web)
        idle = search_for(options.seconds, clients, queries, web)
        print(f"Idle: p95 {idle.p95:.1f} ms, and {idle.megabytes:.0f} MB.\n")
        print(
            "| The neighbour's load | p95, ms | Over idle | Errors | Web, MB | Its replies |\n|---|--:|--:|--:|--:|---|"
        )
        rows = [idle]
        for name, load in loads_on(top, scratch, notes).items():
            if not name.startswith(tuple(options.only)):
                continue
            with sending(options.url, load, neighbours) as statuses:
                rows.append(row := search_for(options.seconds, clients, queries, web))
            cells = f"{row.p95:.1f} | {row.p95 / idle.p95:.1f} | {row.errors} | {row.megabytes:.0f} | {dict(statuses)}"
            print(f"| {name} | {cells} |", flush=True)
            wait_until_idle(web)
            stop_jobs(scratch)
    harness.report("The worst p95 over the idle one", max(row.p95 for row in rows) / idle.p95, at_most=MOST_SLOWDOWN)
    harness.report("Failed searches", sum(row.errors for row in rows), at_most=0)
    harness.report("The largest web process, MB", max(row.megabytes for row in rows), at_most=MOST_MEGABYTES)


if __name__ == "__main__":
    main()
