"""Choosing a model, searching by it, and comparing all five."""

import math
from dataclasses import replace

import pytest
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect
from pytest import approx

from memories.models import Memory, Usage
from ranking.fade.changes import change_setting
from ranking.fade.history import setting_history, take_back
from ranking.fade.setting import stored_setting
from ranking.formulas.registry import FORMULAS, MODELS
from ranking.models import SearchRecord
from ranking.queries import Query
from ranking.search.ordering import order
from ranking.search.records import count_recalls
from ranking.search.search import retrieve
from ranking.tuning.model_comparison import compare_models
from ranking.tuning.questions import NewQuestion, save_question
from tests.support.browser import PHONE

TOP, INNER = "/api/v1/orgs/acme/workspaces/acme/ranking/", "/api/v1/orgs/acme/workspaces/platform/ranking/"
QUESTION = "What is the log retention?"


@pytest.fixture
def updated(notes):
    """The right answer is newer, and matches a little worse, than a decision that never fades."""
    notes.save("The log retention is 14 days.", 700, type="decision")
    notes.save("Lunch is at noon.", 1)
    newer = notes.save("Log retention went up to 30 days this spring.", 5, type="correction")
    save_question(notes.actor, notes.workspace, NewQuestion(query=QUESTION, expected=[newer.id]))
    return newer


def test_organization_admin_chooses_the_model_that_every_workspace_inherits(api, cast):
    assert api(cast.admin).get(TOP).json()["model"] == "fade"
    assert api(cast.admin).patch(TOP, {"model": "trust"}).json()["version"] == 1
    seen = api(cast.member).get(INNER).json()
    assert (seen["model"], seen["inherited"], seen["can_edit"]) == ("trust", True, False)


def test_returning_to_an_earlier_strength_leaves_the_model_and_the_other_way_round(cast):
    for values in [{"strength": 0.5}, {"model": "trust"}]:
        change_setting(cast.admin, cast.top, None, **values)
    of_model, of_strength = setting_history(cast.admin, cast.top, None, 10).changes
    setting = take_back(cast.admin, cast.top, of_strength.id, None)
    assert (setting.strength, setting.model) == (0.2, "trust")
    setting = take_back(cast.admin, cast.top, of_model.id, None)
    assert (setting.strength, setting.model) == (0.2, "fade")


def test_nobody_else_chooses_the_model(api, client, cast):
    refused = [
        (cast.member, TOP, 403),
        (cast.inner_admin, INNER, 403),
        (cast.admin, INNER, 403),
        (cast.outsider, TOP, 404),
    ]
    for actor, url, status in refused:
        assert api(actor).patch(url, {"model": "trust"}).status_code == status
    assert api(cast.with_token(cast.admin, "agent")).patch(TOP, {"model": "trust"}).status_code == 403
    client.force_login(cast.member.user)
    assert client.post("/w/acme/acme/settings/model/", {"model": "trust"}).status_code == 403
    assert stored_setting(cast.organization.id).model == "fade"


def test_unknown_model_or_outdated_version_saves_nothing(api, cast, set_fade):
    set_fade(strength=0.5)
    assert "half_life, trust, recency, forgetting" in api(cast.admin).patch(TOP, {"model": "newest"}).text
    for body in ({}, {"model": None}, {"model": ["trust"]}, {"model": "trust", "strength": 1}):
        assert api(cast.admin).patch(TOP, body).status_code == 400
    assert api(cast.admin).patch(TOP, {"model": "trust", "version": 0}).status_code == 409
    assert stored_setting(cast.organization.id).model == "fade"


def test_switching_hides_nothing_rewrites_nothing_and_is_exact_on_the_way_back(notes, updated, set_model):
    before, rows = notes.search(QUESTION).results, list(Memory.objects.order_by("id").values())
    for model in FORMULAS:
        set_model(model)
        found = notes.search(QUESTION)
        assert (found.model, len(found.results)) == (model, 3)
        assert all(result.parts for result in found.results)
        count_recalls()
    set_model("fade")
    assert notes.search(QUESTION).results == before
    assert list(Memory.objects.order_by("id").values()) == rows


def test_models_learn_from_recalls_made_under_fade(notes, set_model):
    memory = notes.save("Retry uploads three times.", 200, type="lesson", cognitive_type="procedural", importance=0.9)
    Memory.objects.filter(id=memory.id).update(conflicts_won=1, conflicts_lost=2)
    notes.search("retry uploads")
    assert not Usage.objects.exists()
    count_recalls()
    set_model("forgetting")
    assert notes.search("retry uploads").results[0].parts["effective_strength"] == approx(0.6 + 0.15)
    set_model("recency")
    assert notes.search("retry uploads").results[0].parts == approx(
        {
            "relevance": 1,
            "recency": 0.9 + 0.1 * math.exp(-200 / 30),
            "frequency": 1 + 0.05 * math.log(2),
            "weight": 0.8 + 0.08 * (4.6 - math.log(2)),
        }
    )


def test_support_staff_see_the_calculation_of_a_recorded_search(client, cast, notes, set_model):
    notes.save("Retry uploads three times.", 90)
    set_model("half_life")
    search_id = notes.search("retry uploads").search_id
    set_model("fade")
    client.force_login(cast.support.user)
    page = client.get(reverse("admin:ranking_searchrecord_change", args=[search_id]))
    assert "relevance 1.000 × decay 0.500" in page.text


def test_use_is_read_once_per_retrieval_and_only_for_models_that_need_it(notes, updated, django_assert_num_queries):
    retrieval = retrieve(notes.actor, notes.workspace, Query(query=QUESTION))
    setting, today = stored_setting(notes.workspace.organization_id), timezone.now().date()
    for models, queries in [(["fade", "half_life", "trust"], 0), (["recency", "forgetting", "recency"], 1)]:
        with django_assert_num_queries(queries):
            for model in models:
                order(retrieval, replace(setting, model=model), today)


def test_comparison_records_nothing_and_gives_the_ranks_that_search_would(cast, notes, updated, set_model):
    comparison = compare_models(cast.admin, cast.top, timezone.now().date())
    assert not SearchRecord.objects.exists()
    [(_, ranks)] = comparison.ranks
    for model in MODELS:
        set_model(model)
        assert notes.found(QUESTION).index(updated.id) + 1 == ranks[model]
    leader = comparison.leader
    assert (ranks["fade"], leader.model, leader.quality.mrr, leader.better, leader.worse) == (2, "half_life", 1, 1, 0)


def test_comparison_needs_the_right_to_read_and_works_without_script(client, cast, updated):
    client.force_login(cast.inner_admin.user)
    assert client.get("/w/acme/acme/settings/model/comparison/").status_code == 403
    assert QUESTION in client.get("/w/acme/platform/settings/model/comparison/").text


def test_admin_compares_the_models_and_chooses_one_that_members_then_see(browse, cast, updated, assert_accessible):
    page = browse(cast.admin, "/w/acme/acme/settings/")
    page.get_by_role("link", name="Compare the models").click()
    table = page.get_by_role("region", name="The models compared")
    expect(table.get_by_role("row", name="Memories Fade")).to_contain_text("0.50")
    expect(table.get_by_role("row", name="Half-life")).to_contain_text("1.00")
    expect(page.locator("#model-comparison")).to_contain_text("too few questions to tell")
    assert_accessible(page)

    # The Fade card's own save must not look like someone else's change.
    page.locator("#strength").fill("0.3")
    page.locator("#fade-save").click()
    expect(page.locator("#ranking-model [name=version]")).to_have_value("1")
    page.get_by_role("radio", name="Half-life").check()
    page.get_by_role("button", name="Use this model").click()
    expect(page.get_by_text("The ranking model is now Half-life.")).to_be_visible()

    page = browse(cast.member, "/w/acme/platform/settings/", viewport=PHONE, color_scheme="dark")
    expect(page.locator("#ranking-model")).to_contain_text("Half-life")
    expect(page.locator("#ranking-model").get_by_role("radio")).to_have_count(0)
    page.goto("/w/acme/platform/search/?q=log+retention")
    expect(page.locator(".score").first).to_contain_text("decay 0.96")
