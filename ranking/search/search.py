"""Search, for every entrance."""

from collections.abc import Sequence
from datetime import date, datetime

from django.utils import timezone

from memories.index.lookup import Lookup, start_embedding
from orgs.access import Actor, Right, access_workspace, can, require
from orgs.errors import Invalid
from orgs.models import Workspace
from ranking.fade.broadcast import setting_in_force
from ranking.queries import Query
from ranking.score import PAGES_KEPT, Scored
from ranking.search.candidates import Retrieval, gather
from ranking.search.ordering import order
from ranking.search.records import record_search
from ranking.search.schemas import ExplainedResult, FadeInForce, Result, SearchReply

WORDS_ONLY = "The embedding model has changed, so this search went by words alone. Ask the operator to run reindex."


def search(actor: Actor, workspace: Workspace, query: Query, *, record: bool = True) -> SearchReply:
    """Without `record`, as for a half-typed query, it leaves no record and counts no recall."""
    retrieval = retrieve(actor, workspace, query)
    setting = setting_in_force(workspace.organization_id)
    today = timezone.now().date()
    competing = order(retrieval, setting, today)
    page = competing[: query.limit]
    depth = query.limit * (PAGES_KEPT if setting.enabled or setting.model != "fade" else 1)
    return SearchReply(
        search_id=record_search(actor, query, retrieval, setting, competing) if record else None,
        model=setting.model,
        fade=FadeInForce(enabled=setting.enabled, strength=setting.strength),
        understood=retrieval.understood,
        results=results_of(retrieval, page, today),
        candidates=[ExplainedResult.ranked(s, retrieval.slug_of(s.candidate), today, depth) for s in competing]
        if query.explain
        else None,
        notice=WORDS_ONLY if retrieval.words_only else None,
    )


def retrieve(actor: Actor, workspace: Workspace, query: Query, *, now: datetime | None = None) -> Retrieval:
    """Access, the two halves, fusion and linked memories: all that comes before the setting.

    A period such as "last week" counts back from `now`, which is by default the present.
    """
    embedding = start_embedding(query.query)
    require(actor, workspace, Right.READ)
    workspaces = list(dict.fromkeys([workspace, *searched_with(actor, workspace, query.also)]))
    ids = [searched.id for searched in workspaces]
    lookup = Lookup(ids, query.query, types=query.types, tags=query.tags, embedding=embedding)
    candidates, links = gather(lookup, query.limit)
    return Retrieval(
        workspaces, query.query, query.tags, query.limit, candidates, links, lookup.words_only, [*query.types]
    )


def results_of(retrieval: Retrieval, page: Sequence[Scored], today: date) -> list[Result]:
    return [Result.of(scored, retrieval.slug_of(scored.candidate), today) for scored in page]


def searched_with(actor: Actor, workspace: Workspace, names: list[str] | None) -> list[Workspace]:
    if names is None:
        # A token outlives roles, so a default that can no longer be read is passed over.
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
