"""A search as REST and MCP show it."""

from datetime import date, datetime
from uuid import UUID

from pydantic import BaseModel, Field

from memories.core.trust import trust_of
from memories.review.conflicts import Conflicts
from memories.types import MemoryType
from ranking.score import Origin, Scored
from ranking.search.understood import Understood

MAX_RESULT_CHARACTERS = 2000


class Result(BaseModel):
    memory_id: UUID
    workspace: str
    title: str
    key: str
    scope: str
    heading: str | None = Field(description="The section of a document that the text is from.")
    turn: int | None = Field(description="Counted from 1; null for a note.")
    speaker: str | None
    text: str
    truncated: bool = Field(description="The text is a piece of a longer one.")
    type: MemoryType
    importance: float
    tags: list[str]
    author: str | None
    source: str
    saved_at: datetime
    fresh_from: datetime
    age_days: int
    freshness: float
    fused_score: float
    match: float
    base_score: float
    fade_part: float
    final_score: float
    parts: dict[str, float] = Field(description="The named parts of the score, under a model other than `fade`.")
    origin: Origin
    weak: bool = Field(description="Probably not what was asked for.")
    newer: UUID | None = Field(description="A current memory that probably updates this one.")
    conflicts: list[UUID] = Field(description="The current memories that it is known to conflict with.")
    trust: float
    stale: bool
    trust_explanation: str
    pinned: bool

    @classmethod
    def of(cls, scored: Scored, workspace: str, today: date, conflicts: Conflicts | None = None) -> "Result":
        candidate, hit = scored.candidate, scored.candidate.hit
        trust = trust_of(hit, today)
        return cls(
            memory_id=hit.memory_id,
            workspace=workspace,
            title=hit.title,
            key=hit.memory_key,
            scope=hit.scope,
            heading=hit.heading,
            turn=hit.turn,
            speaker=hit.speaker,
            text=hit.text[:MAX_RESULT_CHARACTERS],
            truncated=hit.truncated or len(hit.text) > MAX_RESULT_CHARACTERS,
            type=MemoryType(hit.type),
            importance=hit.importance,
            tags=hit.tags,
            author=hit.author,
            source=hit.source,
            saved_at=hit.saved_at,
            fresh_from=hit.fresh_from,
            age_days=scored.age_days,
            freshness=scored.freshness,
            fused_score=candidate.fused_score,
            match=scored.match,
            base_score=scored.base_score,
            fade_part=scored.fade_part,
            final_score=scored.final_score,
            parts=dict(scored.parts),
            origin=candidate.origin,
            weak=candidate.weak,
            newer=(conflicts and conflicts.newer) or hit.latest_in_series,
            conflicts=conflicts.ids if conflicts else [],
            trust=trust.value,
            stale=trust.stale,
            trust_explanation=trust.explanation,
            pinned=hit.pinned_trust is not None,
        )


class ExplainedResult(Result):
    word_rank: int | None = Field(description="From 1; null where the word half did not keep it.")
    meaning_rank: int | None = Field(description="From 1; null where the meaning half did not keep it.")


class FadeInForce(BaseModel):
    enabled: bool
    strength: float = Field(description="The stored value, even with the switch off.")


class SearchReply(BaseModel):
    search_id: UUID | None = Field(description="Quote it to support. Null for a search that was not recorded.")
    model: str
    fade: FadeInForce
    understood: Understood
    results: list[Result]
    candidates: list[ExplainedResult] | None = Field(description="With `explain`: everything that competed, in order.")
    notice: str | None = Field(description="Set while the search answers by words alone.")
