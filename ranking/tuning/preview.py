"""The real search under other settings, beside today's. It saves nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from typing import Annotated, Any

from django.utils import timezone
from pydantic import BeforeValidator, Field

from orgs.access import Actor
from orgs.errors import TooLarge
from orgs.models import Workspace
from ranking.fade.changes import FadeValues
from ranking.fade.setting import Setting, stored_setting
from ranking.formulas.registry import ModelName
from ranking.queries import PageSize
from ranking.score import Scored
from ranking.search.ordering import order
from ranking.tuning.contests import contests_of
from ranking.tuning.questions import SavedQuestion, covered_questions
from ranking.tuning.retrievals import PAGE, ask

MAX_RESULTS = 10_000


def _later_day(value: Any) -> date:
    try:
        moment = datetime.fromisoformat(str(value).strip().upper())
        day = (moment.astimezone(UTC) if moment.tzinfo else moment).date()
    except (ValueError, OverflowError):
        raise ValueError("Write the day in ISO 8601, such as 2030-03-04.") from None
    if day < timezone.now().date():
        raise ValueError("The day is in the past. A preview can only look ahead.")
    return day


class Trial(FadeValues):
    """What to try. Whatever is left out stays as it is today."""

    model: ModelName = Field(default_factory=lambda: "fade", description="A ranking model.")
    as_of: Annotated[date, BeforeValidator(_later_day)] | None = Field(
        None, description="Age the memories to this day, on the `after` side."
    )
    limit: PageSize = Field(PAGE, description="The size of the page.")

    def applied_to(self, setting: Setting) -> Setting:
        return replace(setting, **self.model_dump(include={"enabled", "strength", "model"}, exclude_unset=True))


@dataclass(frozen=True, slots=True)
class Side:
    page: list[Scored]
    day: date
    rank: int | None


@dataclass(frozen=True, slots=True)
class Comparison:
    question: SavedQuestion
    before: Side
    after: Side

    @property
    def pushed_out(self) -> list[Scored]:
        """Each result that would leave the page, although it matches better than a newer one that would be on it."""
        staying = [scored.candidate for scored in self.after.page]
        keys = {candidate.hit.key for candidate in staying}
        return [
            scored
            for scored in self.before.page
            if (old := scored.candidate).hit.key not in keys
            and not old.weak
            and any(old.fused_score > new.fused_score and old.hit.fresh_from < new.hit.fresh_from for new in staying)
        ]


def preview(actor: Actor, workspace: Workspace, trial: Trial) -> Iterator[Comparison]:
    questions = covered_questions(actor, workspace)
    if len(questions) * trial.limit > MAX_RESULTS:
        raise TooLarge(
            f"A preview holds at most {MAX_RESULTS:,} results a side, and {len(questions):,} questions with a limit of "
            f"{trial.limit} is more. Lower the limit, or preview one inner workspace at a time."
        )
    now = stored_setting(workspace.organization_id)
    return (compare(actor, question, now, trial) for question in questions)


def compare(actor: Actor, question: SavedQuestion, now: Setting, trial: Trial) -> Comparison:
    retrieval = ask(actor, question, trial.limit)
    today = timezone.now().date()

    def side(setting: Setting, day: date) -> Side:
        page = order(retrieval, setting, day)[: trial.limit]
        return Side(page, day, question.rank_on(scored.candidate for scored in page))

    return Comparison(question, side(now, today), side(trial.applied_to(now), trial.as_of or today))


def answer_ranks(
    actor: Actor, questions: Sequence[SavedQuestion], now: Setting, trial: Trial
) -> list[tuple[int | None, int | None]]:
    """Each answer's rank before and after, as `compare` gives it. Under the Fade this needs no new search."""
    tried, today = trial.applied_to(now), timezone.now().date()
    needs_searching = tried.model != now.model or (
        now.model != "fade" and (trial.as_of or tried.enabled != now.enabled)
    )
    if needs_searching:
        compared = (compare(actor, question, now, trial) for question in questions)
        return [(each.before.rank, each.after.rank) for each in compared]
    return [
        (contest.rank_under(now, today), contest.rank_under(tried, trial.as_of or today))
        for contest in contests_of(actor, questions, now)
    ]
