"""The registry of traces: rows that can hold a memory's words, but are not deleted with it by a foreign key."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.db.models import Model, QuerySet

from memories.forget.forgotten import Forgotten
from memories.models.extraction import Entity, Extraction
from memories.models.imports import UNNAMED_FILE, ImportJob, ImportNotice
from orgs.models import Workspace

RowT = TypeVar("RowT", bound=Model)

CHAT_DELETED = "A memory that this chat quoted was forgotten, so the chat was deleted. Send it again without that part."


@dataclass(frozen=True)
class Trace(Generic[RowT]):
    model: type[RowT]
    name: str
    """In the plural, as the Forget page and `copies/` list it."""
    find: Callable[[Forgotten], QuerySet[RowT]]
    erase: Callable[[QuerySet[RowT], Forgotten], object] = lambda rows, _: rows.delete()
    erase_scope: Callable[[Workspace, str], object] | None = None
    """Cleans a whole scope at once. Without it, `find` and `erase` run for each batch of the scope's memories."""


def _chats_quoting(forgotten: Forgotten) -> QuerySet[Extraction]:
    waiting = Extraction.objects.filter(workspace=forgotten.workspace, done=False, source=None)
    chats = waiting.values_list("id", "chat").iterator(1)
    return waiting.filter(id__in=[key for key, chat in chats if any(forgotten.is_quoted_in(text) for _, text in chat)])


TRACES: list[Trace[Any]] = [
    Trace(
        Extraction,
        "chats awaiting extraction",
        find=_chats_quoting,
        erase=lambda rows, _: rows.update(chat=[], done=True, notices=[CHAT_DELETED]),
        erase_scope=lambda workspace, scope: Extraction.objects.filter(workspace=workspace, scope=scope).delete(),
    ),
    Trace(Entity, "entities", find=lambda forgotten: Entity.objects.mentioned_only_by(forgotten.memories)),
    Trace(
        ImportJob,
        "uploaded files",
        find=lambda forgotten: ImportJob.traces_of(forgotten.workspace, forgotten.memories),
        erase=lambda rows, forgotten: ImportJob.erase_traces(rows, forgotten.memories),
        erase_scope=ImportJob.erase_scope,
    ),
    Trace(
        ImportNotice,
        "lines of import reports",
        find=lambda forgotten: ImportNotice.traces_of(forgotten.workspace, forgotten.memories),
        erase=lambda rows, _: rows.update(path=UNNAMED_FILE),
    ),
]
"""`korium.apps` adds those of the packages above this one."""
