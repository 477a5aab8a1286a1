"""Reading what upkeep did."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.template.defaultfilters import pluralize

from memories.core.cards import as_cards
from memories.models import Memory
from memories.models.review import Reason
from memories.review.queue import open_items
from memories.types import Status
from orgs.access import Actor, Right, require
from orgs.errors import NotFound
from orgs.http.paging import paginate
from orgs.models import Workspace
from ranking.models.upkeep import UpkeepAct, UpkeepRun

ACTS_A_PAGE = 25
PATTERNS_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Report:
    run: UpkeepRun
    acts: list[UpkeepAct]
    next_cursor: str | None


def runs_of(actor: Actor, workspace: Workspace) -> QuerySet[UpkeepRun]:
    """Selects the runs, newest first, with `still_archived`: how many of their archivings were not taken back."""
    require(actor, workspace, Right.READ)
    acts = UpkeepAct.objects.filter(run=OuterRef("id"), kind__in=UpkeepAct.ARCHIVINGS, memory__status=Status.ARCHIVED)
    count = Subquery(acts.values("run").annotate(count=Count("id")).values("count"))
    return UpkeepRun.objects.filter(workspace=workspace).annotate(still_archived=Coalesce(count, 0)).order_by("-day")


def report_of(actor: Actor, workspace: Workspace, run_id: int, cursor: str | None = None) -> Report:
    run = runs_of(actor, workspace).filter(id=run_id).first()
    if run is None:
        raise NotFound("This workspace has no such upkeep report. A report is kept for a year.")
    page = paginate(run.acts.all(), ("id",), cursor, ACTS_A_PAGE)
    return Report(run, with_cards(page.results), page.next_cursor)


def with_cards(acts: Sequence[UpkeepAct]) -> list[UpkeepAct]:
    """Returns the acts with their memories loaded as cards."""
    cards = as_cards(Memory.objects.all()).in_bulk([act.memory_id for act in acts])
    return [UpkeepAct(kind=act.kind, memory=cards[act.memory_id]) for act in acts if act.memory_id in cards]


def proposed_patterns(actor: Actor, workspace: Workspace) -> list[Memory]:
    require(actor, workspace, Right.READ)
    newest = open_items(workspace).filter(reason=Reason.DIGEST).order_by("-created_at")[:PATTERNS_SHOWN]
    return list(as_cards(Memory.objects.filter(id__in=newest.values("memory"))).order_by("-saved_at"))


def outcome(run: Any) -> str:
    """Sums up, in one sentence, a run that `runs_of` selected."""
    back = run.archived - run.still_archived
    since = "" if not back else f" ({back:,} since brought back)" if run.still_archived else ", which was undone"
    deeds = [
        (run.mean_strength is not None, f"rebalanced {run.memories:,} strength{pluralize(run.memories)}"),
        (run.merges, f"proposed {run.merges} merge{pluralize(run.merges)}"),
        (run.digests, f"proposed {run.digests} digest{pluralize(run.digests)}"),
        (run.archived, f"archived {run.archived:,} memor{pluralize(run.archived, 'y,ies')}{since}"),
    ]
    if not run.done:
        return "Not finished yet."
    return (", ".join(words for done, words in deeds if done) or "found nothing to do").capitalize() + "."
