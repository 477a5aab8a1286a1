"""Every page of a workspace, on all the notes and on a tenth of them: time to render, and queries.

Exits non-zero if a page takes more than three times as long on all of them, or makes more queries.
"""

import logging
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.http import HttpResponseBase
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver, reverse

from benchmarks import harness
from orgs.models import Workspace
from ranking.models.tuning import Question
from ranking.tuning.questions import NewQuestion, save_question

MOST_GROWTH = 3
QUESTIONS = 10


def addresses(workspace: Workspace, query: str, tags: list[str]) -> Iterator[tuple[str, str]]:
    """Each route under a workspace that needs no id but a memory's, then the variants that cost differently."""
    memory = workspace.memories.filter(status="current").latest("saved_at")
    known = {**workspace.url_kwargs, "memory_id": memory.id}
    for name, ([(pattern, parameters), *_], *_) in get_resolver().reverse_dict.items():
        if isinstance(name, str) and pattern.startswith("w/") and set(parameters) <= known.keys():
            yield name, reverse(name, kwargs={parameter: known[parameter] for parameter in parameters})
    filters = [{"type": "drift"}, {"author": harness.ADMIN}, {"status": "archived"}, {"tag": "unused"}]
    variants = [("search", {"q": query}), ("answer", {"q": query})]
    variants += [("memories", chosen) for chosen in [*filters, *({"tag": tag} for tag in tags)]]
    for name, parameters in variants:
        address = reverse(name, kwargs=workspace.url_kwargs, query=parameters)
        yield f"{name}?{address.partition('?')[2][:30]}", address


def save_the_same_questions(tenth: Workspace, whole: Workspace) -> None:
    """The Settings page asks every saved question, so the two must differ in their notes alone."""
    texts = list(tenth.memories.filter(status="current").order_by("digest").values_list("digest", "text")[:QUESTIONS])
    for workspace in (tenth, whole):
        Question.objects.filter(workspace=workspace).delete()
        for digest, text in texts:
            question = NewQuestion(
                query=" ".join(text.split()[:7]), expected=[workspace.memories.get(digest=digest).id]
            )
            save_question(harness.admin(), workspace, question)


def is_page(reply: HttpResponseBase) -> bool:
    if reply.status_code >= 500:
        raise SystemExit(f"A page answered {reply.status_code}.")
    return reply.status_code == 200 and not reply.streaming and reply["Content-Type"].startswith("text/html")


def count_queries(client: Client, address: str) -> int:
    with CaptureQueriesContext(connection) as queries:
        client.get(address)
    return len(queries)


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--only", nargs="+", default=[""], help="measure only the pages whose names start so")
    options = parser.parse_args()
    notes = harness.read_notes(options.notes, options.first)
    workspaces = harness.tenth_and_all(notes)
    # Rolled back, so that the home keeps its own questions and no record of these visits.
    with transaction.atomic():
        save_the_same_questions(*workspaces)
        failed = compare(workspaces, notes, options.only, options.rounds)
        transaction.set_rollback(True)
    sys.exit(f"These grow with the data: {', '.join(failed)}" if failed else None)


def compare(workspaces: Sequence[Workspace], notes: list[dict[str, Any]], only: list[str], rounds: int) -> list[str]:
    """Prints the table, and returns the pages that grow."""
    query = harness.sample_queries(notes, 1)[0]
    tags = sorted({tag for note in notes for tag in note.get("tags", [])})[:5]
    tenth, whole = (dict(addresses(workspace, query, tags)) for workspace in workspaces)
    logging.disable(logging.WARNING)
    client = Client(headers={"Host": settings.KORIUM_PUBLIC_URL.partition("//")[2]})
    client.force_login(harness.admin().user)

    print("| Page | A tenth, ms | All, ms | Ratio | Queries |\n|---|--:|--:|--:|--:|")
    failed, skipped = [], []
    for name in sorted(name for name in whole if name.startswith(tuple(only))):
        if not is_page(client.get(whole[name])):
            skipped.append(name)
            continue
        pair = {"tenth": tenth[name], "all": whole[name]}
        ways = {size: partial(lambda address, _: client.get(address), address) for size, address in pair.items()}
        times = harness.interleaved(ways, range(rounds), warm=2)
        ratio = times["all"].p50 / times["tenth"].p50
        few, many = (count_queries(client, address) for address in pair.values())
        print(f"| {name} | {times['tenth'].p50:.1f} | {times['all'].p50:.1f} | {ratio:.2f} | {few}, {many} |")
        if ratio > MOST_GROWTH or many > few:
            failed.append(name)
    print(f"\nNot pages (actions, redirects and downloads): {', '.join(skipped)}")
    return failed


if __name__ == "__main__":
    main()
