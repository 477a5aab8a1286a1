"""The rows that a draft would become."""

from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from memories.core.drafts import Draft
from memories.index.passages import Passage, passages_of
from memories.models import Memory, Turn
from memories.sameness import note_digest, opening_digests, wording_digest
from memories.types import DEFAULT_TYPE, Status
from orgs.access import Actor
from orgs.models import Workspace


@dataclass(frozen=True, slots=True)
class Unsaved:
    memory: Memory
    turns: list[Turn]

    @classmethod
    def of(cls, actor: Actor, workspace: Workspace, draft: Draft) -> "Unsaved":
        moment = draft.saved_at or timezone.now()
        memory = Memory(
            workspace_id=workspace.id,
            title=draft.title,
            key=draft.key,
            scope=draft.scope,
            text=draft.text or "",
            type=(draft.type or DEFAULT_TYPE).value,
            given_importance=draft.importance,
            tags=draft.tags,
            author_id=actor.user.id if actor.user else None,
            by_agent=actor.agent,
            source=draft.source,
            metadata=draft.metadata,
            saved_at=moment,
            current_since=moment,
            labelled_at=moment,
            saved_again_at=moment,
            given_durability=str(draft.durability or ""),
            cognitive_type=str(draft.cognitive_type or ""),
            files=draft.files,
            open=draft.open,
        )
        turns = _turns(memory, draft, moment)
        if turns:
            memory.digest, memory.turn_count = turns[-1].opening_digest, len(turns)
        else:
            memory.digest = note_digest(memory.text, draft.scope)
            memory.wording_digest = wording_digest(memory.text, draft.scope)
        return cls(memory, turns)

    def passages(self) -> list[Passage]:
        return passages_of(self.memory, self.turns) if self.memory.status == Status.CURRENT else []


def _turns(memory: Memory, draft: Draft, moment: datetime) -> list[Turn]:
    said = [(turn.speaker, turn.text) for turn in draft.turns or []]
    return [
        Turn(
            memory=memory,
            number=number,
            speaker=speaker,
            text=text,
            opening_digest=digest,
            saved_at=moment,
            saved_again_at=moment,
        )
        for number, ((speaker, text), digest) in enumerate(
            zip(said, opening_digests(said, draft.scope), strict=True), 1
        )
    ]
