"""The usage report, as REST and the page show it. Nothing in it says who asked what."""

from datetime import date, datetime
from uuid import UUID

from pydantic import BaseModel, Field


class Activity(BaseModel):
    searches: int = 0
    saves: int = 0


class AgentActivity(Activity):
    id: int = Field(description="The agent token's.")
    name: str


class UsageDay(Activity):
    day: date = Field(description="In UTC.")
    people: Activity = Field(default_factory=Activity, description="All people together.")
    agents: list[AgentActivity] = Field(default_factory=list)


class CommonQuestion(BaseModel):
    query: str = Field(description="The latest wording.")
    count: int
    asked_on: date = Field(description="The last day. A time could tell who asked.")


class Unanswered(BaseModel):
    searches: int = Field(description="Those that found nothing relevant. A hook's searches are left out.")
    share: float
    questions: list[CommonQuestion] = Field(description="The commonest, grouped by meaning.")


class MemoryOpening(BaseModel):
    memory_id: UUID
    title: str
    text: str = Field(description="Its opening.")
    type: str
    saved_at: datetime


class FadeExample(BaseModel):
    query: str
    first_changed: bool = Field(description="If false, `with_fade` is a memory that the Fade brought onto the page.")
    with_fade: MemoryOpening
    without_fade: MemoryOpening = Field(description="The first result with the switch off.")


class FadeEffect(BaseModel):
    searches: int = Field(description="All searches but a hook's.")
    first_changed: int
    brought_onto_page: int
    examples: list[FadeExample]


class RecalledMemory(MemoryOpening):
    recalls: int
    stale: bool = Field(description="As pages badge it: a short-lived or once checked memory whose trust has run out.")
    conflicts: list[UUID]


class GivenFeedback(BaseModel):
    query: str
    helpful: bool
    memory: MemoryOpening | None
    is_saved_question: bool


class FeedbackSummary(BaseModel):
    helpful: int
    not_helpful: int
    latest: list[GivenFeedback]


class UsageReport(BaseModel):
    days: list[UsageDay] = Field(description="The last 30, oldest first.")
    unanswered: Unanswered
    fade: FadeEffect
    most_recalled: list[RecalledMemory]
    feedback: FeedbackSummary
