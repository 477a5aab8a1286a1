from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from ranking.fade.setting import stored_setting
from ranking.tuning import contests, preview_panel
from ranking.tuning.preview import Trial, answer_ranks, compare
from ranking.tuning.questions import covered_questions

TOP = "/w/acme/acme/settings/"
PREVIEW = f"{TOP}tuning/preview/"


@pytest.fixture
def two_outdated(outdated, expect_first, set_fade, monkeypatch):
    """Two questions that a higher strength answers better, on a page that holds one."""
    monkeypatch.setattr(preview_panel, "QUESTIONS_SHOWN", 1)
    set_fade(strength=0)
    _, old, new = outdated()
    expect_first("For how long are logs kept by us?", new)
    return old, new


@pytest.mark.parametrize("model", ["fade", "half_life"])
def test_cached_ranks_are_those_of_a_real_preview(cast, two_outdated, set_model, model):
    now, questions = set_model(model), covered_questions(cast.admin, cast.top)
    next_year = timezone.now().date() + timedelta(days=365)
    for values in ({}, {"strength": 0.33}, {"strength": 1}, {"enabled": False}, {"strength": 1, "as_of": next_year}):
        trial = Trial(**values)
        compared = [compare(cast.admin, question, now, trial) for question in questions]
        assert answer_ranks(cast.admin, questions, now, trial) == [(c.before.rank, c.after.rank) for c in compared]


def test_a_question_is_searched_again_only_after_its_workspace_has_changed(
    cast, two_outdated, save_aged, set_fade, monkeypatch
):
    asked, ask = [], contests.ask
    monkeypatch.setattr(contests, "ask", lambda *arguments: asked.append(1) or ask(*arguments))

    def searches():
        asked.clear()
        contests.contests_of(cast.admin, covered_questions(cast.admin, cast.top), stored_setting(cast.organization.id))
        return len(asked)

    assert [searches(), searches()] == [2, 0]
    set_fade(strength=0.9)
    assert searches() == 0
    save_aged("Logs now go to cold storage.")
    assert searches() == 2


def test_the_top_workspace_asks_wherever_its_questions_can_be(client, cast, save_aged):
    save_aged("Lunch is at noon.")
    save_aged("The Kafka cluster has five brokers.", workspace=cast.inner)

    def asked_in(actor, **parameters):
        client.force_login(actor.user)
        return client.get(PREVIEW, {"q": "How many Kafka brokers?", **parameters}).context["asked"].question.workspace

    assert asked_in(cast.admin) == cast.inner
    assert asked_in(cast.admin, within="acme") == cast.top
    assert asked_in(cast.member, within="platform") == cast.top


def test_counts_cover_every_page_and_next_keeps_the_tried_strength(browse, cast, two_outdated):
    old, _ = two_outdated
    page = browse(cast.admin, TOP)
    page.locator("#strength").fill("1")
    expect(page.locator("#moves")).to_contain_text("2 better")
    page.locator("#preview").get_by_role("link", name="Next").click()
    expect(page.locator("#preview")).to_contain_text("2 to 2 of 2")
    expect(page.locator("#preview")).to_contain_text("With this value · 1")
    expect(page.locator("#strength")).to_have_value("1")

    page.get_by_role("link", name="Change the answer").click()
    row = page.locator(f"#asked [data-result^='{old.id}']").first
    row.get_by_role("button", name="This is the right answer").click()
    expect(page.locator("#asked")).to_contain_text("Its answer is number 1")
    assert [answer.memory_id for answer in covered_questions(cast.admin, cast.top)[1].answers] == [old.id]


def test_a_save_refreshes_the_model_comparison_and_the_model_card(browse, cast, two_outdated, set_model):
    page = browse(cast.admin, TOP)
    page.get_by_role("link", name="Compare the models").click()
    expect(page.locator("#model-comparison")).to_contain_text("at the saved strength, 0.")
    page.locator("#strength").fill("0.8")
    page.locator("#fade-save").click()
    expect(page.locator("#model-comparison")).to_contain_text("at the saved strength, 0.8.")
    set_model("half_life")
    page.locator("#fade-save").click()
    expect(page.locator("#fade-card")).to_contain_text("the model is Half-life")
    expect(page.locator("#ranking-model [value=half_life]")).to_be_checked()
    assert "half_life" not in page.locator("main").inner_text()


def test_the_settings_page_itself_searches_nothing(client, cast, two_outdated, monkeypatch):
    monkeypatch.setattr("ranking.tuning.retrievals.retrieve", lambda *_: pytest.fail("it searched"))
    client.force_login(cast.admin.user)
    assert "Older memories rank lower" in client.get(TOP).text
