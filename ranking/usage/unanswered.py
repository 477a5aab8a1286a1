"""Grouping by meaning the searches that found nothing relevant."""

from collections.abc import Mapping, Sequence

import numpy as np

from memories.index.connection import packed_vector, unpack_vector
from memories.index.embedding import Vector, embedder, model_name
from orgs.models import Workspace
from ranking.models import SearchRecord
from ranking.models.usage import UnansweredQuestion

SAME_MEANING_COSINE = 0.7
# A search is compared with this many of the newest groups, and as many of the commonest.
GROUPS_COMPARED = 500


def found_nothing(record: SearchRecord) -> bool:
    return all(result["weak"] for result in record.results)


def embed_unanswered(records: Sequence[SearchRecord]) -> dict[str, Vector]:
    queries = {record.query for record in records if record.query and found_nothing(record)}
    return {query: embedder().embed_query(query) for query in queries}


def group_unanswered(workspace: Workspace, records: Sequence[SearchRecord], vectors: Mapping[str, Vector]) -> None:
    """Adds each search that found nothing to its group. One that now finds something ends the group of its wording."""
    asked = [record for record in records if record.query]
    groups = _groups_to_compare(workspace) if any(map(found_nothing, asked)) else []
    changed = {}
    for record in filter(found_nothing, asked):
        vector = vectors[record.query]
        cosines = np.array([other for _, other in groups]) @ vector if groups else np.zeros(1)
        if cosines[nearest := int(cosines.argmax())] < SAME_MEANING_COSINE:
            nearest = len(groups)
            groups.append((UnansweredQuestion(workspace=workspace, model=model_name()), vector))
        group = changed[nearest] = groups[nearest][0]
        group.latest_id, group.embedding, group.asked_at = record.id, vector, record.created_at
        group.count_on(record.created_at.date())
        groups[nearest] = group, vector
    for group in changed.values():
        group.save()
    _drop_answered(workspace, asked)


def _groups_to_compare(workspace: Workspace) -> list[tuple[UnansweredQuestion, Vector]]:
    rows = UnansweredQuestion.objects.filter(workspace=workspace, model=model_name()).defer("embedding")
    rows = rows.annotate(packed=packed_vector("embedding"))
    groups = {*rows.order_by("-asked_at")[:GROUPS_COMPARED], *rows.order_by("-count", "-asked_at")[:GROUPS_COMPARED]}
    return [(group, unpack_vector(vars(group)["packed"])) for group in groups]


def _drop_answered(workspace: Workspace, records: Sequence[SearchRecord]) -> None:
    last_of_wording = {record.query: record for record in records}
    answered = [query for query, record in last_of_wording.items() if not found_nothing(record)]
    UnansweredQuestion.objects.filter(workspace=workspace, latest__query__in=answered).delete()
