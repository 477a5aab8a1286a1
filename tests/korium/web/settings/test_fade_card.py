import re

import pytest
from playwright.sync_api import expect

from ranking.fade.broadcast import confirmations, publish, setting_in_force
from ranking.fade.changes import FadeChange, change_fade
from ranking.fade.history import setting_history, take_back
from ranking.fade.loss_chart import loss_chart
from ranking.fade.setting import stored_setting
from tests.support.browser import PHONE
from tests.support.services import wait_until

TOP, INNER = "/w/acme/acme/settings/", "/w/acme/platform/settings/"


def values(cast):
    setting = stored_setting(cast.organization.id)
    return setting.enabled, setting.strength


@pytest.mark.parametrize("typed", ["0.3", ".3", "0,3", " 0.3 "])
def test_form_takes_each_spelling_of_a_strength(client, cast, typed):
    client.force_login(cast.admin.user)
    response = client.post(f"{TOP}fade/", {"enabled": "on", "strength": typed, "version": 0})
    assert (response.status_code, values(cast)) == (302, (True, 0.3))


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("", "empty"), ("20%", "percentage"), ("high", "must be a number"), ("nan", "finite"), ("1.01", "between 0")],
)
def test_refused_strength_names_its_cause_and_does_not_save_the_switch(client, cast, typed, cause):
    client.force_login(cast.admin.user)
    response = client.post(f"{TOP}fade/", {"enabled": "off", "strength": typed, "version": 0})
    assert response.status_code == 400
    assert cause in response.context["attempt"].errors[0]
    assert values(cast) == (True, 0.2)


def test_only_an_organization_admin_on_the_top_workspace_saves_or_takes_back(client, cast):
    change_fade(cast.admin, cast.top, FadeChange(strength=0.5))
    [change] = setting_history(cast.admin, cast.top, None, 10).changes
    refused = [
        (cast.member, TOP, 403),
        (cast.inner_admin, TOP, 403),
        (cast.admin, INNER, 403),
        (cast.support, TOP, 404),
    ]
    for actor, page, status in refused:
        client.force_login(actor.user)
        assert client.post(f"{page}fade/", {"enabled": "on", "strength": "0.9"}).status_code == status
        assert client.post(f"{page}fade/changes/{change.id}/take-back/").status_code == status
    assert values(cast) == (True, 0.5)


def test_another_organizations_change_cannot_be_taken_back(client, cast):
    change_fade(cast.outsider, cast.other_top, FadeChange(strength=0.5))
    [change] = setting_history(cast.outsider, cast.other_top, None, 10).changes
    client.force_login(cast.admin.user)
    assert client.post(f"{TOP}fade/changes/{change.id}/take-back/").status_code == 404


def test_loss_chart_has_each_types_loss_after_a_year():
    chart = loss_chart(0.2)
    lost = dict(zip((line.label for line in chart.lines), dict(chart.rows)["12"], strict=True))
    assert lost == {
        "drift, correction": "0.19",
        "insight": "0.15",
        "lesson, pattern": "0.10",
        "other types never fade": "0.00",
    }


def test_card_counts_the_processes_until_all_have_confirmed(browse, cast):
    setting_in_force(cast.organization.id)
    wait_until(lambda: confirmations(cast.organization.id).processes)
    page = browse(cast.admin, TOP)
    page.get_by_role("textbox", name="Strength").fill("0.5")
    page.keyboard.press("Enter")
    expect(page.locator("#confirmations")).to_contain_text(re.compile(r"\b0 of \d+ search process"))
    publish(cast.organization.id, 1)
    expect(page.locator("#confirmations")).to_contain_text(re.compile(r"\b(\d+) of \1 search process"))


def test_admin_saves_is_refused_inline_and_returns(browse, cast, assert_accessible):
    page = browse(cast.admin, TOP)
    card, field = page.locator("#fade-card"), page.get_by_role("textbox", name="Strength")
    card.get_by_role("slider").fill("0.6")
    expect(field).to_have_value("0.6")
    expect(card.get_by_text("Not saved yet")).to_be_visible()
    card.get_by_role("button", name="Save").click()
    expect(card.get_by_text("Saved", exact=True)).to_be_visible()
    assert values(cast) == (True, 0.6)

    page.get_by_role("switch", name="Older memories").uncheck()
    field.fill("20%")
    field.press("Enter")
    expect(card.get_by_role("alert")).to_contain_text("not a percentage")
    expect(field).to_have_value("20%")
    assert values(cast) == (True, 0.6)
    assert_accessible(page)

    expect(page.locator("#history")).to_contain_text("Strength from 0.2 to 0.6")
    page.get_by_role("button", name="Return to 0.2").click()
    expect(field).to_have_value("0.2")
    assert values(cast) == (True, 0.2)


def test_later_of_two_admins_is_told_what_changed(browse, cast):
    page = browse(cast.admin, TOP)
    other = cast.person("second@acme.example", {cast.top: "admin"})
    change_fade(other, cast.top, FadeChange(strength=0.7))
    card = page.locator("#fade-card")
    card.get_by_role("textbox", name="Strength").fill("0.4")
    card.get_by_role("button", name="Save").click()
    expect(card.get_by_role("alert")).to_contain_text("the strength is 0.7")
    expect(card.get_by_role("alert")).to_contain_text("second@acme.example")
    assert values(cast) == (True, 0.7)
    card.get_by_role("button", name="Save").click()
    expect(card.get_by_text("Saved", exact=True)).to_be_visible()
    assert values(cast) == (True, 0.4)


def test_card_works_without_javascript(browse, cast):
    page = browse(cast.admin, TOP, java_script_enabled=False, viewport=PHONE)
    card = page.locator("#fade-card")
    card.get_by_role("switch").uncheck()
    card.get_by_role("textbox", name="Strength").fill("0,35")
    card.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved. Memories Fade is now off")).to_be_visible()
    assert values(cast) == (False, 0.35)


def test_everyone_else_sees_the_values_and_who_sets_them(browse, cast, assert_accessible):
    change_fade(cast.admin, cast.top, FadeChange(strength=0.45))
    for actor, path in [(cast.member, TOP), (cast.inner_admin, TOP), (cast.inner_admin, INNER), (cast.admin, INNER)]:
        page = browse(actor, path, color_scheme="dark")
        card = page.locator("#fade-card")
        expect(card).to_contain_text("0.45")
        expect(card).to_contain_text("admin@acme.example")
        expect(card.locator("input, button")).to_have_count(0)
        expect(page.get_by_role("button", name="Return to")).to_have_count(0)
        expect(card.get_by_text("Inherited", exact=True)).to_have_count(int(path == INNER))
    assert_accessible(page)
    card.get_by_role("link", name="Acme’s settings").click()
    expect(card.get_by_role("button", name="Save")).to_be_visible()


def test_returning_to_off_leaves_a_later_strength_alone(cast):
    for change in ({"enabled": False}, {"enabled": True}, {"strength": 0.7}):
        change_fade(cast.admin, cast.top, FadeChange(**change))
    switched_on = setting_history(cast.admin, cast.top, None, 10).changes[1]
    assert switched_on.way_back_in_words == "off"
    take_back(cast.admin, cast.top, switched_on.id, None)
    assert values(cast) == (False, 0.7)
