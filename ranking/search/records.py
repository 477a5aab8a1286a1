"""The record of each search, kept so that a complaint can quote its id."""

import uuid
from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from pydantic_core import to_json

from memories.core.recalls import Recall, record_recalls
from memories.index.connection import primary_connection, run
from orgs.access import Actor
from orgs.models import Workspace
from ranking.fade.setting import Setting
from ranking.models import SearchRecord
from ranking.queries import Query
from ranking.score import Scored

KEPT_FOR = timedelta(days=30)
COUNTED_AT_ONCE = 500

# A search does not wait for the disk: a crash may lose the last moment's records, and never a memory.
_INSERT = """
    INSERT INTO ranking_searchrecord (id, workspace_id, user_id, created_at, query, options, setting, results, counted)
    SELECT %s, %s, %s::bigint, %s, %s, %s::jsonb, %s::jsonb, %s::jsonb, false
    FROM set_config('synchronous_commit', CASE WHEN %s THEN 'off' ELSE current_setting('synchronous_commit') END, true)
"""


def record_search(
    actor: Actor, workspaces: Sequence[Workspace], query: Query, setting: Setting, page: Sequence[Scored]
) -> uuid.UUID:
    search_id = uuid.uuid4()
    options = {"limit": query.limit, "types": query.types, "tags": query.tags, "also": [w.id for w in workspaces[1:]]}
    documents = [to_json(document).decode() for document in (options, asdict(setting), list(map(_parts, page)))]
    who = [search_id, workspaces[0].id, actor.user.id if actor.user else None, timezone.now()]
    alone = not transaction.get_connection().in_atomic_block
    run(primary_connection(), _INSERT, [*who, query.query, *documents, alone])
    return search_id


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
        "fresh_from": hit.fresh_from,
        "freshness": result.freshness,
        "fade_part": result.fade_part,
        "final_score": result.final_score,
        "parts": dict(result.parts),
    }


def count_recalls() -> None:
    """Turn new records into recall counts, off the request path."""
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
