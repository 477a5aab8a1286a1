"""Each saved question's candidates, reduced to their scores and cached until the workspace changes.

With these, an answer's rank at any strength and on any day needs no search.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from hashlib import blake2b
from typing import NamedTuple

from django.db.models import OuterRef, Subquery
from django.utils import timezone
from pydantic import TypeAdapter

from memories.age import age_days
from memories.models import IndexState
from orgs.access import Actor
from orgs.models import AuditEntry
from ranking.fade.changes import CHANGED
from ranking.fade.setting import Setting
from ranking.models.tuning import Question
from ranking.score import Origin, at_strength, freshness, in_tie_order
from ranking.search.ordering import order
from ranking.tuning.questions import QUESTION_ACTIONS, SavedQuestion
from ranking.tuning.retrievals import PAGE, ask, faded


class Contestant(NamedTuple):
    base_score: float
    type: str
    fresh_from: datetime
    from_below_page: bool
    is_answer: bool


class _Aged(NamedTuple):
    base_score: float
    freshness: float
    is_answer: bool


@dataclass(frozen=True)
class Contest:
    fingerprint: str
    """Of everything that it was computed from."""
    contestants: list[Contestant]
    """In the order that settles ties."""
    lists_period: bool
    """The question names only a period, so no setting changes its order."""
    rank_in_force: int | None
    """The answer's rank under another model, or in a period's listing. The contestants give any other."""

    def rank_under(self, setting: Setting, day: date) -> int | None:
        """The answer's rank from 1, or None off the page. Another model's is known only as that is in force today."""
        if setting.model != "fade":
            return self.rank_in_force
        return self.ranks_at([setting.strength_in_force], day, enabled=setting.enabled)[0]

    def ranks_at(self, strengths: Sequence[float], day: date, *, enabled: bool = True) -> list[int | None]:
        if self.lists_period:
            return [self.rank_in_force] * len(strengths)
        aged = [
            _Aged(each.base_score, freshness(each.type, age_days(each.fresh_from, day)), each.is_answer)
            for each in self.contestants
            if enabled or not each.from_below_page
        ]
        return [
            next((rank for rank, each in enumerate(at_strength(aged, strength)[:PAGE], 1) if each.is_answer), None)
            for strength in strengths
        ]


_JSON = TypeAdapter(Contest)


def contests_of(actor: Actor, questions: Sequence[SavedQuestion], setting: Setting) -> list[Contest]:
    """Searches only for the questions whose cached contest is out of date. The caller may read their workspaces."""
    now = timezone.now()
    # A query can name a period relative to today, and the other models also learn from recalls, which are not audited.
    moment = now.date() if setting.model == "fade" else (f"{now:%F %H}", setting.model, setting.enabled)
    versions = _versions_of({question.workspace.id for question in questions})
    cached = dict(Question.objects.filter(id__in=[question.id for question in questions]).values_list("id", "contest"))
    contests = []
    for question in questions:
        inputs = repr((moment, versions.get(question.workspace.id), question.answers))
        fingerprint = blake2b(inputs.encode(), digest_size=8).hexdigest()
        if (stored := cached.get(question.id)) and stored["fingerprint"] == fingerprint:
            contests.append(_JSON.validate_python(stored))
        else:
            contests.append(contest := _contest(actor, question, setting, fingerprint))
            Question.objects.filter(id=question.id).update(contest=_JSON.dump_python(contest, mode="json"))
    return contests


def _versions_of(workspace_ids: set[int]) -> dict[int, object]:
    """For each workspace, a value that changes with every write and whenever the index catches up."""
    writes = AuditEntry.objects.filter(workspace=OuterRef("workspace")).exclude(action__in=[CHANGED, *QUESTION_ACTIONS])
    indexes = IndexState.objects.filter(workspace__in=workspace_ids)
    indexes = indexes.annotate(last_write=Subquery(writes.order_by("-id").values("id")[:1]))
    return {row[0]: row for row in indexes.values_list("workspace", "last_write", "next_number", "graph_dimensions")}


def _contest(actor: Actor, question: SavedQuestion, setting: Setting, fingerprint: str) -> Contest:
    retrieval, today = ask(actor, question), timezone.now().date()
    contestants = [
        Contestant(
            scored.base_score,
            scored.candidate.hit.type,
            scored.candidate.hit.fresh_from,
            scored.candidate.origin is Origin.BELOW_PAGE,
            question.is_answered_by(scored.candidate.hit),
        )
        for scored in in_tie_order(faded(retrieval, 0, today))
    ]
    rank = None
    if setting.model != "fade" or retrieval.lists_period:
        rank = question.rank_on(scored.candidate for scored in order(retrieval, setting, today)[:PAGE])
    return Contest(fingerprint, contestants, retrieval.lists_period, rank)
