"""What a sweep and a slider move cost beside asking each question once, and what tuning finds on real questions."""

import json
from collections import Counter
from pathlib import Path

from django_htmx.middleware import HtmxDetails

from benchmarks import harness
from ranking.fade.setting import stored_setting

# isort: split
from django.test import RequestFactory

from orgs.models import Workspace
from ranking.models.tuning import Question
from ranking.tuning.diagnosis import diagnose
from ranking.tuning.diagnosis_text import Wording
from ranking.tuning.jobs import sweep
from ranking.tuning.preview import Trial, preview
from ranking.tuning.preview_panel import QUESTIONS_SHOWN
from ranking.tuning.questions import NewQuestion, covered_questions, save_question
from ranking.tuning.schemas import PreviewedQuestion, PreviewReply, SweepReply
from ranking.tuning.sweep import Findings
from ranking.tuning.views import preview_part

ROUNDS = 30


def save_questions(workspace: Workspace, path: Path) -> list[str]:
    """Those whose answer is among the notes."""
    Question.objects.filter(workspace=workspace).delete()
    for question in json.loads(path.read_text()):
        if answer := workspace.memories.filter(text=question["newest"]).first():
            save_question(harness.admin(), workspace, NewQuestion(query=question["query"], expected=[answer.id]))
    return [question.query for question in covered_questions(harness.admin(), workspace)]


def show_findings(workspace: Workspace) -> None:
    actor = harness.admin()
    findings = sweep(actor, workspace)
    assert isinstance(findings, Findings)
    for strength, quality in findings.points.items():
        on_the_page = sum(outcome.ranks[strength] is not None for outcome in findings.outcomes)
        print(
            f"strength {strength:.2f}: MRR {quality.mrr:.3f}, first {quality.hit_at_1:.2f}, on the page {on_the_page}"
        )
    print(f"Recommended {findings.recommended:g}: today's {findings.today:g} is {findings.diagnosis}.")
    diagnoses = [
        diagnose(actor, question, stored_setting(question.workspace.organization_id)) for question in findings.missed
    ]
    for diagnosis in diagnoses:
        print(f"{diagnosis.question.query} [{diagnosis.reason.cause}] {Wording.of(diagnosis).explanation}")
    print("Causes:", dict(Counter(diagnosis.reason.cause.value for diagnosis in diagnoses)))


def time_tuning(workspace: Workspace, queries: list[str]) -> None:
    actor, search = harness.admin(), harness.searcher(workspace)

    def move_slider(strength: float) -> None:
        request = RequestFactory().get("/", {"enabled": "on", "strength": strength}, headers={"HX-Request": "true"})
        request.htmx = HtmxDetails(request)
        request.user = actor.user
        assert preview_part(request, **workspace.url_kwargs).status_code == 200

    def preview_as_json(strength: float) -> str:
        compared = preview(actor, workspace, Trial(strength=strength))
        return PreviewReply(questions=list(map(PreviewedQuestion.of, compared))).model_dump_json()

    ways = {
        "asking each once": lambda strength: [search(query) for query in queries],
        "sweep": lambda strength: SweepReply.of(sweep(actor, workspace)).model_dump_json(),
        "slider move, with its HTML": move_slider,
        "preview, with its JSON": preview_as_json,
    }
    timings = harness.interleaved(ways, [step / ROUNDS for step in range(ROUNDS)], warm=3)
    once = timings.pop("asking each once")
    print(f"asking each of {len(queries)} questions once: {once}")
    for name, timing in timings.items():
        print(f"{name}: {timing}")
        harness.report(f"{name} / asking each once", timing.p50 / once.p50, at_most=1.5)


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("questions", type=Path, help='a JSON list of {"query", "newest": the text of its answer}')
    parser.add_argument("--type", help="use only the notes of this type")
    options = parser.parse_args()
    notes = [note for note in harness.read_notes(options.notes, options.first) if options.type in (None, note["type"])]
    workspace = harness.loaded(notes)
    queries = save_questions(workspace, options.questions)
    if not 0 < len(queries) <= QUESTIONS_SHOWN:
        parser.error(
            f"{len(queries)} questions have their answer among the notes; one preview holds 1 to {QUESTIONS_SHOWN}."
        )
    show_findings(workspace)
    time_tuning(workspace, queries)


if __name__ == "__main__":
    main()
