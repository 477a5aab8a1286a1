"""Finding one note among very many: the newest of several near-identical updates, and a half-remembered note."""

import json
import math
import random
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from benchmarks import harness

# isort: split
from django.utils import timezone

from memories.sameness import note_digest
from orgs.models import Workspace
from ranking.queries import Query
from ranking.score import fade
from ranking.search.search import retrieve

STRENGTHS = (0.0, 0.2, 0.5, 1.0)
RECALLED_WORDS = 4
HALF_REMEMBERED = 300


def half_remembered(texts: Sequence[str], count: int, stray_words: int) -> list[tuple[str, str]]:
    """Returns queries of a few words of a note, in order, followed by words from other notes."""
    chance = random.Random(1)
    worded = [(text, words) for text in texts if len(words := [w for w in text.split() if len(w) > 2]) >= 8]
    questions = []
    for text, words in chance.sample(worded, min(count, len(worded))):
        recalled = [words[place] for place in sorted(chance.sample(range(len(words)), RECALLED_WORDS))]
        stray = [chance.choice(chance.choice(worded)[1]) for _ in range(stray_words)]
        questions.append((" ".join(recalled + stray), text))
    return questions


def print_row(name: str, workspace: Workspace, questions: Sequence[tuple[str, str]]) -> None:
    """Prints the mean reciprocal rank at each strength, and how many answers were on the page."""
    actor, today = harness.admin(), timezone.now().date()
    reciprocals: dict[float, list[float]] = {strength: [] for strength in STRENGTHS}
    for text, answer in questions:
        query = Query(query=text)
        candidates, wanted = retrieve(actor, workspace, query).candidates, note_digest(answer)
        for strength, so_far in reciprocals.items():
            page = fade(candidates, enabled=True, strength=strength, today=today)[: query.limit]
            ranks = (rank for rank, scored in enumerate(page, 1) if scored.candidate.hit.memory_digest == wanted)
            so_far.append(1 / next(ranks, math.inf))
    cells = [f"{mean(each):.2f} ({sum(map(bool, each))})" for each in reciprocals.values()]
    print(f"| {name} ({len(questions)}) |", " | ".join(cells), "|")


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("questions", type=Path, help="a JSON list, each with `query` and the text of the `newest` note")
    options = parser.parse_args()
    notes = harness.read_notes(options.notes, options.first)
    workspace, texts = harness.loaded(notes), [note["text"] for note in notes]
    updates = [(each["query"], each["newest"]) for each in json.loads(options.questions.read_text())]
    print("| MRR (answers on the page) at strength |", " | ".join(f"{strength:g}" for strength in STRENGTHS), "|")
    print("|---" * (len(STRENGTHS) + 1) + "|")
    print_row("The newest update", workspace, updates)
    print_row('The same with "latest"', workspace, [(f"{query} latest", newest) for query, newest in updates])
    print_row("Four words of a note", workspace, half_remembered(texts, HALF_REMEMBERED, stray_words=0))
    print_row("The same with a stray word", workspace, half_remembered(texts, HALF_REMEMBERED, stray_words=1))


if __name__ == "__main__":
    main()
