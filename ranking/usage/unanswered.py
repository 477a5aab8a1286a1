"""Grouping by meaning the searches that found nothing relevant."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from memories.index.closeness import can_read, cosine_at
from memories.index.connection import packed_vector, unpack_vector
from memories.index.embedding import Embedder, Vector, embedder_for
from orgs.models import Workspace
from ranking.models import SearchRecord
from ranking.models.usage import UnansweredQuestion

# The likeness from which two queries are grouped. Where the model cannot read one, only its own wording joins it.
SAME_MEANING, SAME_WORDING = 0.7, 0.995
# A search is compared with this many of the newest groups, and as many of the commonest.
GROUPS_COMPARED = 500


class Meanings(NamedTuple):
    model: Embedder
    vectors: Mapping[str, Vector]


def found_nothing(record: SearchRecord) -> bool:
    return all(result["weak"] for result in record.results)


def embed_unanswered(records: Sequence[SearchRecord]) -> Meanings | None:
    """Embeds the queries of one workspace's searches that found nothing. None if there are none."""
    if not (queries := {record.query for record in records if record.query and found_nothing(record)}):
        return None
    model = embedder_for(records[0].workspace.organization_id)
    return Meanings(model, {query: model.embed_query(query) for query in queries})


def group_unanswered(workspace: Workspace, records: Sequence[SearchRecord], meanings: Meanings | None) -> None:
    """Adds each search that found nothing to its group. One that now finds something ends the group of its wording."""
    asked = [record for record in records if record.query]
    if meanings:
        _add_to_groups(workspace, filter(found_nothing, asked), *meanings)
    _drop_answered(workspace, asked)


def _add_to_groups(
    workspace: Workspace, records: Iterable[SearchRecord], model: Embedder, vectors: Mapping[str, Vector]
) -> None:
    groups, changed = _groups_to_compare(workspace, model), {}
    for record in records:
        vector = vectors[record.query]
        cosines = np.array([other for _, other in groups]) @ vector if groups else np.zeros(1)
        enough = cosine_at(model, SAME_MEANING if can_read(model, record.query) else SAME_WORDING)
        if cosines[nearest := int(cosines.argmax())] < enough:
            nearest = len(groups)
            groups.append((UnansweredQuestion(workspace=workspace, model=model.name), vector))
        group = changed[nearest] = groups[nearest][0]
        group.latest_id, group.embedding, group.asked_at = record.id, vector, record.created_at
        group.count_on(record.created_at.date())
        groups[nearest] = group, vector
    for group in changed.values():
        group.save()


def _groups_to_compare(workspace: Workspace, model: Embedder) -> list[tuple[UnansweredQuestion, Vector]]:
    rows = UnansweredQuestion.objects.filter(workspace=workspace, model=model.name).defer("embedding")
    rows = rows.annotate(packed=packed_vector("embedding"))
    groups = {*rows.order_by("-asked_at")[:GROUPS_COMPARED], *rows.order_by("-count", "-asked_at")[:GROUPS_COMPARED]}
    return [(group, unpack_vector(vars(group)["packed"])) for group in groups]


def _drop_answered(workspace: Workspace, records: Sequence[SearchRecord]) -> None:
    last_of_wording = {record.query: record for record in records}
    answered = [query for query, record in last_of_wording.items() if not found_nothing(record)]
    UnansweredQuestion.objects.filter(workspace=workspace, latest__query__in=answered).delete()
