"""The record of each search, kept so that a complaint can quote its id."""

import uuid
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from memories.core.credentials import mask_credentials
from memories.core.recalls import Recall, record_recalls
from orgs.access import Actor
from orgs.models import Workspace
from ranking.fade.setting import Setting
from ranking.models import SearchRecord
from ranking.queries import MAX_QUERY_CHARACTERS, Query
from ranking.score import Origin, Scored, at_each_strength
from ranking.search.candidates import Retrieval
from ranking.search.record_queue import Record, store_record

KEPT_FOR = timedelta(days=30)
COUNTED_AT_ONCE = 500

_OPTIONS = {"limit", "types", "tags", "scope", "since", "until", "timezone", "literal"}


def record_search(
    actor: Actor, query: Query, retrieval: Retrieval, setting: Setting, competing: Sequence[Scored]
) -> uuid.UUID:
    search_id, now = uuid.uuid4(), timezone.now()
    store_record(lambda: {"id": search_id, "created_at": now} | _record(actor, query, retrieval, setting, competing))
    return search_id


def _record(actor: Actor, query: Query, retrieval: Retrieval, setting: Setting, competing: Sequence[Scored]) -> Record:
    workspace, *also = (searched.id for searched in retrieval.workspaces)
    stored_query = "" if query.automatic else mask_credentials(query.query)
    options = query.model_dump(include=_OPTIONS) | {"tags": list(map(mask_credentials, query.tags)), "also": also}
    understood = retrieval.understood.model_dump()
    if stored_query != query.query:
        # Corrections repeat words of the query.
        understood["corrections"] = {}
    return {
        "workspace_id": workspace,
        "user_id": actor.user.id if actor.user else None,
        "token_id": actor.token.id if actor.token else None,
        "automatic": query.automatic,
        "query": stored_query,
        "options": options,
        "understood": understood,
        "setting": setting,
        "results": list(map(_parts, competing[: query.limit])),
        "without_fade": _without_fade(retrieval, setting, competing),
        "counted": False,
    }


def recorded_query(record: SearchRecord) -> Query:
    """Rebuilds the query of a record that still has its text."""
    also = Workspace.objects.filter(id__in=record.options["also"]).values_list("slug", flat=True)
    # Masking can lengthen a query.
    return Query(**{**record.options, "query": record.query[:MAX_QUERY_CHARACTERS], "also": list(also)})


def _without_fade(retrieval: Retrieval, setting: Setting, competing: Sequence[Scored]) -> dict[str, Any]:
    """Returns how the page would differ with the switch off. Empty if its first result and members are the same."""
    if setting.model != "fade" or retrieval.lists_period or not competing:
        return {}
    with_switch_off = (result for result in competing if result.candidate.origin is not Origin.BELOW_PAGE)
    unfaded = next(at_each_strength(with_switch_off, [0.0]))[: retrieval.limit]
    first, there_anyway = unfaded[0].candidate.hit.key, {result.candidate.hit.key for result in unfaded}
    page = [result.candidate.hit.key for result in competing[: retrieval.limit]]
    brought = [key for key in page if key not in there_anyway]
    if first == page[0] and not brought:
        return {}
    return {"first": _place(*first), "first_changed": first != page[0], "brought": [_place(*key) for key in brought]}


def _place(memory_id: uuid.UUID, turn: int | None) -> dict[str, Any]:
    return {"memory_id": memory_id, "turn": turn}


def _parts(result: Scored) -> dict[str, Any]:
    hit = result.candidate.hit
    return {
        "memory_id": hit.memory_id,
        "workspace_id": hit.workspace_id,
        "turn": hit.turn,
        "type": hit.type,
        "origin": result.candidate.origin,
        "weak": result.candidate.weak,
        "match": result.match,
        "importance": hit.importance,
        "fused_score": result.candidate.fused_score,
        "base_score": result.base_score,
        "fresh_from": hit.fresh_from,
        "freshness": result.freshness,
        "fade_part": result.fade_part,
        "final_score": result.final_score,
        "parts": dict(result.parts),
    }


def count_recalls() -> None:
    """Adds new records to the recall counts. A task does it, so that a search need not."""
    while _count_some() == COUNTED_AT_ONCE:
        pass


@transaction.atomic
def _count_some() -> int:
    uncounted = SearchRecord.objects.filter(counted=False).order_by("created_at").select_for_update(skip_locked=True)
    records = list(uncounted.only("created_at", "results")[:COUNTED_AT_ONCE])
    # A weak result only filled the page, and a transcript counts once however many of its turns were found.
    record_recalls(
        Recall(uuid.UUID(memory_id), record.created_at)
        for record in records
        for memory_id in {result["memory_id"] for result in record.results if not result["weak"]}
    )
    return SearchRecord.objects.filter(id__in=[record.id for record in records]).update(counted=True)


def drop_old_searches() -> None:
    SearchRecord.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
