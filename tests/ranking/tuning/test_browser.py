import re

from playwright.sync_api import expect

from memories.models import Memory
from ranking.fade.setting import stored_setting
from ranking.tuning import jobs
from ranking.tuning.questions import covered_questions
from ranking.tuning.tasks import SWEEP
from tests.support.browser import PHONE
from tests.support.jobs import finish_jobs

TOP = "/w/acme/acme/settings/"
MARK = "This is the right answer"


def test_admin_marks_previews_reads_applies_and_takes_back(browse, cast, save_aged, set_fade, assert_accessible):
    set_fade(strength=0.05)
    save_aged("We keep logs for 14 days.", 700, "correction")
    save_aged("After the security review we keep application and access logs for 90 days.", 2, "correction")
    save_aged("Lunch is at noon.", 700, "correction")
    page = browse(cast.admin, TOP)
    sweep, question = page.locator("#sweep"), page.locator("#preview .question")
    expect(sweep).to_contain_text("Five to ten questions are enough")
    assert_accessible(page)

    page.get_by_label("Ask a question").fill("How long do we keep logs?")
    page.locator("#asked li", has_text="90 days").first.get_by_role("button", name=MARK).click()
    expect(page.locator("#asked")).to_contain_text("Its answer is number 2 now")
    expect(sweep.get_by_role("heading")).to_have_text("0.05 is too low for your questions")
    expect(sweep).to_contain_text("too few to tell")
    expect(page.locator("#misses")).to_contain_text("An older memory is above the answer")

    page.get_by_role("slider", name="Strength slider").fill("0.9")
    expect(question.locator(".ranks")).to_have_text("2 → 1")
    expect(page.locator("#asked [data-moving] li").first).to_contain_text("90 days")
    expect(page.locator("#losses figcaption")).to_have_text("What each type loses at 0.9")
    assert stored_setting(cast.organization.id).strength == 0.05
    sweep.get_by_text("Show as a table").click()
    expect(sweep.get_by_role("row")).to_have_count(22)
    assert_accessible(page)

    recommended = float(re.search(r"Best ([\d.]+)", sweep.get_by_role("img", name="each strength").text_content())[1])
    sweep.get_by_role("button", name="Use this value").click()
    expect(sweep.get_by_role("heading")).to_have_text(f"{recommended:g} is about right for your questions")
    expect(question.locator(".ranks")).to_have_text("1 → 1")
    expect(page.locator("#misses")).to_be_hidden()
    assert stored_setting(cast.organization.id).strength == recommended

    page.get_by_role("button", name="Take it back").click()
    expect(sweep.get_by_role("heading")).to_have_text("0.05 is too low for your questions")
    expect(question.locator(".ranks")).to_have_text("2 → 2")
    assert stored_setting(cast.organization.id).strength == 0.05
    expect(page.get_by_role("button", name="Take it back")).to_have_count(0)


def test_member_previews_and_replaces_the_old_one_but_cannot_apply(browse, cast, outdated, set_fade, assert_accessible):
    set_fade(strength=0.05)
    _, old, new = outdated()
    page = browse(cast.member, TOP, viewport=PHONE, color_scheme="dark")
    page.get_by_role("button", name=re.compile("^Preview")).click()
    expect(page.locator(".ranks")).to_have_text("2 → 1")
    page.get_by_role("slider", name="Strength to preview").fill("0")
    expect(page.locator(".ranks")).to_have_text("2 → 2")
    expect(page.get_by_role("button", name="Use this value")).to_have_count(0)
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Replace the old one").click()
    expect(page.locator(".ranks")).to_have_text("1 → 1")
    assert Memory.objects.get(id=old.id).replaced_by_id == new.id


def test_answer_that_is_further_down_can_be_marked_without_javascript(browse, cast, save_aged):
    for number in range(11):
        save_aged(f"We keep logs for {number} days.")
    answer = save_aged("Records <b>go</b> to cold storage.")
    page = browse(cast.member, TOP, java_script_enabled=False)
    page.get_by_label("Ask a question").fill("How long do we keep logs?")
    page.get_by_role("button", name="Ask", exact=True).click()
    expect(page.locator("#asked")).not_to_contain_text("cold storage")
    page.get_by_role("button", name="Look further down").click()
    page.locator("#further li", has_text="Records <b>go</b>").get_by_role("button", name=MARK).click()
    expect(page.locator("#asked")).to_contain_text("Its answer is off the page now")
    [question] = covered_questions(cast.member, cast.top)
    assert [expected.memory_id for expected in question.answers] == [answer.id]


def test_page_follows_a_sweep_that_runs_as_a_job(browse, cast, outdated, set_fade, monkeypatch, assert_accessible):
    set_fade(strength=0)
    outdated()
    monkeypatch.setattr(jobs, "MOST_AT_ONCE", 0)
    page = browse(cast.admin, TOP)
    page.get_by_role("button", name="Start the sweep").click()
    expect(page.locator("#sweep")).to_contain_text("0 of 1 questions asked")
    assert_accessible(page)
    finish_jobs(SWEEP)
    page.get_by_role("button", name="Use this value").click()
    expect(page.locator("#sweep")).to_contain_text("is about right")
