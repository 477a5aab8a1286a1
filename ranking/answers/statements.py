"""The sentences of an answer, and the numbering of their sources."""

from collections.abc import Sequence
from dataclasses import dataclass

from ranking.search.schemas import Result


@dataclass(frozen=True, slots=True)
class Claim:
    """One sentence of an answer, and the results that it rests on."""

    text: str
    sources: list[Result]


@dataclass(frozen=True, slots=True)
class Statement:
    """A claim whose sources are numbered from 1."""

    text: str
    citations: list[int]


def numbered(claims: Sequence[Claim]) -> tuple[list[Statement], list[Result]]:
    """Returns the statements, and their sources in the order in which they are first cited."""
    sources: list[Result] = []
    for source in (source for claim in claims for source in claim.sources):
        if source not in sources:
            sources.append(source)
    statements = [Statement(each.text, sorted({sources.index(one) + 1 for one in each.sources})) for each in claims]
    return statements, sources
