"""Has the language model check each newly saved note for contradictions, and name its entities."""

from contextlib import suppress

from pydantic import BaseModel, Field

from memories.extraction.mentions import replace_mentions
from memories.extraction.names import MAX_NAME_CHARACTERS, MAX_NAMES, Name, key_of
from memories.llm.client import ModelFailed, ask, enabled_for
from memories.llm.grounding import Written
from memories.models import Memory
from memories.models.extraction import EntityKind
from memories.models.language_model import Examination
from memories.models.review import Kind
from memories.review.neighbours import neighbours
from memories.review.queue import about, open_items
from memories.review.reconciliation import nominate, settle_for_newer
from memories.types import Status
from orgs.access import Actor
from orgs.errors import KoriumError
from orgs.models import Workspace

# The model must see the whole of both notes, since its verdict can replace one of them.
MAX_CHARACTERS = 2000
MAX_NEIGHBOURS = 4
MIN_LIKENESS = 0.5

_CONFLICT = (
    "Do these two notes contradict each other? They do only if they are about the very same thing and cannot both be"
    " true now. Notes about different things, or that add to each other, do not. When in doubt, say false."
)
_ENTITIES = "List the people, projects, services, preferences, decisions, topics and places that this note names."


class _Verdict(BaseModel):
    contradict: bool


class _Entity(BaseModel):
    name: Written
    kind: EntityKind


class _Entities(BaseModel):
    entities: list[_Entity] = Field(json_schema_extra={"maxItems": 2 * MAX_NAMES})


def examine_later(actor: Actor, workspace: Workspace, note: Memory) -> None:
    """Queues a new note for the language model, so that a save never waits for it."""
    if not note.turn_count and enabled_for(workspace.organization_id):
        Examination.start(actor, workspace, memory=note)


def examine(examination: Examination) -> bool:
    note = examination.memory
    wanted = note.status == Status.CURRENT and len(note.text) <= MAX_CHARACTERS
    if wanted and enabled_for(examination.workspace.organization_id):
        # The Settings page shows the failure. What was found without the model stays.
        with suppress(ModelFailed, KoriumError):
            _check_for_conflicts(examination, note)
            _store_entities(note)
    examination.delete()
    return True


def _check_for_conflicts(examination: Examination, note: Memory) -> None:
    actor, workspace = examination.actor, examination.workspace
    for other in neighbours(workspace, note)[:MAX_NEIGHBOURS]:
        if other.pair.likeness < MIN_LIKENESS or len(other.text) > MAX_CHARACTERS:
            continue
        pair = {"first": other.text, "second": note.text}
        if not ask(workspace.organization_id, _CONFLICT, pair, _Verdict).contradict:
            continue
        nominate(actor, workspace, note.id, other.memory_id)
        conflicts = open_items(workspace).filter(about(note), about(Memory(id=other.memory_id)), kind=Kind.CONFLICT)
        if (item := conflicts.first()) and settle_for_newer(actor, workspace, item.id):
            return


def _store_entities(note: Memory) -> None:
    found = ask(note.workspace.organization_id, _ENTITIES, {"note": note.text}, _Entities).entities
    named = [
        entity
        for entity in found
        if 1 < len(entity.name) <= MAX_NAME_CHARACTERS and key_of(entity.name) in key_of(note.text)
    ]
    if named:
        replace_mentions(note, [Name(entity.name, entity.kind) for entity in named[:MAX_NAMES]])
