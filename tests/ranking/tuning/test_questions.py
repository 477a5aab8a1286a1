import uuid

from memories.core.drafts import Draft
from memories.review.acts import archive_memory, restore_memory
from memories.save import save_memory
from orgs.models import AuditEntry
from ranking.models.tuning import Question
from ranking.tuning import questions
from ranking.tuning.questions import Expected, covered_questions, unmark_answer

TOP = "/api/v1/orgs/acme/workspaces/acme"


def listed(api, cast):
    return api(cast.viewer).get(f"{TOP}/questions/").json()["results"]


def test_saving_a_query_again_adds_its_answer_to_the_same_question(api, cast, save_aged):
    first, second = save_aged("Logs stay 14 days."), save_aged("Lunch is at noon.")
    created = api(cast.member).post(f"{TOP}/questions/", {"query": "log  retention", "expected": [str(first.id)]})
    again = api(cast.member).post(f"{TOP}/questions/", {"query": " log retention", "expected": [str(second.id)]})
    assert (created.status_code, again.status_code) == (201, 200)
    [question] = listed(api, cast)
    assert (question["query"], question["expected"]) == ("log retention", [str(first.id), str(second.id)])
    assert AuditEntry.objects.filter(action="question.saved").count() == 2
    assert api(cast.member).delete(f"{TOP}/questions/{question['id']}/").status_code == 204
    assert listed(api, cast) == []


def test_only_people_who_are_members_save_questions(api, cast, save_aged):
    body = {"query": "logs", "expected": [str(save_aged("Logs stay 14 days.").id)]}
    for actor, status in [(cast.viewer, 403), (cast.agent, 403), (cast.inner_admin, 403), (cast.outsider, 404)]:
        assert api(actor).post(f"{TOP}/questions/", body).status_code == status
    for actor in (cast.agent, cast.inner_admin):
        assert {api(actor).post(f"{TOP}/tuning/{act}/", {}).status_code for act in ("preview", "sweep")} == {403}


def test_bad_answer_is_refused_by_its_cause_and_saves_nothing(api, cast, save_aged):
    note, elsewhere, archived = save_aged("A note."), save_aged("Inner.", workspace=cast.inner), save_aged("Gone.")
    archive_memory(cast.member, cast.top, archived.id)
    causes = {
        "at least 1 item": [],
        "valid id": ["12"],
        "There is no memory": [str(note.id), str(uuid.uuid4())],
        "in this workspace": [str(elsewhere.id)],
        "is not current": [str(archived.id)],
        "has no turn 2": [{"memory_id": str(note.id), "turn": 2}],
    }
    for cause, expected in causes.items():
        refused = api(cast.member).post(f"{TOP}/questions/", {"query": "q", "expected": expected})
        assert (refused.status_code, cause in refused.json()["expected"][0]) == (400, True), cause
    assert not Question.objects.exists()


def test_question_past_the_limit_is_refused(api, cast, save_aged, expect_first, monkeypatch):
    monkeypatch.setattr(questions, "MAX_QUESTIONS", 1)
    memory = save_aged("A note.")
    expect_first("one", memory)
    refused = api(cast.member).post(f"{TOP}/questions/", {"query": "two", "expected": [str(memory.id)]})
    assert (refused.status_code, Question.objects.count()) == (409, 1)


def test_question_follows_each_replacement_and_can_be_unmarked_there(api, cast, save_aged, expect_first):
    first = save_aged("Logs stay 14 days.")
    expect_first("logs", first)
    third = save_aged("Logs stay 90 days.", replaces=save_aged("Logs stay 30 days.", replaces=first.id).id)
    assert listed(api, cast)[0]["expected"] == [str(third.id)]
    unmark_answer(cast.member, cast.top, "logs", Expected(memory_id=third.id))
    assert listed(api, cast) == []


def test_question_asks_for_a_new_answer_and_leaves_the_sweep(api, cast, save_aged, expect_first):
    memory = save_aged("Logs stay 14 days.")
    question = expect_first("logs", memory)
    archive_memory(cast.member, cast.top, memory.id)
    assert listed(api, cast)[0]["needs_answer"]
    assert api(cast.member).post(f"{TOP}/tuning/sweep/", {}).json()["questions"] == 0
    assert api(cast.member).get(f"{TOP}/questions/{question.id}/diagnosis/").json()["diagnosis"] == "needs_answer"
    restore_memory(cast.member, cast.top, memory.id)
    assert not listed(api, cast)[0]["needs_answer"]
    assert api(cast.admin).delete(f"{TOP}/memories/{memory.id}/").status_code < 300
    assert listed(api, cast) == [], "the question may quote what was forgotten"


def test_answer_can_be_one_turn_of_a_transcript(api, cast):
    said = ["Where do the logs go?", "Lunch is at noon.", "The bus leaves at five."]
    turns = [{"speaker": "A", "text": text} for text in said]
    transcript = str(save_memory(cast.member, cast.top, Draft(turns=turns)).memory.id)
    for query, expected in [("logs", transcript), ("the logs", {"memory_id": transcript, "turn": 3})]:
        api(cast.member).post(f"{TOP}/questions/", {"query": query, "expected": [expected]})
    previewed = api(cast.member).post(f"{TOP}/tuning/preview/", {}).json()["questions"]
    assert [question["rank_before"] for question in previewed] == [1, 3]


def test_only_an_organization_admin_on_top_covers_other_workspaces_and_never_a_personal_one(
    cast, save_aged, expect_first
):
    for workspace in (cast.top, cast.inner, cast.personal(cast.member)):
        expect_first(workspace.slug, save_aged("A note.", workspace=workspace))
    own = save_memory(cast.admin, cast.personal(cast.admin), Draft(text="Mine.")).memory
    questions.save_question(cast.admin, own.workspace, questions.NewQuestion(query="own", expected=[own.id]))

    def covered(actor, workspace):
        return [question.query for question in covered_questions(actor, workspace)]

    assert covered(cast.admin, cast.top) == ["acme", "platform"]
    assert (
        covered(cast.member, cast.top) == covered(cast.with_token(cast.admin, workspace=cast.top), cast.top) == ["acme"]
    )
    assert covered(cast.admin, cast.inner) == ["platform"]
    assert covered(cast.member, cast.personal(cast.member)) == ["me"]


def test_a_credential_in_a_question_is_stored_masked(save_aged, expect_first):
    question = expect_first("Why does postgres://app:hunter2secret@db/shop refuse us?", save_aged("The pool is full."))
    assert "hunter2secret" not in question.query and "refuse us" in question.query
