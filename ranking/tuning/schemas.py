"""Tuning as REST shows it."""

from uuid import UUID

from django.utils import timezone
from pydantic import BaseModel, Field

from ranking.search.schemas import Result
from ranking.tuning.diagnosis import Cause, Diagnosis
from ranking.tuning.diagnosis_text import Wording
from ranking.tuning.preview import Comparison
from ranking.tuning.questions import Expected, SavedQuestion
from ranking.tuning.sweep import Findings, Verdict


class QuestionReply(BaseModel):
    id: int
    query: str
    expected: list[UUID] = Field(description="As they stand today: a replaced memory gives way to its successor.")
    turns: list[Expected] = Field(description="The answers that are one turn of a transcript.")
    needs_answer: bool = Field(description="Every answer has been archived.")

    @classmethod
    def of(cls, question: SavedQuestion) -> "QuestionReply":
        return cls(
            id=question.id,
            query=question.query,
            expected=list(dict.fromkeys(answer.memory_id for answer in question.answers)),
            turns=[answer for answer in question.answers if answer.turn],
            needs_answer=not question.answers,
        )


class PreviewedQuestion(BaseModel):
    id: int
    workspace: str
    query: str
    rank_before: int | None = Field(description="Null when off the page.")
    rank_after: int | None = Field(description="Null when off the page.")
    before: list[Result]
    after: list[Result]
    pushed_out: list[UUID] = Field(description="Older, better-matching memories that would leave the page.")

    @classmethod
    def of(cls, comparison: Comparison) -> "PreviewedQuestion":
        question = comparison.question
        before, after = (
            [Result.of(scored, question.workspace.slug, side.day) for scored in side.page]
            for side in (comparison.before, comparison.after)
        )
        return cls(
            id=question.id,
            workspace=question.workspace.slug,
            query=question.query,
            rank_before=comparison.before.rank,
            rank_after=comparison.after.rank,
            before=before,
            after=after,
            pushed_out=[scored.candidate.hit.memory_id for scored in comparison.pushed_out],
        )


class PreviewReply(BaseModel):
    questions: list[PreviewedQuestion]


class SweepPoint(BaseModel):
    strength: float
    mrr: float = Field(description="Mean reciprocal rank on a page of 10. An answer off it counts 0.")
    hit_at_1: float = Field(description="The share of questions answered first.")


class WorkspaceCurve(BaseModel):
    workspace: str
    points: list[SweepPoint]
    recommended: float
    missed: list[int] = Field(description="The ids of its questions that are not answered first today.")


class SweepReply(BaseModel):
    points: list[SweepPoint]
    today: float = Field(description="The strength in force: 0 with the switch off.")
    recommended: float
    diagnosis: Verdict
    questions: int
    better: int = Field(description="How many questions the recommended value answers better than today's.")
    worse: int
    too_few: bool = Field(description="There are too few questions to trust the recommendation.")
    workspaces: list[WorkspaceCurve]

    @classmethod
    def of(cls, findings: Findings) -> "SweepReply":
        return cls(
            points=_points(findings),
            today=findings.today,
            recommended=findings.recommended,
            diagnosis=findings.diagnosis,
            questions=len(findings.outcomes),
            better=findings.better,
            worse=findings.worse,
            too_few=findings.too_few,
            workspaces=[
                WorkspaceCurve(
                    workspace=workspace.slug,
                    points=_points(own),
                    recommended=own.recommended,
                    missed=[question.id for question in own.missed],
                )
                for workspace, own in findings.by_workspace().items()
            ],
        )


class SweepProgress(BaseModel):
    id: UUID
    done: int
    total: int
    url: str = Field(description="Answers 202 with the progress until it answers 200 with the sweep.")


class DiagnosisReply(BaseModel):
    diagnosis: Cause
    explanation: str
    advice: str
    rank: int | None = Field(description="Today. Null when off the page.")
    answer: Result | None = Field(description="Null if the answer does not compete.")
    rival: Result | None = Field(description="The result above it that shows the cause.")
    can_replace: bool = Field(description="The rival is an older note on the same subject.")

    @classmethod
    def of(cls, diagnosis: Diagnosis) -> "DiagnosisReply":
        wording = Wording.of(diagnosis)
        answer, rival = (
            Result.of(scored, diagnosis.question.workspace.slug, timezone.now().date()) if scored else None
            for scored in (diagnosis.scored, diagnosis.reason.rival)
        )
        return cls(
            diagnosis=diagnosis.reason.cause,
            explanation=wording.explanation,
            advice=wording.advice,
            rank=diagnosis.rank,
            answer=answer,
            rival=rival,
            can_replace=diagnosis.can_replace,
        )


def _points(findings: Findings) -> list[SweepPoint]:
    return [SweepPoint(strength=s, mrr=point.mrr, hit_at_1=point.hit_at_1) for s, point in findings.points.items()]
