"""Scoring every strength from one retrieval per question, and what that recommends."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from django.utils import timezone

from orgs.access import Actor
from orgs.models import Workspace
from ranking.fade.setting import Setting
from ranking.tuning.contests import contests_of
from ranking.tuning.quality import Quality, reciprocal
from ranking.tuning.questions import SavedQuestion
from ranking.tuning.retrievals import STRENGTHS, strengths_with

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
    rank_in_force: int | None = None
    """With the switch, strength and ranking model that search is using."""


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
        return [outcome.question for outcome in self.outcomes if outcome.rank_in_force != 1]

    def first_at(self, strength: float) -> int:
        return sum(outcome.ranks[strength] == 1 for outcome in self.outcomes)

    def by_workspace(self) -> dict[Workspace, "Findings"]:
        grouped = defaultdict(list)
        for outcome in self.outcomes:
            grouped[outcome.question.workspace].append(outcome)
        return {workspace: Findings.of(outcomes, self.today) for workspace, outcomes in grouped.items()}

    def _gain(self, outcome: Outcome) -> float:
        return reciprocal(outcome.ranks[self.recommended]) - reciprocal(outcome.ranks[self.today])


def measure(actor: Actor, questions: Sequence[SavedQuestion], setting: Setting) -> list[Outcome]:
    strengths, today = strengths_with(setting.strength_in_force), timezone.now().date()
    return [
        Outcome(
            question,
            dict(zip(strengths, contest.ranks_at(strengths, today), strict=True)),
            contest.rank_under(setting, today),
        )
        for question, contest in zip(questions, contests_of(actor, questions, setting), strict=True)
    ]
