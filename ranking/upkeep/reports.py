"""Reading what upkeep did."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet
from django.template.defaultfilters import pluralize

from memories.core.cards import as_cards
from memories.models import Memory
from memories.models.review import Reason
from memories.review.queue import open_items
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
    """Newest first."""
    require(actor, workspace, Right.READ)
    return UpkeepRun.objects.filter(workspace=workspace).order_by("-day")


def report_of(actor: Actor, workspace: Workspace, run_id: int, cursor: str | None = None) -> Report:
    run = runs_of(actor, workspace).filter(id=run_id).first()
    if run is None:
        raise NotFound("This workspace has no such upkeep report. A report is kept for a year.")
    page = paginate(run.acts.all(), ("id",), cursor, ACTS_A_PAGE)
    return Report(run, with_cards(page.results), page.next_cursor)


def with_cards(acts: Sequence[UpkeepAct]) -> list[UpkeepAct]:
    """Each with its memory as a list shows it."""
    cards = as_cards(Memory.objects.all()).in_bulk([act.memory_id for act in acts])
    return [UpkeepAct(kind=act.kind, memory=cards[act.memory_id]) for act in acts if act.memory_id in cards]


def proposed_patterns(actor: Actor, workspace: Workspace) -> list[Memory]:
    require(actor, workspace, Right.READ)
    newest = open_items(workspace).filter(reason=Reason.DIGEST).order_by("-created_at")[:PATTERNS_SHOWN]
    return list(as_cards(Memory.objects.filter(id__in=newest.values("memory"))).order_by("-saved_at"))


def outcome(run: UpkeepRun) -> str:
    """In one sentence."""
    deeds = [
        (run.mean_strength is not None, f"rebalanced {run.memories:,} strength{pluralize(run.memories)}"),
        (run.merges, f"proposed {run.merges} merge{pluralize(run.merges)}"),
        (run.digests, f"proposed {run.digests} digest{pluralize(run.digests)}"),
        (run.archived, f"archived {run.archived:,} memor{pluralize(run.archived, 'y,ies')}"),
    ]
    if not run.done:
        return "Not finished yet."
    return (", ".join(words for done, words in deeds if done) or "found nothing to do").capitalize() + "."
