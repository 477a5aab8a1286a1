"""Recall@10 on LoCoMo by question category: Korium's real search beside its peers, in one run.

    python -m benchmarks.recall locomo.json.gz [--reranker cross-encoder/ms-marco-MiniLM-L6-v2] [--no-peers]
    python -m benchmarks.recall locomo.json.gz --hindsight --every 5

mem0 and LanceDB need benchmarks/requirements.txt, and Hindsight needs benchmarks/requirements-hindsight.txt.
The file is a list of conversations, each with `name`, `transcripts` (`saved_at`, and `turns` of `id`, `speaker` and
`text`) and `questions` (`question`, `category`, and `evidence`, the ids of the turns that answer it).
"""

import argparse
import gzip
import json
import tempfile
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import mean, median
from typing import Any

from benchmarks import harness

# isort: split
import numpy as np
from django.test import override_settings

from benchmarks.peers import Hindsight, LanceHybrid, Mem0, Turn
from korium.launcher.home import Home
from memories.core.drafts import Draft
from memories.index.embedding import embedder
from memories.index.rebuild import embed_memory
from memories.index.reranker import Reranker
from memories.save import save_memory

CATEGORIES = {4: "Single-hop", 1: "Multi-hop", 2: "Temporal", 3: "Open-domain"}
HINDSIGHTS_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

Conversation = dict[str, Any]
Search = Callable[[str], list[str]]
"""From a question to the ids of ten turns."""


@dataclass(frozen=True, slots=True)
class Answer:
    category: int
    recall: float
    seconds: float


def korium_searches(conversation: Conversation, reranker: str | None) -> Iterator[tuple[str, Search]]:
    # A new workspace each time, since saving a transcript again would make it fresh.
    workspace = harness.workspace_named(f"locomo-{uuid.uuid4().hex[:8]}")
    actor, search = harness.admin(), harness.searcher(workspace)
    turn_ids = {}
    for transcript in conversation["transcripts"]:
        turns = [{"speaker": turn["speaker"], "text": turn["text"]} for turn in transcript["turns"]]
        memory = save_memory(actor, workspace, Draft(turns=turns, saved_at=transcript["saved_at"])).memory
        if not memory.indexed:
            embed_memory(memory.id)  # Without waiting for a worker.
        turn_ids |= {(memory.id, number): turn["id"] for number, turn in enumerate(transcript["turns"], 1)}

    def ask(question: str) -> list[str]:
        return [turn_ids[hit.memory_id, hit.turn] for hit in search(question).results]

    with override_settings(KORIUM_RERANKER_MODEL=""):
        yield "Korium", ask
    if reranker:
        with override_settings(KORIUM_RERANKER_MODEL=reranker):
            yield "Korium with the reranker", ask


def database_url() -> str:
    return Home.current().environment()["DATABASE_URL"]


def peer_searches(conversation: Conversation) -> Iterator[tuple[str, Search]]:
    turns = [turn for transcript in conversation["transcripts"] for turn in transcript["turns"]]
    texts = [f"{turn['speaker']}: {turn['text']}" for turn in turns]
    by_text = embedder().embed_all(texts)
    data = (texts, np.array([by_text[text] for text in texts]), embedder().embed)
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(LanceHybrid(*data, folder=Path(folder))) as lance,
        closing(Mem0(*data, folder=Path(folder), database_url=database_url())) as mem0,
    ):
        for peer in (lance, mem0):
            yield peer.name, lambda question, peer=peer: [turns[position]["id"] for position in peer.search(question)]


def hindsight_searches(hindsight: Hindsight, conversation: Conversation) -> Iterator[tuple[str, Search]]:
    turns = {
        turn["id"]: Turn(turn["speaker"], turn["text"], datetime.fromisoformat(transcript["saved_at"]))
        for transcript in conversation["transcripts"]
        for turn in transcript["turns"]
    }
    hindsight.load(list(turns.values()))
    ids = list(turns)
    yield hindsight.name, lambda question: [ids[position] for position in hindsight.search(question)]


def answer(search: Search, question: dict[str, Any]) -> Answer:
    started = time.perf_counter()
    found = search(question["question"])
    seconds = time.perf_counter() - started
    return Answer(question["category"], len({*found} & {*question["evidence"]}) / len(question["evidence"]), seconds)


def print_table(answers: dict[str, list[Answer]]) -> None:
    asked = [each.category for each in answers["Korium"]]
    categories = [category for category in CATEGORIES if category in asked]
    headings = [f"All ({len(asked)})", *(f"{CATEGORIES[c]} ({asked.count(c)})" for c in categories), "Median ms"]
    print("| Search |", " | ".join(headings), "|")
    print("|---" * (len(headings) + 1) + "|")
    for name, given in answers.items():
        groups = [given, *([each for each in given if each.category == category] for category in categories)]
        recalls = " | ".join(f"{mean(each.recall for each in group):.3f}" for group in groups)
        print(f"| {name} | {recalls} | {median(each.seconds for each in given) * 1000:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--reranker", metavar="MODEL", help="also measure Korium with this cross-encoder")
    peers = parser.add_mutually_exclusive_group()
    peers.add_argument("--no-peers", action="store_true")
    peers.add_argument("--hindsight", action="store_true", help="compare with Hindsight, not mem0 and LanceDB")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="ask every Nth question of a conversation")
    parser.add_argument("--conversations", type=int, metavar="N", help="use only the first N, for a quick run")
    options = parser.parse_args()
    conversations = json.loads(gzip.decompress(options.locomo.read_bytes()))[: options.conversations]

    answers = defaultdict(list)
    with ExitStack() as stack:
        searchers = [partial(korium_searches, reranker=options.reranker)]
        if options.hindsight:
            rerank = Reranker(HINDSIGHTS_RERANKER, "model.safetensors").scores
            hindsight = stack.enter_context(closing(Hindsight(embedder().embed, rerank, database_url=database_url())))
            searchers.append(partial(hindsight_searches, hindsight))
        elif not options.no_peers:
            searchers.append(peer_searches)
        for conversation in conversations:
            for name, search in chain.from_iterable(searches(conversation) for searches in searchers):
                answers[name] += [answer(search, question) for question in conversation["questions"][:: options.every]]
    print_table(answers)


if __name__ == "__main__":
    main()
