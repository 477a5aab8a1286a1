"""What forgetting erases from saved questions and search records."""

from uuid import UUID

from django.db.models import BooleanField, Q, QuerySet
from django.db.models.expressions import RawSQL

from memories.forget.forgotten import Forgotten
from memories.forget.traces import Trace
from memories.models import Memory
from orgs.models import Workspace
from ranking.models import SearchRecord
from ranking.models.tuning import Answer, Question
from ranking.models.usage import UnansweredQuestion
from ranking.search.record_queue import wait_for_records

# A weak result only filled the page, unless a tag filter let it in.
_FOUND = """EXISTS (
    SELECT FROM jsonb_array_elements(results) AS result
    WHERE (result -> 'weak' = 'false' OR options -> 'tags' <> '[]') AND {})"""
_FOUND_ONE_OF = _FOUND.format("result ->> 'memory_id' = ANY(%s)")
_FOUND_IN_SCOPE = _FOUND.format(
    "(SELECT workspace_id = %s AND scope = %s FROM memories_memory WHERE id = (result ->> 'memory_id')::uuid)"
)


def _questions(forgotten: Forgotten) -> QuerySet[Question]:
    """Returns the questions that expect one of the memories, or that quote words which their own answers lack."""
    workspace = forgotten.workspace
    asked = Question.objects.filter(workspace__organization=workspace.organization_id)
    near = asked.filter(Q(workspace=workspace) | Q(workspace__kind=Workspace.Kind.TOP))
    quoting = [
        question.id
        for question in near.iterator()
        if forgotten.is_quoted_in(question.query)
        and forgotten.is_quoted_in(question.query, known_from=_answers_to(question))
    ]
    expecting = Answer.objects.filter(memory__in=forgotten.memories).values_list("question", flat=True)
    return asked.filter(id__in=[*expecting, *quoting])


def _answers_to(question: Question) -> list[Memory]:
    return list(Memory.objects.filter(id__in=question.answers.values("memory")).defer("text", "metadata"))


def _delete_questions_of_scope(workspace: Workspace, scope: str) -> None:
    Question.objects.filter(answers__memory__workspace=workspace, answers__memory__scope=scope).delete()


def _searches(forgotten: Forgotten) -> QuerySet[SearchRecord]:
    """Returns the searches that found one of the memories, or whose query was taken from one."""
    records = _searches_of(forgotten.workspace).exclude(query="", options__tags=[])
    queries = records.values_list("query", flat=True).distinct().iterator()
    quoting = [query for query in queries if forgotten.has_every_word_of(query) or forgotten.is_quoted_in(query)]
    found = RawSQL(_FOUND_ONE_OF, [[str(memory.id) for memory in forgotten.memories]], BooleanField())
    here = records.filter(Q(found) | Q(query__in=quoting)).values_list("id", flat=True)
    return SearchRecord.objects.filter(id__in=[*here, *_own_searches_elsewhere(forgotten)])


def _own_searches_elsewhere(forgotten: Forgotten) -> list[UUID]:
    """Returns the quoting searches that the person made in other workspaces, as when looking for copies of a secret.

    Other people's stay: the preview's count would reveal what they searched for, even in a personal workspace.
    """
    workspace = forgotten.workspace
    others = Workspace.objects.filter(organization=workspace.organization_id).exclude(pk=workspace.pk)
    own = SearchRecord.objects.filter(workspace__in=others, user=forgotten.forgotten_by).exclude(query="")
    queries = own.values_list("query", flat=True).distinct().iterator()
    return list(own.filter(query__in=list(filter(forgotten.is_quoted_in, queries))).values_list("id", flat=True))


def _erase_searches_of_scope(workspace: Workspace, scope: str) -> None:
    found = RawSQL(_FOUND_IN_SCOPE, [workspace.id, scope], BooleanField())
    _erase_searches(_searches_of(workspace).filter(Q(options__scope=scope) | Q(found)))


def _searches_of(workspace: Workspace) -> QuerySet[SearchRecord]:
    wait_for_records()
    siblings = list(Workspace.objects.filter(organization=workspace.organization_id).values_list("id", flat=True))
    return SearchRecord.objects.filter(
        Q(workspace=workspace) | Q(options__also__contains=[workspace.id]), workspace__in=siblings
    )


def _erase_searches(records: QuerySet[SearchRecord]) -> None:
    """Erases what was typed, and its embedding on the Usage page. The records stay, so that their ids still resolve."""
    UnansweredQuestion.objects.filter(latest__in=records).delete()
    SearchRecord.erase_traces(records)


SAVED_QUESTIONS = Trace(Question, "saved questions", find=_questions, erase_scope=_delete_questions_of_scope)
SEARCH_RECORDS = Trace(
    SearchRecord,
    "search records",
    find=_searches,
    erase=lambda records, _: _erase_searches(records),
    erase_scope=_erase_searches_of_scope,
)
