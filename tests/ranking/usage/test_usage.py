import json
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from playwright.sync_api import expect

from memories.forget.forget import forget_memory
from ranking.models.usage import DailySearches, RecallCount, UnansweredQuestion
from ranking.tuning.questions import covered_questions
from ranking.usage import totals
from ranking.usage.report import read_usage
from ranking.usage.tasks import USAGE_TOTALS
from tests.support.browser import PHONE
from tests.support.jobs import finish_jobs
from tests.support.notes import Notes

ROUTE = "/api/v1/orgs/acme/workspaces/platform/"
LEAVE = "What is the parental leave policy?"


@pytest.fixture
def usage(cast, monkeypatch):
    """`usage()` is the report, once the worker has caught up."""
    monkeypatch.setattr(totals, "SETTLED_AFTER", timedelta(0))
    monkeypatch.setattr(totals, "RECORDS_AT_ONCE", 2)

    def read():
        finish_jobs(USAGE_TOTALS)
        return read_usage(cast.inner_admin, cast.inner)

    return read


@pytest.fixture
def faded(notes, set_fade):
    """An old and a new note about logs. The Fade puts the new one first."""
    set_fade(strength=1)
    old = notes.save("We keep logs for 14 days.", 700, type="correction", durability="volatile")
    new = notes.save("After the security review we keep application and access logs for 90 days.", 2, type="correction")
    notes.save("Lunch is at noon.", 700, type="correction")
    return old, new


def test_people_are_counted_together_and_each_agent_apart(cast, notes, usage):
    agent = Notes(cast.agent, cast.inner)
    agent.save("Deploys freeze on Fridays.")
    for asker in (notes, Notes(cast.viewer, cast.inner), Notes(cast.with_token(cast.member), cast.inner), agent):
        asker.search("deploys")
    agent.search("yes please go ahead", automatic=True)
    report = usage()
    today = report.days[-1]
    assert (len(report.days), today.searches, today.saves, today.people.searches) == (30, 5, 1, 3)
    assert [(each.name, each.searches, each.saves) for each in today.agents] == [("Test agent token", 2, 1)]
    assert (report.unanswered.searches, report.fade.searches) == (0, 4)
    assert usage() == report, "a record is counted once"


def test_questions_asked_in_vain_are_grouped_by_meaning_until_they_find_something(notes, usage):
    notes.save("Deploys freeze on Fridays.")
    for query in ("How long is parental leave?", "Where can visitors park?", LEAVE, "deploys", LEAVE):
        notes.search(query)
    unanswered = usage().unanswered
    assert [(each.query, each.count) for each in unanswered.questions] == [(LEAVE, 3), ("Where can visitors park?", 1)]
    assert unanswered.share == 0.8
    notes.save("The parental leave policy gives twenty weeks.")
    notes.search(LEAVE)
    assert [each.query for each in usage().unanswered.questions] == ["Where can visitors park?"]


def test_nothing_that_covered_a_personal_workspace_appears(cast, api, notes, usage):
    personal = cast.personal(cast.member)
    notes.save("Deploys freeze on Fridays.")
    search_id = notes.search("my salary negotiation", also=[personal.slug]).search_id
    Notes(cast.member, personal).search("my salary negotiation", also=["platform"])
    assert api(cast.member).post(f"{ROUTE}searches/{search_id}/feedback/", {"helpful": False}).status_code == 204
    report = usage()
    assert "salary" not in report.model_dump_json()
    assert (report.days[-1].searches, report.feedback.not_helpful, DailySearches.objects.count()) == (0, 0, 0)


def test_only_the_workspaces_admins_read_it_and_it_names_nobody(cast, api, notes, usage):
    notes.search(LEAVE)
    usage()
    statuses = [api(actor).get(f"{ROUTE}usage/").status_code for actor in (cast.member, cast.agent, cast.outsider)]
    assert statuses == [403, 403, 404]
    report = json.dumps(api(cast.inner_admin).get(f"{ROUTE}usage/").json())
    assert LEAVE in report and "member" not in report


def test_it_shows_what_the_fade_did_and_what_is_recalled_most(notes, faded, usage):
    old, new = faded
    notes.search("How long do we keep logs?")
    notes.search("security review")
    report = usage()
    [example] = report.fade.examples
    assert report.fade.first_changed == 1
    assert (example.with_fade.memory_id, example.without_fade.memory_id) == (new.id, old.id)
    recalled = {memory.memory_id: (memory.recalls, memory.stale) for memory in report.most_recalled}
    assert recalled == {new.id: (2, False), old.id: (1, True)}


def test_a_query_that_forgetting_erased_leaves_nothing_behind(cast, notes, usage):
    notes.save("Deploys freeze on Fridays.")
    notes.search("The safe code is 4821.")
    assert usage().unanswered.questions
    forget_memory(cast.member, cast.inner, notes.save("The safe code is 4821.").id)
    assert "4821" not in usage().model_dump_json()
    assert not UnansweredQuestion.objects.exists()


def test_days_leave_the_totals_with_their_records(notes, usage):
    notes.save("Deploys freeze on Fridays.")
    start = timezone.now()
    for days, recalls in [(0, 1), (20, 2), (31, 2), (55, 2)]:
        with time_machine.travel(start + timedelta(days=days)):
            notes.search("deploys")
            finish_jobs(USAGE_TOTALS)
            totals.drop_expired_usage()
            assert usage().most_recalled[0].recalls == recalls
    with time_machine.travel(start + timedelta(days=90)):
        totals.drop_expired_usage()
    assert not RecallCount.objects.exists() and not DailySearches.objects.exists()


def test_the_number_of_queries_does_not_grow_with_use(cast, api, notes, faded, usage):
    def queries_after_more_use(number):
        asker = Notes(cast.with_token(cast.member, "agent"), cast.inner)
        asker.save(f"Runner {number} builds the documentation.")
        for query in (f"Who won the cup in round {number}?", "How long do we keep logs?", f"runner {number}"):
            search_id = asker.search(query).search_id
            api(asker.actor).post(f"{ROUTE}searches/{search_id}/feedback/", {"helpful": True})
        finish_jobs(USAGE_TOTALS)
        with CaptureQueriesContext(connection) as queries:
            read_usage(cast.inner_admin, cast.inner)
        return len(queries)

    assert len({queries_after_more_use(number) for number in range(4)}) == 1


def test_feedback_is_for_ones_own_search_and_the_last_one_stands(cast, api, notes, save_aged, usage):
    memory = notes.save("Deploys freeze on Fridays.")
    before = notes.search("deploys")
    route = f"{ROUTE}searches/{before.search_id}/feedback/"
    assert api(cast.viewer).post(route, {"helpful": True}).status_code == 404
    elsewhere = {"helpful": True, "memory_id": save_aged("Another workspace's note.").id}
    assert list(api(cast.member).post(route, elsewhere).json()) == ["memory_id"]
    for helpful in (False, True):
        assert api(cast.member).post(route, {"helpful": helpful, "memory_id": memory.id}).status_code == 204
    assert (usage().feedback.helpful, usage().feedback.not_helpful) == (1, 0)
    assert notes.search("deploys").results == before.results


def test_an_admin_answers_a_question_and_saves_a_helpful_one(browse, cast, api, notes, faded, usage, assert_accessible):
    notes.search(LEAVE)
    search_id = notes.search("How long do we keep logs?").search_id
    api(cast.member).post(f"{ROUTE}searches/{search_id}/feedback/", {"helpful": True})
    usage()
    page = browse(cast.inner_admin, "/w/acme/platform/usage/", viewport=PHONE)
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.get_by_role("button", name="Save as a question").dblclick()
    expect(page.locator("#feedback")).to_contain_text("Saved question")
    [question] = covered_questions(cast.inner_admin, cast.inner)
    assert question.answers[0].memory_id == faded[1].id
    page.get_by_role("link", name="Write the answer").click()
    expect(page.locator("[name=title]")).to_have_value(LEAVE)
