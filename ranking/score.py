"""The Memories Fade score: a pure function of the candidates, the setting and the day."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from enum import StrEnum
from typing import NamedTuple, Protocol, TypeVar

from memories.age import age_days
from memories.index.hit import Hit
from memories.types import HALF_LIFE_DAYS

IMPORTANCE_WEIGHT = 0.6
PAGES_KEPT = 3


class Origin(StrEnum):
    FIRST_PAGE = "first_page"
    LINKED = "linked"
    BELOW_PAGE = "below_page"


class Candidate(NamedTuple):
    """A result that may compete. Nothing in it depends on the setting."""

    hit: Hit
    origin: Origin
    fused_score: float
    word_rank: int | None = None
    meaning_rank: int | None = None
    weak: bool = False


class Scored(NamedTuple):
    candidate: Candidate
    age_days: int
    freshness: float
    match: float
    base_score: float
    fade_part: float
    final_score: float
    parts: tuple[tuple[str, float], ...] = ()
    """The named parts of another ranking model's score."""


class Aged(Protocol):
    @property
    def base_score(self) -> float: ...
    @property
    def freshness(self) -> float: ...


AgedT = TypeVar("AgedT", bound=Aged)


def freshness(label: str, age_days: int) -> float:
    return 0.5 ** (age_days / HALF_LIFE_DAYS[label]) if label in HALF_LIFE_DAYS else 1.0


def fade_part(strength: float, freshness: float) -> float:
    # Subtracted from zero, since negating a zero would give -0.0.
    return 0.0 - strength * (1 - freshness)


def fade(candidates: Sequence[Candidate], *, enabled: bool, strength: float, today: date) -> list[Scored]:
    """Score everything that competes, best first."""
    first_page = [candidate for candidate in candidates if candidate.origin is Origin.FIRST_PAGE]
    if not first_page:
        return []
    weakest = min(candidate.fused_score for candidate in first_page)
    best = max(candidate.fused_score for candidate in first_page)

    def match_of(candidate: Candidate) -> float:
        if candidate.origin is Origin.LINKED:
            return 0.0
        if best == weakest:
            return 1.0
        return 0.0 if candidate.origin is Origin.BELOW_PAGE else (candidate.fused_score - weakest) / (best - weakest)

    lowest_base = min(match_of(candidate) + IMPORTANCE_WEIGHT * candidate.hit.importance for candidate in first_page)

    def scored(candidate: Candidate) -> Scored:
        match = match_of(candidate)
        base_score = match + IMPORTANCE_WEIGHT * candidate.hit.importance
        if candidate.origin is Origin.BELOW_PAGE:
            base_score = min(lowest_base, base_score)
        age = age_days(candidate.hit.fresh_from, today)
        fresh = freshness(candidate.hit.type, age)
        lost = fade_part(strength if enabled else 0.0, fresh)
        return Scored(candidate, age, fresh, match, base_score, lost, base_score + lost)

    return best_first(
        scored(candidate) for candidate in candidates if enabled or candidate.origin is not Origin.BELOW_PAGE
    )


def best_first(results: Iterable[Scored]) -> list[Scored]:
    return sorted(results, key=lambda result: (-result.final_score, _on_a_tie(result)))


def at_each_strength(results: Iterable[Scored], strengths: Iterable[float]) -> Iterator[list[Scored]]:
    """Reorders results that `fade` scored with the switch on, once for each strength. They keep their own scores."""
    tied = in_tie_order(results)
    return (at_strength(tied, strength) for strength in strengths)


def at_strength(tied: Sequence[AgedT], strength: float) -> list[AgedT]:
    """Orders results that are `in_tie_order`, which a stable sort keeps. Only `fade_part` depends on the strength."""
    return sorted(tied, key=lambda result: -(result.base_score + fade_part(strength, result.freshness)))


def in_tie_order(results: Iterable[Scored]) -> list[Scored]:
    return sorted(results, key=_on_a_tie)


def _on_a_tie(result: Scored) -> tuple[bool, float, tuple[int, str]]:
    """The sort key for equal scores. It holds no date or id, or age would matter with the switch off."""
    candidate = result.candidate
    return candidate.origin is Origin.BELOW_PAGE, -candidate.fused_score, candidate.hit.digest
