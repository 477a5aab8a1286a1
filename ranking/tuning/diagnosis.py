"""Why a question's answer is not first.

A cause is named only once it is shown: the real score is run again with that one thing changed, and the answer rises.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum

from django.utils import timezone

from memories.core.sentences import topic_words
from memories.index.closeness import can_read, likeness
from memories.index.embedding import embedder_for
from memories.index.hit import Hit
from memories.types import HALF_LIFE_DAYS, MemoryType
from orgs.access import Actor
from ranking.fade.setting import Setting
from ranking.score import Origin, Scored, at_each_strength
from ranking.search.candidates import Retrieval
from ranking.search.ordering import order
from ranking.search.understood import Understood
from ranking.tuning.questions import SavedQuestion
from ranking.tuning.reach import Reach, reach_of
from ranking.tuning.retrievals import PAGE, ask, faded, strengths_with

# Two notes are on one subject from this likeness on, or, where the model cannot read them, this share of shared words.
SAME_SUBJECT = 0.5


class Cause(StrEnum):
    ABOUT_RIGHT = "about_right"
    TOO_LOW = "too_low"
    TOO_HIGH = "too_high"
    NEEDS_ANSWER = "needs_answer"
    NOT_MATCHED = "not_matched"
    BEYOND_THREE_PAGES = "beyond_three_pages"
    BELOW_PAGE = "below_page"
    OUTMATCHED = "outmatched"
    NEVER_FADES = "never_fades"
    IMPORTANCE = "importance"
    OTHER_MODEL = "other_model"
    LISTS_PERIOD = "lists_period"


@dataclass(frozen=True, slots=True)
class Reason:
    cause: Cause
    rival: Scored | None = None
    """The result above the answer that shows the cause best, with today's score."""
    rivals: int = 0
    """How many of the results above the answer share the cause."""
    place_without: int | None = None
    """For importance: the best place that the answer would have with the highest importance above it."""


@dataclass(frozen=True, slots=True)
class Best:
    """The highest place that any strength gives the answer, and the nearest strength to today's that does."""

    place: int
    strength: float
    above: list[Scored]


@dataclass(frozen=True, slots=True)
class Diagnosis:
    question: SavedQuestion
    reason: Reason
    answer: Hit | None = None
    scored: Scored | None = None
    """The answer's score today, if it competes."""
    rank: int | None = None
    best: Best | None = None
    remaining: Reason | None = None
    """When another strength would lift the answer but not to first place: what holds it there."""
    reach: Reach | None = None
    """For an answer that does not compete."""
    model: str = "fade"
    understood: Understood = field(default_factory=Understood)

    @property
    def can_replace(self) -> bool:
        """Whether the rival is an older note on the answer's subject. Only a person can say that they disagree."""
        if self.answer is None or self.reason.rival is None:
            return False
        old, new = self.reason.rival.candidate.hit, self.answer
        if old.turn or new.turn or old.saved_at >= new.saved_at:
            return False
        model = embedder_for(self.question.workspace.organization_id)
        if can_read(model, old.text, new.text):
            return likeness(model, float(model.embed(old.text) @ model.embed(new.text))) >= SAME_SUBJECT
        shorter, longer = sorted((set(topic_words(hit.text)) for hit in (old, new)), key=len)
        return len(shorter & longer) >= SAME_SUBJECT * max(1, len(shorter))


def diagnose(actor: Actor, question: SavedQuestion, setting: Setting) -> Diagnosis:
    if not question.answers:
        return Diagnosis(question, Reason(Cause.NEEDS_ANSWER))
    case = _Case(question, ask(actor, question), setting.strength_in_force, timezone.now().date())
    if case.retrieval.lists_period:
        found = case.diagnosis_without_strength(setting, Cause.LISTS_PERIOD)
    elif setting.model != "fade":
        found = case.diagnosis_without_strength(setting, Cause.OTHER_MODEL)
    else:
        found = case.diagnosis()
    return replace(found, understood=case.retrieval.understood)


@dataclass(frozen=True, slots=True)
class _Case:
    question: SavedQuestion
    retrieval: Retrieval
    strength: float
    day: date

    def diagnosis(self) -> Diagnosis:
        competing = faded(self.retrieval, self.strength, self.day)
        place = self._place(competing)
        if place is None:
            return self._never_competed(competing)
        answer, best = competing[place - 1], self._best(competing)
        remaining = None
        if place == 1:
            reason = Reason(Cause.ABOUT_RIGHT)
        elif best.place < place and best.place <= PAGE:
            passed = [rival for rival in competing[: place - 1] if rival not in best.above]
            reason = Reason(Cause.TOO_LOW if best.strength > self.strength else Cause.TOO_HIGH, passed[0], len(passed))
            remaining = self._obstacle(answer, best) if best.above else None
        else:
            reason = self._obstacle(answer, best)
        rank = place if place <= PAGE else None
        return Diagnosis(self.question, reason, answer.candidate.hit, answer, rank, best, remaining)

    def diagnosis_without_strength(self, setting: Setting, cause: Cause) -> Diagnosis:
        """Diagnoses an order that no strength changes: another ranking model's, or the listing of a period."""
        competing = order(self.retrieval, setting, self.day)
        place = self._place(competing)
        if place is None:
            return self._never_competed(competing)
        answer = competing[place - 1]
        reason = Reason(Cause.ABOUT_RIGHT) if place == 1 else Reason(cause, competing[0], place - 1)
        rank = place if place <= PAGE else None
        return Diagnosis(self.question, reason, answer.candidate.hit, answer, rank, model=setting.model)

    def _never_competed(self, competing: Sequence[Scored]) -> Diagnosis:
        memory_ids = [answer.memory_id for answer in self.question.answers]
        reach = reach_of(self.retrieval, memory_ids, wanted=self.question.is_answered_by)
        if reach is None:
            return Diagnosis(self.question, Reason(Cause.NEEDS_ANSWER))
        cause = Cause.BEYOND_THREE_PAGES if reach.matches else Cause.NOT_MATCHED
        return Diagnosis(self.question, Reason(cause, next(iter(competing), None)), reach.standing.hit, reach=reach)

    def _obstacle(self, answer: Scored, best: Best) -> Reason:
        """Finds what keeps the answer from first place even at its best strength."""
        hit = answer.candidate.hit
        if answer.candidate.weak:
            return Reason(Cause.NOT_MATCHED, best.above[0], len(best.above))
        lasting = [rival for rival in best.above if rival.candidate.hit.type not in HALF_LIFE_DAYS]
        weightier = [rival for rival in best.above if rival.candidate.hit.importance > hit.importance]
        fading_type = hit.type if hit.type in HALF_LIFE_DAYS else MemoryType.DRIFT
        if_they_faded = self._best_place_with(
            [
                other._replace(type=fading_type, given_importance=other.importance)
                for other in (rival.candidate.hit for rival in lasting)
            ]
        )
        highest = max((rival.candidate.hit.importance for rival in weightier), default=hit.importance)
        if_as_important = self._best_place_with([hit._replace(given_importance=highest)])
        # To be the cause, a change must put it on the page, or past half of those above it if it is there already.
        enough = PAGE if best.place > PAGE else (best.place + 1) // 2
        if if_they_faded <= min(enough, if_as_important):
            return Reason(Cause.NEVER_FADES, lasting[0], len(lasting))
        if if_as_important <= enough:
            return Reason(Cause.IMPORTANCE, weightier[0], len(weightier), if_as_important)
        if hit.type not in HALF_LIFE_DAYS and lasting == best.above:
            return Reason(Cause.NEVER_FADES, lasting[0], len(lasting))
        if answer.candidate.origin is not Origin.FIRST_PAGE:
            return Reason(Cause.BELOW_PAGE, best.above[0], len(best.above))
        closer = [rival for rival in best.above if rival.match > answer.match] or best.above
        return Reason(Cause.OUTMATCHED, closer[0], len(closer))

    def _best_place_with(self, changed: Sequence[Hit]) -> int:
        hits = {hit.key: hit for hit in changed}
        candidates = [each._replace(hit=hits.get(each.hit.key, each.hit)) for each in self.retrieval.candidates]
        return self._best(faded(replace(self.retrieval, candidates=candidates), self.strength, self.day)).place

    def _best(self, competing: Sequence[Scored]) -> Best:
        nearest_first = sorted(strengths_with(self.strength), key=lambda strength: abs(strength - self.strength))
        return min(
            (
                Best(place, strength, ordered[: place - 1])
                for strength, ordered in zip(nearest_first, at_each_strength(competing, nearest_first), strict=True)
                if (place := self._place(ordered))
            ),
            key=lambda best: best.place,
        )

    def _place(self, ordered: Sequence[Scored]) -> int | None:
        return self.question.rank_on(scored.candidate for scored in ordered)
