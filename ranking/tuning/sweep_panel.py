"""What the Settings page shows of a sweep: the curve, the advice, and the reason for each miss."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator

from orgs.access import Actor
from orgs.models import Workspace
from ranking.fade.changes import read_setting
from ranking.fade.charts import Chart, Line, Mark
from ranking.tuning.diagnosis import Cause, Diagnosis, diagnose
from ranking.tuning.diagnosis_text import Wording
from ranking.tuning.jobs import latest_job, sweep_at_once
from ranking.tuning.preview_panel import curated_among
from ranking.tuning.questions import covered_questions
from ranking.tuning.retrievals import STRENGTHS
from ranking.tuning.sweep import Findings

MISSES_SHOWN = 10
_STEPS = [f"{strength:g}" for strength in STRENGTHS]
_TICKS = [Mark(f"{strength:g}", strength) for strength in STRENGTHS[::4]]


@dataclass(frozen=True, slots=True)
class ShownMiss:
    diagnosis: Diagnosis
    wording: Wording
    can_change: bool


def findings_context(actor: Actor, workspace: Workspace, parameters: Mapping[str, Any]) -> dict[str, Any]:
    seen = read_setting(actor, workspace)
    questions = covered_questions(actor, workspace)
    context: dict[str, Any] = {"workspace": workspace, "seen": seen}
    findings = sweep_at_once(actor, questions, seen.setting)
    if findings is None:
        job = latest_job(actor, workspace, seen.setting)
        context |= {"needs_job": True, "job": job, "question_count": len(questions)}
        if job is None or (findings := job.findings) is None:
            return context

    unanswered = [question for question in questions if not question.answers]
    page = Paginator(unanswered + findings.missed, MISSES_SHOWN).get_page(parameters.get("misses"))
    curated = curated_among(actor, (question.workspace for question in page))
    diagnoses = [diagnose(actor, question, seen.setting) for question in page]
    by_workspace = findings.by_workspace()
    return context | {
        "findings": findings,
        "first_today": findings.first_at(findings.today),
        "first_recommended": findings.first_at(findings.recommended),
        "curve": _curve("How well each strength answers your questions", findings),
        "workspace_curves": [
            _curve(f"{place.name} ({len(own.outcomes)} of the questions)", own)
            for place, own in by_workspace.items()
            if len(by_workspace) > 1
        ],
        "misses_page": page,
        # The sweep of a job may be older than a fix.
        "misses": [
            ShownMiss(diagnosis, Wording.of(diagnosis), diagnosis.question.workspace in curated)
            for diagnosis in diagnoses
            if diagnosis.reason.cause is not Cause.ABOUT_RIGHT
        ],
    }


def _curve(title: str, findings: Findings) -> Chart:
    points = findings.points.values()
    lines = [
        Line("Mean reciprocal rank (first counts 1, second ½)", [point.mrr for point in points]),
        Line("Share answered first", [point.hit_at_1 for point in points]),
    ]
    marks = [
        Mark(f"Best {findings.recommended:g}", findings.recommended, "best"),
        Mark(f"Today {findings.today:g}", findings.today),
    ]
    return Chart(title, "Strength", "Quality", _STEPS, lines, _TICKS, marks)
