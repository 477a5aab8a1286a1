"""Saved questions: a query, and what should come first for it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, QuerySet
from pydantic import AfterValidator, BeforeValidator, Field

from memories.core.credentials import mask_credentials
from memories.index.entries import lock_index
from memories.index.hit import Hit
from memories.models import Memory
from orgs import audit
from orgs.access import Actor, Right, is_organization_admin, readable_workspaces, require
from orgs.errors import Conflict, Invalid, NotFound
from orgs.inputs import NUMBER, Input, Write
from orgs.models import Workspace
from ranking.models.tuning import Answer, Question
from ranking.queries import MAX_QUERY_CHARACTERS, QueryText
from ranking.score import Candidate

MAX_QUESTIONS = 1000
MAX_ANSWERS = 20
QUESTION_ACTIONS = SAVED, CHANGED, REMOVED = "question.saved", "question.changed", "question.removed"
_CURRENT_VERSIONS = """
    WITH RECURSIVE later AS (
        SELECT id AS marked, id, status, replaced_by_id FROM memories_memory WHERE id = ANY(%s::uuid[])
        UNION ALL
        SELECT marked, m.id, m.status, m.replaced_by_id FROM memories_memory m JOIN later ON m.id = later.replaced_by_id
    ) SELECT marked, id FROM later WHERE status = 'current'"""


class Expected(Input):
    memory_id: UUID
    turn: Annotated[int, Field(ge=1), NUMBER] | None = Field(None, description="Of a transcript. By default, any.")

    def covers(self, hit: Hit) -> bool:
        return hit.memory_id == self.memory_id and self.turn in (None, hit.turn)


def _as_expected(item: object) -> object:
    return item if isinstance(item, dict | Expected) else {"memory_id": item}


def tidied(query: str) -> str:
    """Returns a query as a saved question holds it: single-spaced, and with credentials masked."""
    return mask_credentials(" ".join(query.split()))[:MAX_QUERY_CHARACTERS]


class NewQuestion(Write):
    query: Annotated[QueryText, AfterValidator(tidied)]
    expected: list[Annotated[Expected, BeforeValidator(_as_expected, json_schema_input_type=UUID | Expected)]] = Field(
        min_length=1, max_length=MAX_ANSWERS, description="Memory ids. To name one turn, send {memory_id, turn}."
    )


@dataclass(frozen=True, slots=True)
class SavedQuestion:
    id: int
    workspace: Workspace
    query: str
    answers: list[Expected]
    """As they stand today. With none left, the question needs a new answer."""

    def is_answered_by(self, hit: Hit) -> bool:
        return any(answer.covers(hit) for answer in self.answers)

    def rank_on(self, page: Iterable[Candidate]) -> int | None:
        """Returns the rank of its best answer, from 1, or None if that is off the page."""
        return next((rank for rank, candidate in enumerate(page, 1) if self.is_answered_by(candidate.hit)), None)


def save_question(
    actor: Actor, workspace: Workspace, new: NewQuestion, *, replace_answers: bool = False
) -> tuple[SavedQuestion, bool]:
    """Saves a question, or adds the answers to the one with this query. Also returns whether it was new."""
    require(actor, workspace, Right.CURATE)
    with transaction.atomic():
        # The lock of every write to the workspace, so that no answer is forgotten meanwhile.
        lock_index(workspace.id)
        _check_answers(workspace, new.expected)
        question, created = Question.objects.get_or_create(workspace=workspace, query=new.query)
        if created and Question.objects.filter(workspace=workspace).count() > MAX_QUESTIONS:
            raise Conflict(f"A workspace holds at most {MAX_QUESTIONS:,} questions. Remove one first.")
        if replace_answers:
            question.answers.all().delete()
        rows = [Answer(question=question, memory_id=answer.memory_id, turn=answer.turn) for answer in new.expected]
        Answer.objects.bulk_create(rows, ignore_conflicts=True)
        if question.answers.count() > MAX_ANSWERS:
            raise Invalid.of("expected", f"A question has at most {MAX_ANSWERS} right answers. Nothing was saved.")
        _record(actor.in_session(new.session), workspace, SAVED, question.id)
    return as_saved([question], [workspace])[0], created


@transaction.atomic
def unmark_answer(actor: Actor, workspace: Workspace, query: str, answer: Expected) -> None:
    """Removes one right answer, and the question too if that was its last."""
    require(actor, workspace, Right.CURATE)
    lock_index(workspace.id)
    question = Question.objects.filter(workspace=workspace, query=tidied(query)).first()
    if question is None:
        return
    rows = list(question.answers.all())
    current = _current_versions({row.memory_id for row in rows})
    wrong = [
        row.id
        for row in rows
        if (now := _followed(row, current)) and now.memory_id == answer.memory_id and now.turn in (None, answer.turn)
    ]
    if len(wrong) == len(rows):
        remove_question(actor, workspace, question.id)
    elif wrong:
        Answer.objects.filter(id__in=wrong).delete()
        _record(actor, workspace, CHANGED, question.id)


@transaction.atomic
def remove_question(actor: Actor, workspace: Workspace, question_id: int) -> None:
    require(actor, workspace, Right.CURATE)
    lock_index(workspace.id)
    if not Question.objects.filter(workspace=workspace, id=question_id).delete()[0]:
        raise NotFound("This workspace has no such question.")
    _record(actor, workspace, REMOVED, question_id)


def own_questions(actor: Actor, workspace: Workspace) -> QuerySet[Question]:
    _require_reader(actor, workspace)
    return Question.objects.filter(workspace=workspace).defer("contest")


def get_question(actor: Actor, workspace: Workspace, question_id: int) -> SavedQuestion:
    if found := as_saved(own_questions(actor, workspace).filter(id=question_id), [workspace]):
        return found[0]
    raise NotFound("This workspace has no such question.")


def covered_workspaces(actor: Actor, workspace: Workspace) -> QuerySet[Workspace]:
    """The workspaces that tuning here covers. One strength serves all, so the top one's admins get every shared one."""
    if _covers_organization(actor, workspace):
        return readable_workspaces(actor, workspace.organization).filter(owner=None)
    return Workspace.objects.filter(pk=workspace.pk).select_related("organization")


def has_questions(actor: Actor, workspace: Workspace) -> bool:
    _require_reader(actor, workspace)
    return Question.objects.filter(workspace__in=covered_workspaces(actor, workspace)).exists()


def covered_questions(actor: Actor, workspace: Workspace, only: Collection[int] | None = None) -> list[SavedQuestion]:
    _require_reader(actor, workspace)
    with_questions = Exists(Question.objects.filter(workspace=OuterRef("pk")))
    covered = list(covered_workspaces(actor, workspace).filter(with_questions))
    rows = Question.objects.filter(workspace__in=covered).defer("contest").order_by("id")
    return as_saved(rows if only is None else rows.filter(id__in=only), covered)


def as_saved(questions: Iterable[Question], workspaces: Sequence[Workspace]) -> list[SavedQuestion]:
    questions = list(questions)
    rows = list(Answer.objects.filter(question__in=[question.id for question in questions]).order_by("id"))
    current = _current_versions({row.memory_id for row in rows})
    answers: dict[int, list[Expected]] = defaultdict(list)
    for row in rows:
        if (answer := _followed(row, current)) and answer not in answers[row.question_id]:
            answers[row.question_id].append(answer)
    by_id = {workspace.id: workspace for workspace in workspaces}
    return [SavedQuestion(row.id, by_id[row.workspace_id], row.query, answers[row.id]) for row in questions]


def _covers_organization(actor: Actor, workspace: Workspace) -> bool:
    return workspace.is_top and is_organization_admin(actor, workspace.organization)


def _require_reader(actor: Actor, workspace: Workspace) -> None:
    require(actor, workspace, Right.SEE_SETTINGS)
    require(actor, workspace, Right.READ)


def _followed(row: Answer, current: dict[UUID, UUID]) -> Expected | None:
    if (memory_id := current.get(row.memory_id)) is None:
        return None
    # A successor numbers its turns anew, if it has any.
    return Expected(memory_id=memory_id, turn=row.turn if memory_id == row.memory_id else None)


def _current_versions(memory_ids: Collection[UUID]) -> dict[UUID, UUID]:
    """Maps each memory to its current version. One that has none is left out."""
    if not memory_ids:
        return {}
    with connection.cursor() as cursor:
        cursor.execute(_CURRENT_VERSIONS, [list(memory_ids)])
        return dict(cursor.fetchall())


def _check_answers(workspace: Workspace, expected: Sequence[Expected]) -> None:
    held = Memory.objects.filter(workspace=workspace, id__in=[answer.memory_id for answer in expected])
    turn_counts = dict(held.values_list("id", "turn_count"))
    current = _current_versions(turn_counts)
    for answer in expected:
        if answer.memory_id not in turn_counts:
            raise Invalid.of("expected", f"There is no memory {answer.memory_id} in this workspace.")
        if answer.memory_id not in current:
            raise Invalid.of("expected", f"Memory {answer.memory_id} is not current, so no search can return it.")
        if answer.turn and answer.turn > turn_counts[answer.memory_id]:
            raise Invalid.of("expected", f"Memory {answer.memory_id} has no turn {answer.turn}.")


def _record(actor: Actor, workspace: Workspace, action: str, question_id: int) -> None:
    details = {"question": question_id}
    audit.record(actor, action, organization=workspace.organization, workspace=workspace, details=details)
