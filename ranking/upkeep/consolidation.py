"""Under `forgetting`, related notes that are nearly forgotten are proposed as one that is stronger."""

from collections.abc import Sequence
from datetime import date

from django.db.models import QuerySet

from memories.core.drafts import Draft
from memories.core.recalls import usage_of
from memories.forgetting_curve import Curve, curve_of, idle_days
from memories.models import Memory, Usage
from memories.models.review import Kind
from memories.review.proposals import propose_merge
from memories.types import DEFAULT_IMPORTANCE, MemoryType
from orgs.access import OPERATOR
from ranking.fade.setting import stored_setting
from ranking.formulas.scoring import AGELESS
from ranking.models.upkeep import UpkeepAct, UpkeepRun
from ranking.upkeep.groups import Grouping, disjoint, groups_among
from ranking.upkeep.progress import run_step
from ranking.upkeep.proposal_text import merged_text
from ranking.upkeep.proposals import SOURCE, Proposal, draft_proposals, proposable, room_for_proposals, still_valid

WEAK_BELOW = 0.3
RELATED = Grouping(min_cosine=0.6, min_size=2, max_size=5, follows_links=True)
MAX_CHARACTERS = 1000

_DATES = ("saved_at", "current_since", "labelled_at", "saved_again_at", "usage__last_seen")


def merged_curve(curves: Sequence[Curve]) -> Curve:
    return Curve(min(1.0, max(curve.strength for curve in curves) + 0.15), max(curve.retention for curve in curves))


def consolidate(run: UpkeepRun) -> None:
    # A merge would take a key's memory away from the program or sync that keeps it.
    notes = proposable(run.workspace, MAX_CHARACTERS).filter(key="")
    proposals = _proposals(run, notes)
    actor = OPERATOR.in_session(run.proposing_session)
    with run_step(run):
        for proposal in still_valid(notes, proposals):
            if merge := propose_merge(actor, run.workspace, proposal.draft, proposal.member_ids, Kind.DIGEST):
                curve = merged_curve(list(map(_curve, proposal.members)))
                Usage.objects.create(memory=merge, strength=curve.strength, retention=curve.retention)
                run.acts.create(kind=UpkeepAct.Kind.MERGE, memory=merge)
                run.merges += 1
        run.advance()


def _proposals(run: UpkeepRun, notes: QuerySet[Memory]) -> list[Proposal]:
    if run.mean_strength is None or not (room := room_for_proposals(run.workspace)):
        return []
    day = run.day if stored_setting(run.workspace.organization_id).enabled else AGELESS
    read = notes.select_related("usage").only(
        "scope", "type", "cognitive_type", "usage__strength", "usage__retention", *_DATES
    )
    groups = groups_among(read, RELATED, run.day, lambda note: _is_weak(note, day))
    return draft_proposals(run.workspace, disjoint(groups), _draft, room)


def _curve(note: Memory) -> Curve:
    return curve_of(note.type, note.cognitive_type, usage_of(note))


def _is_weak(note: Memory, day: date) -> bool:
    return _curve(note).effective_strength(idle_days(note.fresh_from, usage_of(note).last_seen, day)) < WEAK_BELOW


def _draft(members: list[Memory]) -> Draft:
    label = min((MemoryType(member.type) for member in members), key=list(MemoryType).index)
    importance = max(member.importance for member in members)
    return Draft(
        text=merged_text(members),
        type=label,
        scope=members[0].scope,
        # An explicit 0.9, a decision's default, would make the merge protected.
        importance=None if importance == DEFAULT_IMPORTANCE[label] else importance,
        source=SOURCE,
    )
