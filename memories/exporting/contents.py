"""Everything in a workspace, oldest first, as it was at one moment."""

from collections.abc import Iterator
from itertools import islice
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import F, Func, JSONField, OuterRef, QuerySet
from django.db.models.functions import JSONObject

from memories.models.memory import Memory, Turn
from orgs.models import Workspace

# A row can be over a megabyte, and no other request runs while a fetch is decoded.
_ROWS_A_FETCH = 5

_opening: WeakValueDictionary[int, Lock] = WeakValueDictionary()


def exported_memories(workspace: Workspace, **extras: Any) -> Iterator[Any]:
    """Yields the memories with `turn_list`, `author_email` and the `extras` annotated.

    It is one statement behind a cursor, so that a save during the export cannot leave half a history in it.
    """
    turns = Turn.objects.filter(memory=OuterRef("pk")).values(
        fields=JSONObject(speaker="speaker", text="text", saved_at="saved_at", saved_again_at="saved_again_at")
    )
    # As one JSON value, which is decoded many times faster than an array of them.
    turn_list = Func(ArraySubquery(turns), function="to_jsonb", output_field=JSONField())
    memories: QuerySet[Any] = Memory.objects.filter(workspace=workspace).annotate(
        turn_list=turn_list, author_email=F("author__email"), **extras
    )
    rows = memories.order_by("saved_at", "current_since", "id").iterator(_ROWS_A_FETCH)
    # PostgreSQL writes out every row before it gives the first, so an organization's exports take turns at that.
    with _opening.setdefault(workspace.organization_id, Lock()):
        first = list(islice(rows, 1))
    yield from first
    yield from rows
