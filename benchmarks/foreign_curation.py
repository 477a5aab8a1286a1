"""How well Review and Answer serve notes that are not in English, under each model.

    python -m benchmarks.foreign_curation [--misses]

The pairs are in foreign_pairs.toml and the questions in foreign_questions.toml. Nothing is left in the home.
"""

import argparse
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import harness

# isort: split
from django.db import transaction

from memories.core.drafts import Draft
from memories.index.model_change import finish_change
from memories.language.choice import LanguageChange, change_language
from memories.models.index import Language
from memories.models.review import Kind
from memories.save import save_memory
from orgs.access import Actor
from orgs.models import Workspace
from orgs.workspaces.organizations import create_organization
from ranking.answers.answers import answer
from ranking.queries import Query

# The rows of the table, for the kinds that are not contradictions.
PAIR_ROWS = {
    "same": "The same thing twice is no conflict",
    "translation": "A translation is no conflict",
    "apart": "Two different facts raise nothing",
}
CONTRADICTION = "A contradiction is a conflict"
QUESTION_ROWS = {
    "plain": "A question with its note's words is answered",
    "reworded": "A reworded question is answered",
    "english": "A question in English is answered",
    "off-topic": "An off-topic question is not",
    "near": "Nor is one that only resembles a note",
}
TARGETS = {CONTRADICTION: 0.75, QUESTION_ROWS["off-topic"]: 0.85}


@dataclass(frozen=True, slots=True)
class Outcome:
    row: str
    held_out: bool
    right: bool
    details: str


def cases(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"foreign_{name}.toml").read_text(encoding="utf-8"))


def organization_with(language: Language) -> Workspace:
    """Returns the top workspace of a new organization that has chosen this."""
    admin, slug = harness.admin(), f"foreign-curation-{language}"
    create_organization(slug=slug, name=slug, admin_email=harness.ADMIN)
    top = next(each for each in Workspace.objects.filter(organization__slug=slug) if each.is_top)
    change_language(admin, top, LanguageChange(language=language))
    list(finish_change(top.organization_id))
    return top


def inner(top: Workspace, slug: str) -> Workspace:
    return Workspace.objects.create(organization=top.organization, slug=slug, name=slug)


def judge_pairs(admin: Actor, top: Workspace) -> Iterator[Outcome]:
    """Saves each newer note by itself, into a workspace that holds all the older notes of its list."""
    for name, pairs in cases("pairs").items():
        workspace = inner(top, f"pairs-{name}")
        older = [save_memory(admin, workspace, Draft(text=old)).memory.id for _, old, _ in pairs]
        for place, (kind, old, new) in enumerate(pairs):
            with transaction.atomic():
                saved = save_memory(admin, workspace, Draft(text=new))
                transaction.set_rollback(True)
            kinds = {item.kind for item in saved.raised if item.other_id == older[place]}
            right = not kinds if kind == "apart" else (Kind.CONFLICT in kinds) != (kind in PAIR_ROWS)
            row = "English pairs are judged rightly" if name == "en" else PAIR_ROWS.get(kind, CONTRADICTION)
            yield Outcome(row, place % 2 == 1, right, f"{old} | {new}: {[item.reason for item in saved.raised]}")


def ask_questions(admin: Actor, top: Workspace) -> Iterator[Outcome]:
    for name, given in cases("questions").items():
        workspace = inner(top, f"questions-{name}")
        for note in given["notes"]:
            save_memory(admin, workspace, Draft(text=note))
        for place, (kind, question, *expected) in enumerate(given["questions"]):
            first = "".join(each.text for each in answer(admin, workspace, Query(query=question)).statements[:1])
            right = expected[0] in first if expected else not first
            yield Outcome(QUESTION_ROWS[kind], place % 2 == 1, right, f"{question} {first or '(no answer)'}")


def count(outcomes: Iterable[Outcome]) -> str:
    rights = [each.right for each in outcomes]
    return f"{sum(rights)} of {len(rights)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--misses", action="store_true", help="print each wrong outcome that is not held out")
    options, admin = parser.parse_args(), harness.admin()
    for language in Language:
        with transaction.atomic():
            top = organization_with(language)
            outcomes = [*judge_pairs(admin, top), *ask_questions(admin, top)]
            transaction.set_rollback(True)
        print(f"\n{language.label}: held out, and all")
        for row in dict.fromkeys(each.row for each in outcomes):
            group = [each for each in outcomes if each.row == row]
            held_out = [each for each in group if each.held_out]
            print(f"  {row}: {count(held_out)}; {count(group)}")
            for each in group:
                if options.misses and not each.right and not each.held_out:
                    print(f"      {each.details}")
        for row, target in TARGETS.items():
            rights = [each.right for each in outcomes if each.row == row and each.held_out]
            harness.report(row, sum(rights) / len(rights), at_least=target)


if __name__ == "__main__":
    main()
