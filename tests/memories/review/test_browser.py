from playwright.sync_api import expect

from memories.review import acts
from memories.review.reconciliation import reconciles_automatically
from tests.support.browser import PHONE


def test_a_move_is_shown_beside_the_old_fact_and_confirming_it_makes_history(browse, desk, cast, assert_accessible):
    page = browse(cast.member)
    for text in ("The user lives in Berlin.", "The user moved from Berlin to Amsterdam."):
        page.goto(desk.pages)
        page.locator("textarea[name=text]").fill(text)
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.locator(".prose").get_by_text(text).or_(page.get_by_role("link", name=text)).first).to_be_visible()
    page.get_by_role("navigation", name="This workspace").get_by_role("link", name="Review").click()
    existing, proposed = page.locator(".compare > section").all()
    expect(existing).to_contain_text("Existing fact")
    expect(existing.locator("del")).to_have_text("lives in")
    expect(proposed).to_contain_text("Proposed correction")
    expect(proposed.locator("ins")).to_have_text(["moved from", "to Amsterdam"])
    assert existing.bounding_box()["y"] == proposed.bounding_box()["y"]
    assert_accessible(page)
    address = proposed.get_by_role("link").get_attribute("href")
    page.get_by_role("button", name="Confirm", exact=True).click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    page.goto(address)
    expect(page.locator(".history li").last).to_contain_text("The user lives in Berlin.")
    expect(page.locator(".history li").last).to_contain_text("replaced")


def test_the_queue_works_from_the_keyboard_and_in_bulk(browse, desk, cast):
    for text in ("Keep {} replicas.", "Lunch is at {}.", "The limit is {} requests.", "Pin Node {}."):
        desk.save(text.format(1), age=1), desk.save(text.format(2))
    page = browse(cast.member, f"{desk.pages}review/")
    items = page.locator(".review-item")
    for key in "jjr":
        page.keyboard.press(key)
    expect(items).to_have_count(3)
    expect(items.nth(1)).to_be_focused()
    page.keyboard.press("e")
    page.keyboard.press("Control+a")
    page.keyboard.type("Lunch break: 2 o'clock.")
    page.keyboard.press("Control+Enter")
    expect(items).to_have_count(2)
    expect(items.nth(1)).to_be_focused()
    for key in ("x", "k", "x", "Shift+C"):
        page.keyboard.press(key)
    expect(page.get_by_text("Confirmed: 2 items.")).to_be_visible()
    assert desk.current() == {"Keep 2 replicas.", "Lunch break: 2 o'clock.", "The limit is 1 requests.", "Pin Node 2."}


def test_without_javascript_a_memory_is_edited_and_then_forgotten(browse, desk, cast):
    memory = desk.save("The phrase is <b>otter</b>.")
    page = browse(cast.member, f"{desk.pages}memories/{memory.id}/", java_script_enabled=False, viewport=PHONE)
    page.get_by_text("Edit the wording").click()
    page.get_by_role("button", name="Save the edit").click()
    expect(page.get_by_role("alert")).to_contain_text("same as before")
    page.get_by_label("Your text").fill("The phrase is heron.")
    page.get_by_role("button", name="Try again").click()
    page.get_by_role("link", name="Forget…").click()
    expect(page.locator(".erased li")).to_contain_text(["heron", "<b>otter</b>"])
    page.get_by_role("button", name="Forget for good").click()
    expect(page.get_by_text("Forgotten, with 1 copy.")).to_be_visible()
    assert not desk.workspace.memories.exists()


def test_an_admin_previews_and_undoes_an_agents_session(browse, desk, cast, assert_accessible):
    junk, kept = (desk.save(text, by=cast.agent, session="night/run") for text in ("Junk.", "Lunch is at noon."))
    acts.approve_memory(cast.member, desk.workspace, kept.id)
    page = browse(cast.inner_admin, f"{desk.pages}memories/{junk.id}/forget/", color_scheme="dark")
    assert_accessible(page)
    page.goto(f"{desk.pages}audit/")
    page.get_by_role("link", name="night/run").click()
    assert_accessible(page)
    page.get_by_role("link", name="Undo session").click()
    expect(page.get_by_text("Later work builds on it")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Undo 1 change").click()
    expect(page.get_by_text("Undid 1 change. Skipped 1.")).to_be_visible()
    assert desk.current() == {kept.text}

    page.goto(f"{desk.pages}settings/")
    page.get_by_role("switch", name="Reconcile automatically").check()
    expect(page.locator("#reconcile")).to_contain_text("Saved")
    assert reconciles_automatically(desk.workspace)
