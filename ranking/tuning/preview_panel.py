"""What the Settings page shows of a preview."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Any
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.utils import timezone
from pydantic import AfterValidator

from memories.index.hit import Hit
from orgs.access import Actor, Right, listed_rights, reached_workspaces
from orgs.errors import Invalid
from orgs.http.forms import filled_in
from orgs.inputs import STORABLE, Input, parse
from orgs.models import Workspace
from ranking.fade.loss_chart import loss_chart
from ranking.fade.setting import Setting, stored_setting
from ranking.queries import PageSize, QueryText
from ranking.score import Scored
from ranking.search.ordering import order
from ranking.tuning.ask_box import workspaces_that_answer
from ranking.tuning.jobs import MOST_AT_ONCE
from ranking.tuning.preview import Comparison, Side, Trial, answer_ranks, compare
from ranking.tuning.quality import reciprocal
from ranking.tuning.questions import SavedQuestion, covered_questions, covered_workspaces, tidied
from ranking.tuning.retrievals import PAGE, ask

QUESTIONS_SHOWN = 20
RESULTS_SHOWN = 4
OPENING_CHARACTERS = 240
LATER = {"in 3 months": 91, "in 6 months": 182, "in a year": 365, "in 2 years": 730}


class Asked(Input):
    """A query typed on the page, and the way further down for its answer."""

    q: Annotated[QueryText, AfterValidator(tidied)] | None = None
    within: Annotated[str, STORABLE] | None = None
    deeper: PageSize | None = None
    find: QueryText | None = None


@dataclass(frozen=True, slots=True)
class Row:
    """One result. A slider move draws hundreds, so the figures are written here and not by template filters."""

    rank: str
    hit: Hit
    text: str
    figures: str
    is_answer: bool
    move: str = ""
    places: str = ""

    @classmethod
    def of(cls, rank: int, scored: Scored, question: SavedQuestion, move: str = "", places: str = "") -> "Row":
        hit = scored.candidate.hit
        figures = f"score {scored.final_score:z.2f} · fade {scored.fade_part:z.2f}".replace("-", "−")
        return cls(str(rank), hit, opening(hit), figures, question.is_answered_by(hit), move, places)


@dataclass(frozen=True, slots=True)
class ShownComparison:
    question: SavedQuestion
    comparison: Comparison
    before: list[Row]
    after: list[Row]
    pushed_out: list[str]
    can_change: bool

    @classmethod
    def of(cls, comparison: Comparison, shown: int, can_change: bool) -> "ShownComparison":
        question = comparison.question

        def top(side: Side) -> list[tuple[int, Scored]]:
            return [(rank, scored) for rank, scored in enumerate(side.page, 1) if rank <= shown or rank == side.rank]

        was = {scored.candidate.hit.key: rank for rank, scored in enumerate(comparison.before.page, 1)}
        before = [Row.of(rank, scored, question) for rank, scored in top(comparison.before)]
        after = [
            Row.of(rank, scored, question, *_move(was.get(scored.candidate.hit.key), rank))
            for rank, scored in top(comparison.after)
        ]
        pushed_out = [opening(scored.candidate.hit) for scored in comparison.pushed_out]
        return cls(question, comparison, before, after, pushed_out, can_change)

    @property
    def answer_move(self) -> str:
        off_the_page = PAGE + 1
        return _move(self.comparison.before.rank or off_the_page, self.comparison.after.rank or off_the_page)[0]


def opening(hit: Hit) -> str:
    text = ": ".join(filter(None, [hit.title, hit.speaker, hit.text]))
    return text if len(text) <= OPENING_CHARACTERS else f"{text[:OPENING_CHARACTERS]}…"


def curated_among(actor: Actor, places: Iterable[Workspace]) -> set[Workspace]:
    reached = reached_workspaces(actor).filter(pk__in={place.pk for place in places})
    return {place for place in reached if Right.CURATE in listed_rights(actor, place)}


def look_ahead_choices() -> dict[str, str]:
    today = timezone.now().date()
    return {str(today + timedelta(days=days)): label for label, days in LATER.items()}


def preview_context(actor: Actor, workspace: Workspace, parameters: Mapping[str, Any]) -> dict[str, Any]:
    later = look_ahead_choices()
    context = {"workspace": workspace, "later": later, "typed": parameters}
    try:
        values = filled_in(parameters, "enabled", "strength", "as_of")
        # A form without the switch tries its strength with Memories Fade on.
        trial = parse(Trial, {"enabled": True, **values} if "strength" in values else values)
        asked = parse(Asked, filled_in(parameters, "q", "within", "deeper", "find"))
    except Invalid as error:
        return context | {"preview_error": " ".join(message for field in error.fields.values() for message in field)}

    now = stored_setting(workspace.organization_id)
    tried = trial.applied_to(now)
    questions = covered_questions(actor, workspace)
    page = Paginator(questions, QUESTIONS_SHOWN).get_page(parameters.get("questions"))
    curated = curated_among(actor, (question.workspace for question in page))
    saved = [ShownComparison.of(compare(actor, q, now, trial), RESULTS_SHOWN, q.workspace in curated) for q in page]
    answered = [question for question in questions if question.answers]
    ranks = answer_ranks(actor, answered[:MOST_AT_ONCE], now, trial)
    context |= {
        "now": now,
        "tried": tried,
        "is_today": tried.strength_in_force == now.strength_in_force and not trial.as_of,
        "as_of": later.get(str(trial.as_of), f"on {trial.as_of}") if trial.as_of else "",
        "losses": loss_chart(tried.strength_in_force),
        "page": page,
        "saved": saved,
        "rising": sum(reciprocal(after) > reciprocal(before) for before, after in ranks),
        "falling": sum(reciprocal(after) < reciprocal(before) for before, after in ranks),
        "counted": len(ranks) if len(ranks) < len(answered) else None,
        "tried_parameters": urlencode(filled_in(parameters, "enabled", "strength", "as_of", "q", "within")),
    }
    if asked.q:
        same = {question.workspace: question for question in questions if question.query == asked.q}
        covered = covered_workspaces(actor, workspace)
        among_several = covered.exclude(pk=workspace.pk).exists()
        answering = workspaces_that_answer(actor, covered, asked.q) if among_several else []
        offered = list(dict.fromkeys([*same, *answering])) or [workspace]
        place = (asked.within and covered.filter(slug=asked.within).first()) or offered[0]
        comparison = compare(actor, same.get(place) or SavedQuestion(0, place, asked.q, []), now, trial)
        context["asked"] = ShownComparison.of(comparison, PAGE, bool(curated_among(actor, [place])))
        context["asked_among_several"] = among_several
        context["other_places"] = [other for other in offered if other != place]
        if asked.deeper or asked.find:
            context["further"] = _further_down(actor, comparison, asked, now)
    return context


def _further_down(actor: Actor, comparison: Comparison, asked: Asked, now: Setting) -> list[Row]:
    """A larger page, or a search in other words for an answer that the question does not find at all."""
    question, limit = comparison.question, asked.deeper or PAGE
    shown = set() if asked.find else {scored.candidate.hit.key for scored in comparison.before.page}
    wording = SavedQuestion(question.id, question.workspace, asked.find or question.query, question.answers)
    page = order(ask(actor, wording, limit), now, timezone.now().date())[:limit]
    others = [scored for scored in page if scored.candidate.hit.key not in shown]
    return [Row.of(rank, scored, question) for rank, scored in enumerate(others, len(shown) + 1)]


def _move(before: int | None, after: int) -> tuple[str, str]:
    if before is None:
        return "new", ""
    return ("", "") if before == after else ("up" if after < before else "down", str(abs(after - before)))
