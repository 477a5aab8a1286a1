"""Scoring every strength from one retrieval per question, and what that recommends."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from orgs.access import Actor
from orgs.models import Workspace
from ranking.score import at_each_strength
from ranking.tuning.quality import Quality, reciprocal
from ranking.tuning.questions import SavedQuestion
from ranking.tuning.retrievals import PAGE, STRENGTHS, ask, faded, strengths_with

ENOUGH_QUESTIONS = 5


class Verdict(StrEnum):
    TOO_LOW = "too_low"
    TOO_HIGH = "too_high"
    ABOUT_RIGHT = "about_right"


@dataclass(frozen=True, slots=True)
class Outcome:
    question: SavedQuestion
    ranks: Mapping[float, int | None]
    """By strength."""


@dataclass(frozen=True, slots=True)
class Findings:
    outcomes: Sequence[Outcome]
    today: float
    """The strength in force: 0 with the switch off."""
    curve: Mapping[float, Quality]
    recommended: float

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], today: float) -> "Findings":
        curve = {s: Quality.of([outcome.ranks[s] for outcome in outcomes]) for s in strengths_with(today)}
        # Rounded, so that sums which differ only in their last bit count as equal.
        recommended = min(curve, key=lambda s: (-round(curve[s].mrr, 12), round(abs(s - today), 12), s))
        return cls(outcomes, today, curve, recommended)

    @property
    def points(self) -> dict[float, Quality]:
        return {strength: self.curve[strength] for strength in STRENGTHS}

    @property
    def diagnosis(self) -> Verdict:
        if self.recommended == self.today:
            return Verdict.ABOUT_RIGHT
        return Verdict.TOO_LOW if self.recommended > self.today else Verdict.TOO_HIGH

    @property
    def better(self) -> int:
        return sum(self._gain(outcome) > 0 for outcome in self.outcomes)

    @property
    def worse(self) -> int:
        return sum(self._gain(outcome) < 0 for outcome in self.outcomes)

    @property
    def too_few(self) -> bool:
        return len(self.outcomes) < ENOUGH_QUESTIONS

    @property
    def is_flat(self) -> bool:
        return all(len(set(outcome.ranks.values())) == 1 for outcome in self.outcomes)

    @property
    def never_first(self) -> int:
        """How many questions no strength answers first."""
        return sum(1 not in outcome.ranks.values() for outcome in self.outcomes)

    @property
    def is_mostly_beyond_strength(self) -> bool:
        return 2 * self.never_first > len(self.outcomes)

    @property
    def missed(self) -> list[SavedQuestion]:
        return [outcome.question for outcome in self.outcomes if outcome.ranks[self.today] != 1]

    def first_at(self, strength: float) -> int:
        return sum(outcome.ranks[strength] == 1 for outcome in self.outcomes)

    def by_workspace(self) -> dict[Workspace, "Findings"]:
        grouped = defaultdict(list)
        for outcome in self.outcomes:
            grouped[outcome.question.workspace].append(outcome)
        return {workspace: Findings.of(outcomes, self.today) for workspace, outcomes in grouped.items()}

    def _gain(self, outcome: Outcome) -> float:
        return reciprocal(outcome.ranks[self.recommended]) - reciprocal(outcome.ranks[self.today])


def measure(actor: Actor, question: SavedQuestion, strength: float, day: date) -> Outcome:
    strengths = strengths_with(strength)
    competing = faded(ask(actor, question), strength, day)
    answers = {id(scored) for scored in competing if question.is_answered_by(scored.candidate.hit)}
    ranks = [
        next((rank for rank, scored in enumerate(ordered[:PAGE], 1) if id(scored) in answers), None)
        for ordered in at_each_strength(competing, strengths)
    ]
    return Outcome(question, dict(zip(strengths, ranks, strict=True)))
