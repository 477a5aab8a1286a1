"""How often Answer, without a language model, gives a useful answer or a true "I don't know".

    python -m benchmarks.answers team.json.gz [--misses]

The file is a JSON object whose `documents` maps each path to its Markdown. The questions are in answers.toml.
"""

import argparse
import gzip
import json
import re
import tempfile
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import harness

# isort: split
from django.core.management import call_command

from korium.demo.contents import fill
from orgs.models import Workspace
from ranking.answers.answers import answer
from ranking.queries import Query


@dataclass(frozen=True, slots=True)
class Outcome:
    question: str
    answerable: bool
    held_out: bool
    said: str
    right: bool
    cpu_seconds: float


def workspace_for(name: str, team: Path) -> Workspace:
    """The workspace that a list of questions is asked in, filled on the first run."""
    workspace = harness.workspace_named(f"answers-{name}")
    if workspace.memories.exists():
        return workspace
    if name != "documents":
        fill(workspace, f"{name}.toml", [harness.admin()], agent=harness.admin())
        return workspace
    with tempfile.TemporaryDirectory() as folder:
        for path, text in json.loads(gzip.decompress(team.read_bytes()))["documents"].items():
            file = Path(folder, path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        call_command("import", workspace.path, folder)
    return workspace


def position(phrases: str, said: str) -> int | None:
    found = re.search("|".join(rf"(?<!\w){re.escape(each)}" for each in phrases.split("|")), said, re.IGNORECASE)
    return found.start() if found else None


def is_right(question: dict[str, Any], said: str) -> bool:
    if "expect" not in question:
        return not said
    places = [position(phrases, said) for phrases in question["expect"]]
    outdated = position(question["outdated"], said) if "outdated" in question else None
    return all(place is not None and (outdated is None or place < outdated) for place in places)


def ask(workspace: Workspace, question: dict[str, Any], *, held_out: bool) -> Outcome:
    actor, started = harness.admin(), time.process_time()
    given = answer(actor, workspace, Query(query=question["ask"]))
    seconds = time.process_time() - started
    said = " ".join(statement.text for statement in given.statements)
    return Outcome(question["ask"], "expect" in question, held_out, said, is_right(question, said), seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("team", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each wrong answer that is not held out")
    options = parser.parse_args()
    outcomes = []
    for name, questions in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items():
        workspace = workspace_for(name, options.team)
        outcomes += [ask(workspace, each, held_out=place % 2 == 1) for place, each in enumerate(questions)]

    for each in outcomes:
        if options.misses and not each.right and not each.held_out:
            print(f"{each.question}\n    {each.said or '(no answer)'}")
    groups = {
        "Answerable": [each for each in outcomes if each.answerable],
        "Unanswerable": [each for each in outcomes if not each.answerable],
        "Held out": [each for each in outcomes if each.held_out],
    }
    for name, group in groups.items():
        print(f"{name}: {sum(each.right for each in group)} of {len(group)}")
    print(f"Median CPU time: {median(each.cpu_seconds for each in outcomes) * 1000:.0f} ms")
    harness.report("Right", sum(each.right for each in outcomes) / len(outcomes), at_least=0.8)


if __name__ == "__main__":
    main()
