"""The five ranking models on questions about the latest update, and on LoCoMo, from one retrieval per question.

Each is asked on the day of its newest memory, and nothing has been recalled, confirmed or linked before.
"""

import gzip
import json
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks import harness
from memories.core.drafts import Draft
from memories.index.hit import Hit
from memories.index.rebuild import embed_memory
from memories.save import save_memory
from orgs.models import Workspace
from ranking.fade.setting import Setting
from ranking.formulas.registry import FORMULAS
from ranking.queries import Query
from ranking.search.ordering import order
from ranking.search.search import retrieve
from ranking.tuning.quality import Quality
from ranking.tuning.retrievals import PAGE

SETTINGS = {
    "`fade`, switched off": Setting(False, 0.2, "fade", 0),
    "`fade` at 0.2": Setting(True, 0.2, "fade", 0),
    "`fade` at 1": Setting(True, 1.0, "fade", 0),
    **{f"`{model}`": Setting(True, 0.2, model, 0) for model in FORMULAS},
}


def newest_day(workspace: Workspace) -> date:
    return workspace.memories.latest("saved_at").saved_at.date()


def pages(workspace: Workspace, query: str, day: date) -> Iterator[tuple[str, list[Hit]]]:
    retrieval = retrieve(harness.admin(), workspace, Query(query=query))
    for name, setting in SETTINGS.items():
        yield name, [scored.candidate.hit for scored in order(retrieval, setting, day)[:PAGE]]


def update_ranks(notes: Path, questions: list[dict[str, Any]]) -> dict[str, list[int | None]]:
    workspace = harness.loaded([note for note in harness.read_notes(notes) if note["type"] == "drift"], "updates")
    day, ranks = newest_day(workspace), defaultdict(list)
    for question in questions:
        answer = workspace.memories.get(text=question["newest"]).id
        for name, page in pages(workspace, question["query"], day):
            ranks[name].append(next((rank for rank, hit in enumerate(page, 1) if hit.memory_id == answer), None))
    return ranks


def conversation_recalls(conversations: list[dict[str, Any]]) -> dict[str, list[float]]:
    recalls = defaultdict(list)
    for conversation in conversations:
        workspace, keys = harness.workspace_named(f"conversation-{conversation['name']}"), {}
        for chat in conversation["transcripts"]:
            said = [{field: turn[field] for field in ("speaker", "text")} for turn in chat["turns"]]
            memory = save_memory(harness.admin(), workspace, Draft(turns=said, saved_at=chat["saved_at"])).memory
            embed_memory(memory.id)
            keys |= {turn["id"]: (memory.id, number) for number, turn in enumerate(chat["turns"], 1)}
        day = newest_day(workspace)
        for question in conversation["questions"]:
            for name, page in pages(workspace, question["question"], day):
                found = {hit.key for hit in page}
                recalls[name].append(mean(keys.get(turn) in found for turn in question["evidence"]))
    return recalls


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path, help="a gzipped JSON Lines file, whose drift notes are the updates")
    parser.add_argument("questions", type=Path, help="a JSON list, each with `query` and the text of the `newest`")
    parser.add_argument("locomo", type=Path, help="as for benchmarks/recall.py")
    options = parser.parse_args()
    questions = json.loads(options.questions.read_text())
    ranks = update_ranks(options.notes, questions)
    recalls = conversation_recalls(json.loads(gzip.decompress(options.locomo.read_bytes())))

    print(f"{len(questions)} update questions, {len(recalls['`trust`'])} LoCoMo questions\n")
    print("| Model | Updates: MRR | Updates: answered first | LoCoMo: recall@10 |\n|---|---|---|---|")
    for name in SETTINGS:
        quality = Quality.of(ranks[name])
        print(f"| {name} | {quality.mrr:.2f} | {quality.hit_at_1:.2f} | {mean(recalls[name]):.3f} |")


if __name__ == "__main__":
    main()
