"""Search, for every entrance."""

from collections.abc import Collection, Sequence
from datetime import date, datetime
from uuid import UUID

from django.utils import timezone

from memories.index.facets import Span
from memories.review.conflicts import conflicts_among
from orgs.access import Actor, Right, access_workspace, can, require
from orgs.errors import Invalid
from orgs.models import Workspace
from ranking.fade.broadcast import setting_in_force
from ranking.queries import Query
from ranking.score import PAGES_KEPT, Scored
from ranking.search.candidates import Retrieval, gather, look_up
from ranking.search.ordering import order
from ranking.search.reading import read_query
from ranking.search.records import record_search
from ranking.search.schemas import ExplainedResult, FadeInForce, Result, SearchReply
from ranking.search.understood import Understood

WORDS_ONLY = (
    "This server has not loaded the embedding model, so this search went by words alone. "
    "It keeps trying; if this lasts, the operator will find the cause in its log."
)


def search(
    actor: Actor, workspace: Workspace, query: Query, *, record: bool = True, without: Collection[UUID] = ()
) -> SearchReply:
    """Searches and records the search. With `record` false, as while someone types, it counts no recall either."""
    retrieval = retrieve(actor, workspace, query, without=without)
    setting = setting_in_force(workspace.organization_id)
    today = timezone.now().date()
    competing = order(retrieval, setting, today)
    depth = query.limit * (PAGES_KEPT if setting.enabled or setting.model != "fade" else 1)
    return SearchReply(
        search_id=record_search(actor, query, retrieval, setting, competing) if record else None,
        model=setting.model,
        fade=FadeInForce(enabled=setting.enabled, strength=setting.strength),
        understood=retrieval.understood,
        results=results_of(retrieval, competing[: query.limit], today),
        candidates=explained(retrieval, competing, today, depth) if query.explain else None,
        notice=WORDS_ONLY if retrieval.words_only else None,
    )


def retrieve(
    actor: Actor, workspace: Workspace, query: Query, *, now: datetime | None = None, without: Collection[UUID] = ()
) -> Retrieval:
    """Does all that comes before the setting: reading the query, access, the two halves, fusion and linked memories.

    A period such as "last week" counts back from `now`. The memories in `without` are left out before the cut.
    """
    reading = read_query(query, now or timezone.now(), without)
    require(actor, workspace, Right.READ)
    workspaces = list(dict.fromkeys([workspace, *searched_with(actor, workspace, query.also)]))
    lookup = look_up(workspaces, reading)
    candidates, links = gather(lookup, reading, query.limit)
    named = reading.period.named if reading.period else Span()
    understood = Understood(since=named.since, until=named.until, latest=reading.latest, corrections=lookup.guesses)
    return Retrieval(workspaces, query.query, reading, understood, query.limit, candidates, links, lookup.words_only)


def results_of(retrieval: Retrieval, page: Sequence[Scored], today: date) -> list[Result]:
    in_review = {scored.candidate.hit.memory_id for scored in page if scored.candidate.hit.in_review}
    conflicts = conflicts_among(in_review) if in_review else {}
    return [
        Result.of(scored, retrieval.slug_of(scored.candidate), today, conflicts.get(scored.candidate.hit.memory_id))
        for scored in page
    ]


def explained(retrieval: Retrieval, competing: Sequence[Scored], today: date, depth: int) -> list[ExplainedResult]:
    """Adds to each result its rank in each half, if that is within `depth`."""

    def within(rank: int | None) -> int | None:
        return rank if rank and rank <= depth else None

    return [
        ExplainedResult(
            **dict(result),
            word_rank=within(scored.candidate.word_rank),
            meaning_rank=within(scored.candidate.meaning_rank),
        )
        for scored, result in zip(competing, results_of(retrieval, competing, today), strict=True)
    ]


def searched_with(actor: Actor, workspace: Workspace, names: list[str] | None) -> list[Workspace]:
    if names is None:
        # A default workspace that the token's owner can no longer read is skipped.
        defaults = actor.token.default_also if actor.token else []
        return [
            other
            for other in defaults
            if other.organization_id == workspace.organization_id and can(actor, other, Right.READ)
        ]
    organization = workspace.organization.slug
    slugs = [name.strip().removeprefix(f"{organization}/") for name in names]
    if any("/" in slug for slug in slugs):
        raise Invalid.of("also", f"A search covers one organization. Name workspaces of {organization} only.")
    return [access_workspace(actor, organization, slug, Right.READ) for slug in slugs]
