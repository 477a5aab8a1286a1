"""The backup: one JSON document, with a memory on each line, from which a workspace can be restored."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Case, OuterRef, QuerySet, When
from django.db.models.functions import JSONObject
from django.utils import timezone

from memories.core.backup_fields import PastFields, PastOrigin, PastReview, PastUsage
from memories.core.tombstones import export_tombstones
from memories.exporting.contents import exported_memories
from memories.models.memory import Link
from memories.models.review import Origin, ReviewItem
from orgs.access import Actor, Right, can
from orgs.inputs import Input
from orgs.models import Workspace

FORMAT = "korium-backup"
VERSION = 2

# The fields of a save, and the columns that hold them.
SAVE_FIELDS = {
    "title": "title",
    "key": "key",
    "scope": "scope",
    "text": "text",
    "type": "type",
    "importance": "given_importance",
    "tags": "tags",
    "saved_at": "saved_at",
    "source": "source",
    "metadata": "metadata",
    "durability": "given_durability",
    "cognitive_type": "cognitive_type",
    "files": "files",
    "open": "open",
}
_COLUMNS = (
    {"id": "id", "status": "status"}
    | SAVE_FIELDS
    | {name: name for name in PastFields.model_fields}
    | {
        "author": "author_email",
        "replaced_by": "replaced_by_id",
        "links": "link_ids",
        "usage": "use",
        "origins": "origin_list",
        "reviews": "review_list",
        "turns": "turn_list",
    }
)


def write_backup(actor: Actor, workspace: Workspace) -> Iterator[bytes]:
    heading = {"format": FORMAT, "version": VERSION, "exported_at": timezone.now(), "workspace": workspace.path}
    yield _json(heading).removesuffix(b"}")
    usage = JSONObject(**{name: f"usage__{name}" for name in PastUsage.model_fields})
    memories = exported_memories(
        workspace,
        link_ids=ArraySubquery(Link.objects.filter(source=OuterRef("pk")).order_by("target").values("target")),
        use=Case(When(usage__isnull=False, then=usage)),
        origin_list=_pairs(Origin.objects.all(), "source", PastOrigin),
        review_list=_pairs(ReviewItem.objects.exclude(other=None), "other", PastReview),
    )
    yield from _list("memories", map(_fields, memories))
    if can(actor, workspace, Right.ADMINISTER):
        yield from _list("tombstones", (stone.model_dump() for stone in export_tombstones(actor, workspace)))
    yield b"}\n"


def _pairs(rows: QuerySet[Any], other: str, shape: type[Input]) -> ArraySubquery:
    fields = JSONObject(other=other, **{name: name for name in shape.model_fields})
    return ArraySubquery(rows.filter(memory=OuterRef("pk")).values(fields=fields))


def _fields(memory: Any) -> dict[str, Any]:
    """Returns a memory's fields without the empty ones. An importance or a pinned trust of 0.0 is not empty."""
    values = ((name, getattr(memory, column)) for name, column in _COLUMNS.items())
    return {name: value for name, value in values if value or isinstance(value, float)}


def _list(name: str, items: Iterable[Any]) -> Iterator[bytes]:
    yield f', "{name}": ['.encode()
    for number, item in enumerate(items):
        yield (b",\n" if number else b"\n") + _json(item)
    yield b"\n]"


def _json(value: Any) -> bytes:
    # Not Django's encoder, which rounds times to the millisecond.
    return json.dumps(
        value, ensure_ascii=False, default=lambda item: item.isoformat() if isinstance(item, datetime) else str(item)
    ).encode()
