"""A recorded search, run again with its full explanation. It is not recorded, and counts no recall."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any
from uuid import UUID

from django.utils import timezone

from korium.support.arithmetic import with_arithmetic
from memories.models import Memory
from memories.types import Status
from orgs.access import OPERATOR
from orgs.inputs import Input
from ranking.fade.setting import Setting, stored_setting
from ranking.models import SearchRecord
from ranking.queries import Query
from ranking.score import PAGES_KEPT, Origin, Scored
from ranking.search.candidates import Retrieval
from ranking.search.ordering import order
from ranking.search.records import recorded_query
from ranking.search.search import explained, retrieve
from ranking.tuning.reach import reach_of


class Again(Input):
    memory: UUID | None = None
    as_recorded: bool = False


@dataclass(frozen=True, slots=True)
class Explanation:
    setting: Setting
    day: date
    limit: int
    results: list[dict[str, Any]]
    reason: str
    understood: list[str]
    lists_period: bool


def run_again(record: SearchRecord, again: Again) -> Explanation:
    """Runs a recorded search on today's memories, with today's setting or with the record's setting and day."""
    query = recorded_query(record)
    if again.as_recorded:
        setting, day = Setting(**record.setting), record.created_at.date()
    else:
        setting, day = stored_setting(record.workspace.organization_id), timezone.now().date()
    # At the record's moment, so that "last week" is the same week.
    retrieval = retrieve(OPERATOR, record.workspace, query, now=record.created_at)
    competing = order(retrieval, setting, day)
    depth = PAGES_KEPT * query.limit
    results = explained(retrieval, competing, day, depth)
    reason = ""
    if again.memory:
        memory = Memory.objects.filter(id=again.memory, workspace__in=retrieval.workspaces).first()
        ageless = order(retrieval, replace(setting, enabled=False), day)[: query.limit]
        reason = _reason(memory, query, retrieval, competing, ageless)
        if memory and memory.status == Status.CURRENT and memory.current_since > record.created_at:
            reason += " It became current only after the recorded search, which could not have found it."
    rows = [with_arithmetic(dict(result), setting.model) for result in results]
    return Explanation(setting, day, query.limit, rows, reason, retrieval.understood.in_words(), retrieval.lists_period)


def _reason(
    memory: Memory | None, query: Query, retrieval: Retrieval, competing: list[Scored], ageless: list[Scored]
) -> str:
    if memory is None:
        return "The workspaces that were searched hold no memory with this id."
    if memory.status != Status.CURRENT:
        successor = f" by {memory.replaced_by_id}" if memory.replaced_by_id else ""
        return f"It is {memory.status}{successor}. Only current memories are searched, at any setting."
    for rank, scored in enumerate(competing, 1):
        if scored.candidate.hit.memory_id == memory.id:
            if rank <= query.limit:
                return f"It is on the page, at number {rank}."
            if retrieval.lists_period:
                return f"It came number {rank} in the listing of the period, which goes by importance and date."
            by_age = any(other.candidate.hit.memory_id == memory.id for other in ageless)
            return _outscored(scored, rank, competing[query.limit - 1], by_age)
    reach = reach_of(retrieval, [memory.id])
    if reach is None:
        return "The search was filtered by type, tag, scope or date, and it does not pass the filter."
    if any(candidate.hit.memory_id == memory.id for candidate in retrieval.candidates):
        return f"It {reach}, so it is below the page. With the switch off, nothing from below the page competes."
    kept = PAGES_KEPT * query.limit
    return f"It never competed, so its age played no part. It {reach}; only the best {kept} of each compete."


def _outscored(scored: Scored, rank: int, last: Scored, by_age: bool) -> str:
    gap = last.final_score - scored.final_score
    if by_age:
        cause = "Age is the cause: with the switch off it is on the page."
    else:
        cause = "Age is not the cause: it misses the page with the switch off too."
    origin = {
        Origin.FIRST_PAGE: "",
        Origin.LINKED: " It competed only through a link, so its own match was not counted.",
        Origin.BELOW_PAGE: " It came from below the page, so its own match was not counted.",
    }[scored.candidate.origin]
    return (
        f"It competed and came number {rank}, {gap:.3f} short of the last result on the page. "
        f"Its match is {scored.match:.3f} against {last.match:.3f}, its importance "
        f"{scored.candidate.hit.importance:g} against {last.candidate.hit.importance:g}, and its fade_part "
        f"{scored.fade_part:.3f} against {last.fade_part:.3f}. {cause}{origin}"
    )
