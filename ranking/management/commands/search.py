from argparse import ArgumentParser
from typing import Any

from orgs.access import OPERATOR, Right, access_path
from orgs.commands import KoriumCommand
from orgs.inputs import parse
from ranking.formulas.registry import arithmetic
from ranking.queries import Query
from ranking.score import IMPORTANCE_WEIGHT
from ranking.search.schemas import Result
from ranking.search.search import search


class Command(KoriumCommand):
    help = "Search a workspace, and print a page with the parts of each score."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("workspace", metavar="ORG/WORKSPACE")
        parser.add_argument("query", metavar="QUERY", nargs="+")
        parser.add_argument("--limit", type=int, default=10)
        parser.add_argument("--type", dest="types", action="append", default=[], help="may be repeated")
        parser.add_argument("--tag", dest="tags", action="append", default=[], help="may be repeated")
        parser.add_argument("--also", action="append", default=[], metavar="WORKSPACE", help="may be repeated")
        parser.add_argument("--scope", default="", help="only this scope and the memories that have none")
        parser.add_argument("--since", metavar="DATE", help="only what was saved from this ISO date or time on")
        parser.add_argument("--until", metavar="DATE", help="only what was saved before this time, or up to this date")
        parser.add_argument("--timezone", metavar="ZONE", help="the IANA zone in which dates are read; by default UTC")
        parser.add_argument("--literal", action="store_true", help='read no period, "latest" or slip into the query')
        parser.add_argument("--json", action="store_true", help="print what the REST route would reply")

    def handle(self, *args: Any, **options: Any) -> None:
        asked = {name: options[name] for name in Query.model_fields if name in options}
        query = parse(Query, asked | {"query": " ".join(options["query"])})
        found = search(OPERATOR, access_path(OPERATOR, options["workspace"], Right.READ), query)
        if found.notice:
            self.stderr.write(found.notice)
        if options["json"]:
            self.stdout.write(found.model_dump_json(indent=2))
            return
        switch = "on" if found.fade.enabled else "off"
        self.stdout.write(f"Search {found.search_id}: model {found.model}, Fade {switch} at {found.fade.strength:g}")
        if understood := found.understood.in_words():
            self.stdout.write(f"Understood: {_one_line('; '.join(understood))}")
        for rank, result in enumerate(found.results, 1):
            lines = [_one_line(_named(result)), _facts(result), _arithmetic(found.model, result)]
            self.stdout.write(f"\n{rank:>3}. " + "\n     ".join(lines))
        if not found.results:
            self.stdout.write("Nothing was found.")


def _one_line(text: str) -> str:
    # Control characters in a memory must not drive the reader's terminal.
    printable = " ".join("".join(character if character.isprintable() else " " for character in text).split())
    return printable if len(printable) <= 200 else f"{printable[:199]}…"


def _named(result: Result) -> str:
    name = " › ".join(filter(None, dict.fromkeys([result.title, result.heading])))
    return f"{name}: {result.text}" if name else result.text


def _facts(result: Result) -> str:
    facts = [
        f"{result.type}, saved {result.saved_at:%Y-%m-%d}",
        f"{result.memory_id} turn {result.turn}" if result.turn else str(result.memory_id),
        result.scope and f"scope {_one_line(result.scope)}",
        "weak" * result.weak,
        f"probably updated by {result.newer}" if result.newer else "",
        *(f"conflicts with {other}" for other in result.conflicts),
    ]
    return ", ".join(filter(None, facts))


def _arithmetic(model: str, result: Result) -> str:
    if result.parts:
        calculation = arithmetic(model, result.parts, 3)
        return f"final_score {result.final_score:.3f} = {calculation} (fade_part {result.fade_part:.3f})"
    parts = f"match {result.match:.3f}, importance {IMPORTANCE_WEIGHT} × {result.importance:g}, {result.origin}"
    total = f"final_score {result.final_score:.3f} = base_score {result.base_score:.3f}"
    return f"{total} + fade_part {result.fade_part:.3f} ({parts})"
