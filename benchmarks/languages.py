"""Search in many languages, with both models, through the real search.

    python -m benchmarks.languages [XQUAD_FOLDER] [--every 4] [--languages de ru zh]

The first tables are for the held-out half of team_notes/. With a folder that holds XQuAD's `xquad.de.json` and so on
(Artetxe, Ruder and Yogatama; google-deepmind/xquad), its paragraphs are saved as notes and its questions asked.
The workspaces stay in the home, so a second run only searches.
"""

import argparse
import contextlib
import hashlib
import io
import json
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks import harness

# isort: split
from memories.index.model_change import finish_change
from memories.language.choice import LanguageChange, change_language
from memories.models.index import Language
from orgs.inputs import parse
from orgs.models import Organization, Workspace
from orgs.workspaces.organizations import create_organization
from ranking.queries import Query
from ranking.search.search import search

TOP = 5
XQUAD_LANGUAGES = ("en", "de", "es", "tr", "ru", "ar", "hi", "zh")
KINDS = ("A plain question", "Keywords", "A paraphrase", "A paraphrase in English")
OFF_TOPIC = "Off topic"
IN_THE_MIX = 12


class Question(NamedTuple):
    kind: str
    query: str
    answer: str | None = None
    """The text of the note that answers it."""


class Outcome(NamedTuple):
    """Whether each way has the answer in its top five, and what is weak."""

    whole: bool
    meaning: bool
    words: bool
    trusted: bool
    """The answer is in the top five and not weak."""
    all_weak: bool


@dataclass(frozen=True, slots=True)
class Collection:
    name: str
    notes: list[str]
    questions: list[Question]


def team_notes(*, held_out: bool = True) -> list[Collection]:
    """Returns a collection for each language, and one that mixes the first notes of all. See team_notes/README.md."""
    files = sorted(Path(__file__).with_name("team_notes").glob("*.toml"))
    sets = {file.stem: tomllib.loads(file.read_text(encoding="utf-8")) for file in files}
    mixed = {
        "notes": [row for each in sets.values() for row in each["notes"][:IN_THE_MIX]],
        "off_topic": [query for each in sets.values() for query in each["off_topic"]],
    }
    collections = []
    for name, each in (sets | {"mixed": mixed}).items():
        questions = [
            Question(kind, query, note)
            for note, *queries in each["notes"][held_out::2]
            for kind, query in zip(KINDS, queries, strict=False)
        ]
        questions += [Question(OFF_TOPIC, query) for query in each["off_topic"][held_out::2]]
        collections.append(Collection(name, [note for note, *_ in each["notes"]], questions))
    return collections


def xquad(folder: Path, language: str, every: int, first: int = 0) -> Collection:
    def paragraphs(language: str) -> list[tuple[str, list[str]]]:
        articles = json.loads((folder / f"xquad.{language}.json").read_bytes())["data"]
        return [
            (paragraph["context"].strip("\ufeff \n"), [each["question"] for each in paragraph["qas"]])
            for article in articles
            for paragraph in article["paragraphs"]
        ]

    own, english = paragraphs(language), paragraphs("en")
    rows = [
        (note, *both)
        for (note, asked), (_, in_english) in zip(own, english, strict=True)
        for both in zip(asked, in_english, strict=True)
    ][first::every]
    questions = [Question("own", query, note) for note, query, _ in rows]
    questions += [Question("English", query, note) for note, _, query in rows if language != "en"]
    return Collection(language, [note for note, _ in own], questions)


def organization_for(language: Language) -> Organization:
    actor, slug = harness.admin(), f"benchmarks-{language}"
    if not Organization.objects.filter(slug=slug).exists():
        create_organization(slug=slug, name=slug, admin_email=harness.ADMIN)
    top = next(each for each in Workspace.objects.filter(organization__slug=slug) if each.is_top)
    change_language(actor, top, LanguageChange(language=language))
    list(finish_change(top.organization_id))
    return top.organization


def workspace_with(organization: Organization, notes: Sequence[str]) -> Workspace:
    slug = hashlib.sha256(repr(notes).encode()).hexdigest()[:12]
    workspace = Workspace.objects.get_or_create(organization=organization, slug=slug, defaults={"name": slug})[0]
    if workspace.memories.count() < len(notes):
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            harness.import_notes(workspace, [{"text": note} for note in notes])
    return workspace


def outcomes(organization: Organization, collection: Collection) -> dict[str, list[Outcome]]:
    actor, workspace = harness.admin(), workspace_with(organization, collection.notes)
    ids = dict(workspace.memories.values_list("text", "id"))
    found = defaultdict(list)
    for kind, query, answer in collection.questions:
        reply = search(actor, workspace, parse(Query, {"query": query, "explain": True}), record=False)
        wanted = ids[answer] if answer else None
        top = [result for result in reply.results[:TOP] if result.memory_id == wanted]
        competing = [result for result in reply.candidates or () if result.memory_id == wanted]
        found[kind].append(
            Outcome(
                whole=bool(top),
                meaning=any(0 < (result.meaning_rank or 0) <= TOP for result in competing),
                words=any(0 < (result.word_rank or 0) <= TOP for result in competing),
                trusted=any(not result.weak for result in top),
                all_weak=all(result.weak for result in reply.results),
            )
        )
    return found


def share(found: Sequence[Outcome], field: str) -> str:
    return f"{mean(getattr(each, field) for each in found):.2f}" if found else ""


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(headings)} |\n|---{'|--:' * (len(headings) - 1)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def print_team_notes(language: Language, found: Mapping[str, Mapping[str, list[Outcome]]]) -> None:
    others = [each for name, each in found.items() if name not in {"en", "mixed"}]
    columns = {**found, "All but en and mixed": {k: [o for each in others for o in each[k]] for k in found["mixed"]}}
    measures = [(f"{OFF_TOPIC}: every result is weak", OFF_TOPIC, "all_weak")]
    for kind in KINDS:
        measures += [(f"{kind}: top five", kind, "whole"), ("… and not weak", kind, "trusted")]
        measures += [(f"… by {half} alone", kind, half) for half in ("meaning", "words")]
    rows = [[name, *(share(each[kind], field) for each in columns.values())] for name, kind, field in measures]
    counts = [[f"Questions: {kind}", *(len(each[kind]) for each in columns.values())] for kind in found["mixed"]]
    print_table(f"Team notes, {language.label}", ["", *columns], rows + counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("xquad", type=Path, nargs="?")
    parser.add_argument("--every", type=int, default=4, metavar="N", help="ask every Nth of XQuAD's 1,190 questions")
    parser.add_argument("--languages", nargs="+", default=XQUAD_LANGUAGES, metavar="CODE", help="of XQuAD")
    options = parser.parse_args()
    organizations = {language: organization_for(language) for language in Language}

    for language, organization in organizations.items():
        print_team_notes(language, {each.name: outcomes(organization, each) for each in team_notes()})
    if not options.xquad:
        return
    collections = [xquad(options.xquad, code, options.every) for code in options.languages]
    halves = ("whole", "meaning", "words")
    for language, organization in organizations.items():
        found = ((each.name, outcomes(organization, each)) for each in collections)
        print_table(
            f"XQuAD recall@{TOP}, {language.label}",
            ["Notes", *halves, *(f"{half}, asked in English" for half in halves), "whole and not weak"],
            (
                [
                    name,
                    *(share(of[k], half) for k in ("own", "English") for half in halves),
                    share(of["own"], "trusted"),
                ]
                for name, of in found
            ),
        )


if __name__ == "__main__":
    main()
