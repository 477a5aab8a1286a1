"""Many small notes that repeat each other under one tag are proposed as a pattern that links to them."""

from datetime import date
from random import Random
from uuid import UUID

from django.db.models import Count, Func, Q, TextField

from memories.core.drafts import MAX_LINKS, Draft
from memories.models import Memory
from memories.models.memory import MemoryQuerySet
from memories.review.proposals import propose_digest
from memories.types import DEFAULT_IMPORTANCE, MemoryType
from orgs.access import OPERATOR
from orgs.models import Workspace
from ranking.models.upkeep import UpkeepAct, UpkeepRun
from ranking.upkeep.groups import Grouping, disjoint, groups_among
from ranking.upkeep.progress import run_step
from ranking.upkeep.proposal_text import digest_text
from ranking.upkeep.proposals import SOURCE, Proposal, draft_proposals, proposable, room_for_proposals, still_valid

# At 0.7, notes that merely name the same product were grouped.
REPETITIVE = Grouping(min_cosine=0.8, min_size=11, max_size=MAX_LINKS)
SMALL_CHARACTERS = 300
IMPORTANT_FROM = 0.8
TAGS_A_NIGHT = 100


def digest(run: UpkeepRun) -> None:
    notes = _digestible(run.workspace)
    proposals = _proposals(run, notes)
    actor = OPERATOR.in_session(run.proposing_session)
    with run_step(run):
        for proposal in still_valid(notes, proposals):
            if pattern := propose_digest(actor, run.workspace, proposal.draft, proposal.member_ids):
                run.acts.create(kind=UpkeepAct.Kind.DIGEST, memory=pattern)
                run.digests += 1
        run.advance()


def _digestible(workspace: Workspace) -> MemoryQuerySet:
    lesser_types = [label for label, importance in DEFAULT_IMPORTANCE.items() if importance < IMPORTANT_FROM]
    lesser = Q(given_importance__lt=IMPORTANT_FROM) | Q(given_importance=None, type__in=lesser_types)
    return proposable(workspace, SMALL_CHARACTERS).filter(lesser, conflicts_won=0).exclude(usage__recall_count__gte=2)


def _proposals(run: UpkeepRun, notes: MemoryQuerySet) -> list[Proposal]:
    if not (room := room_for_proposals(run.workspace)):
        return []
    groups: list[list[UUID]] = []
    tags: dict[frozenset[UUID], str] = {}
    for tag in _tags_to_try(notes, run.day):
        for group in disjoint(groups_among(notes.tagged([tag]).only("scope"), REPETITIVE, run.day)):
            groups.append(group)
            tags.setdefault(frozenset(group), tag)

    def draft(members: list[Memory]) -> Draft:
        tag = tags[frozenset(member.id for member in members)]
        text = digest_text(tag, members)
        return Draft(text=text, type=MemoryType.PATTERN, tags=[tag], scope=members[0].scope, source=SOURCE)

    return draft_proposals(run.workspace, disjoint(groups), draft, room)


def _tags_to_try(notes: MemoryQuerySet, day: date) -> list[str]:
    """Returns tonight's sample of tags, the rarest first: it best describes a group that several tags cover."""
    each_tag = notes.annotate(tag=Func("tags", function="unnest", output_field=TextField())).values_list("tag")
    common = sorted(each_tag.annotate(uses=Count("id")).filter(uses__gte=REPETITIVE.min_size))
    tonight = Random(day.toordinal()).sample(common, min(TAGS_A_NIGHT, len(common)))
    return [tag for _, tag in sorted((uses, tag) for tag, uses in tonight)]
