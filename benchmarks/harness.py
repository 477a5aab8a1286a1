"""What the benchmarks share. Import it first: it sets Django up against the running KORIUM_HOME."""

import gzip
import json
import math
import os
import random
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from korium.launcher.programs import SINGLE_THREADED

os.environ.update(SINGLE_THREADED, DJANGO_SETTINGS_MODULE="korium.settings")

import django

django.setup()

import numpy as np  # noqa: E402
from django.core.management import call_command  # noqa: E402

from orgs.access import Actor  # noqa: E402
from orgs.inputs import parse  # noqa: E402
from orgs.models import Organization, User, Workspace  # noqa: E402
from orgs.workspaces.organizations import create_organization  # noqa: E402
from ranking.queries import Query  # noqa: E402
from ranking.search.schemas import SearchReply  # noqa: E402
from ranking.search.search import search  # noqa: E402

ORGANIZATION = "benchmarks"
ADMIN = "admin@benchmarks.example"

Item = TypeVar("Item")


def arguments(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("notes", type=Path, help="a gzipped JSON Lines file of notes")
    parser.add_argument("--first", type=int, help="use only so many notes, for a quick run")
    return parser


def read_notes(path: Path, first: int | None = None) -> list[dict[str, Any]]:
    with gzip.open(path, "rt") as lines:
        return [json.loads(line) for line in lines][:first]


def sample_queries(notes: Sequence[dict[str, Any]], count: int, seed: int = 2) -> list[str]:
    """Returns the first seven words of notes drawn at random."""
    return [" ".join(note["text"].split()[:7]) for note in random.Random(seed).sample(notes, count)]


def admin() -> Actor:
    if not Organization.objects.filter(slug=ORGANIZATION).exists():
        create_organization(slug=ORGANIZATION, name="Benchmarks", admin_email=ADMIN)
    return Actor(User.objects.get(email=ADMIN))


def workspace_named(slug: str) -> Workspace:
    admin()
    organization = Organization.objects.get(slug=ORGANIZATION)
    return Workspace.objects.get_or_create(organization=organization, slug=slug, defaults={"name": slug})[0]


def import_notes(workspace: Workspace, notes: Sequence[dict[str, Any]]) -> None:
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        file.writelines(json.dumps(note) + "\n" for note in notes)
        file.flush()
        call_command("import", workspace.path, file.name)


def loaded(notes: Sequence[dict[str, Any]], name: str = "notes") -> Workspace:
    """Returns a workspace that holds the notes. It stays in the home for the next benchmark."""
    workspace = workspace_named(f"{name}-{len(notes)}")
    if workspace.memories.count() < len({note["text"] for note in notes}) * 0.99:
        import_notes(workspace, notes)
    return workspace


def tenth_and_all(notes: Sequence[dict[str, Any]]) -> tuple[Workspace, Workspace]:
    return loaded(notes[::10]), loaded(notes)


@dataclass(frozen=True)
class Timing:
    """In milliseconds."""

    p50: float
    p95: float
    mean: float

    def __str__(self) -> str:
        return f"p50 {self.p50:.2f} ms, p95 {self.p95:.2f} ms"


def interleaved(
    ways: Mapping[str, Callable[[Item], object]],
    items: Sequence[Item],
    warm: int = 20,
    before: Callable[[str], object] = lambda name: None,
) -> dict[str, Timing]:
    """Times each way on each item, in shuffled turns, so that noise and warm caches favour none of them."""
    chance = random.Random(0)
    taken: dict[str, list[float]] = {name: [] for name in ways}
    for place, item in enumerate([*items[:warm], *items]):
        for name in chance.sample(list(ways), len(ways)):
            before(name)
            start = time.perf_counter()
            ways[name](item)
            if place >= len(items[:warm]):
                taken[name].append((time.perf_counter() - start) * 1000)
    return {
        name: Timing(float(np.median(times)), float(np.percentile(times, 95)), float(np.mean(times)))
        for name, times in taken.items()
    }


def searcher(workspace: Workspace) -> Callable[[str], SearchReply]:
    """Returns the whole search of a signed-in person: validation, permission, both halves, score and record."""
    actor = admin()
    return lambda text: search(actor, workspace, parse(Query, {"query": text}))


def report(what: str, figure: float, *, at_most: float = math.inf, at_least: float = -math.inf) -> None:
    target = f"at most {at_most:g}" if at_most < math.inf else f"at least {at_least:g}"
    print(f"{what}: {figure:.3f} (target {target}: {'met' if at_least <= figure <= at_most else 'MISSED'})", flush=True)
