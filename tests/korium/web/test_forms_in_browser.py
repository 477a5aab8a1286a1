"""What every form promises: a double click, a reload, Back or an expired sign-in loses nothing and repeats nothing."""

import re
from urllib.parse import urlsplit

import httpx
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from memories.models import Memory
from orgs.models import AuditEntry, Invitation, Token
from orgs.tokens import tokens
from orgs.workspaces.organizations import first_admin_link
from ranking.fade.setting import stored_setting
from ranking.tuning.questions import NewQuestion, save_question
from tests.support.browser import PHONE, find_chromium
from tests.support.notes import Notes

HOME = "/w/acme/platform/"
SETTINGS = "/w/acme/acme/settings/"
PASSWORD = "tangerine harbour lamp"
DRAFT = "Half a thought\n  about <b>backups</b>"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def send_twice(page, name):
    """Makes the server see the form twice, and the browser only the second reply, as after an impatient click."""

    def repeat(route):
        if route.request.method == "POST":
            # Not through the page's context, which would keep the first reply's cookies.
            request = route.request
            httpx.post(request.url, content=request.post_data_buffer, headers=request.all_headers(), timeout=60)
        route.continue_()

    page.route("**/*", repeat)
    with page.expect_response(lambda reply: reply.request.method == "POST"):
        button(page, name).click()
    page.unroute("**/*")


def sign_in(page, actor, cast):
    page.get_by_label("Email").fill(actor.user.email)
    page.get_by_label("Password").fill(cast.password)
    button(page, "Sign in").click()


def sign_out(page):
    page.locator(".account summary").click()
    button(page, "Sign out").click()
    expect(button(page, "Sign in")).to_be_visible()


def test_set_up_inviting_joining_and_withdrawing_happen_once(browse):
    page = browse(None, urlsplit(first_admin_link()).path)
    page.get_by_label("Organization’s name").fill("Ромашка")
    page.get_by_label("Your email").fill("admin@acme.example")
    page.get_by_label("Password").fill(PASSWORD)
    send_twice(page, "Create organization")
    page.wait_for_url("/w/team/team/")

    page.goto("/w/team/team/members/")
    page.get_by_label("Email addresses").fill("joins@acme.example other@acme.example")
    button(page, "Invite").dblclick()
    link = page.locator(".code pre").first.inner_text()
    page.reload()
    assert Invitation.objects.count() == 2
    expect(page.get_by_label("Email addresses")).to_be_empty()

    guest = browse(None, urlsplit(link).path)
    guest.get_by_label("Password").fill(PASSWORD)
    send_twice(guest, "Create account and join")
    guest.wait_for_url("/w/team/team/")

    send_twice(page, "Withdraw the invitation of other@acme.example")
    expect(page.get_by_role("status")).to_contain_text("is withdrawn")

    page.goto("/account/")
    page.get_by_label("Name").fill("Reports")
    button(page, "Create token").click()
    secret = page.locator("#secret").inner_text()
    page.reload()
    expect(page.locator("#secret")).to_have_text(secret)
    assert Token.objects.count() == 1


def test_settings_and_replace_happen_once(browse, cast, set_fade):
    notes = Notes(cast.admin, cast.top)
    old = notes.save("We keep logs for 14 days.", 700, type="correction")
    new = notes.save("After the security review we keep application and access logs for 90 days.", 2, type="correction")
    notes.save("Lunch is at noon.", 700, type="correction")
    save_question(cast.admin, cast.top, NewQuestion(query="How long do we keep logs?", expected=[new.id]))
    set_fade(strength=0.05)
    page = browse(cast.admin, SETTINGS)

    send_twice(page, "Use this value")
    expect(page.locator("#fade-card")).to_contain_text("Saved")
    expect(page.locator("#sweep")).to_contain_text("is about right")

    button(page, "Take it back").dblclick()
    expect(page.locator("#sweep")).to_contain_text("0.05 is too low")
    expect(button(page, "Take it back")).to_have_count(0)

    # When the reply comes between the two clicks, the second lands on the button that has taken the first one's place.
    page.locator("#history button").first.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert page.locator("form[method=post].htmx-request").count() == 0

    page.goto(SETTINGS)
    assert stored_setting(cast.organization.id).strength == 0.05
    page.locator("[name=model][value=half_life]").check()
    send_twice(page, "Use this model")
    expect(page.locator("main > .notice")).to_contain_text("Saved.")

    page.goto(f"/w/acme/acme/memories/{old.id}/?open=replace")
    page.get_by_label("What is true now").fill("We keep logs for 30 days.")
    send_twice(page, "Replace")
    expect(page.locator("main > .notice")).to_contain_text("Replaced")


def test_text_outlasts_back_and_an_expired_sign_in_but_not_signing_out(browse, cast, notes, assert_accessible):
    page = browse(cast.member, HOME, viewport=PHONE)
    composer = page.get_by_label("New memory")
    composer.fill(DRAFT)
    page.get_by_label("Type", exact=True).select_option("decision")
    page.goto("/account/")
    page.go_back()
    expect(composer).to_have_value(DRAFT)

    Session.objects.all().delete()
    button(page, "Save").click()
    expect(page.get_by_label("Your text")).to_have_value(DRAFT)
    assert_accessible(page)
    sign_in(page, cast.member, cast)
    expect(composer).to_have_value(DRAFT)
    button(page, "Save").click()
    expect(page.get_by_role("status").first).to_contain_text("Saved")
    expect(composer).to_be_empty()
    memory = Memory.objects.get()
    assert (memory.text, memory.type) == (DRAFT, "decision")

    page.goto(f"{HOME}memories/{memory.id}/")
    Session.objects.all().delete()
    button(page, "Archive").click()
    expect(page.get_by_text("that was not done")).to_be_visible()
    sign_in(page, cast.member, cast)
    expect(button(page, "Archive")).to_be_visible()

    page.goto(HOME)
    composer.fill("Something private")
    sign_out(page)
    assert "private" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_next_person_to_sign_in_does_not_get_the_draft(browse, cast):
    page = browse(cast.member, HOME)
    page.get_by_label("New memory").fill("Something private")
    page.context.clear_cookies()
    page.reload()
    sign_in(page, cast.inner_admin, cast)
    expect(page.get_by_label("New memory")).to_be_empty()
    assert "private" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_back_shows_nothing_private_after_signing_out(chromium, live_server, cast, notes):
    notes.save("The safe is behind the painting.")
    caching = {"executable_path": find_chromium(), "ignore_default_args": ["--disable-back-forward-cache"]}
    with chromium.browser_type.launch(**caching) as browser:
        page = browser.new_page(base_url=live_server.url)
        page.goto(HOME)
        sign_in(page, cast.member, cast)
        expect(page.get_by_text("behind the painting")).to_be_visible()
        page.goto("/account/")
        sign_out(page)
        page.evaluate("history.go(-2)")
        expect(page).to_have_url(re.compile(f"/accounts/login/.next={HOME}"))
        assert "painting" not in page.content()


def test_text_outlasts_a_credential_warning_and_a_network_error(chromium, live_server, cast):
    with chromium.new_context(base_url=live_server.url) as context:
        page = context.new_page()
        page.goto(HOME)
        sign_in(page, cast.member, cast)
        page.get_by_label("Title").fill("Billing")
        page.get_by_label("New memory").fill("Use postgres://app:secret@db")
        button(page, "Save").click()
        page.get_by_label("Your text").fill(DRAFT)
        page.get_by_role("link", name="Cancel").click()
        expect(page.get_by_label("New memory")).to_have_value(DRAFT)
        expect(page.get_by_label("Title")).to_have_value("Billing")

        # The form gets no reply, and Back then shows the page from the browser's cache.
        page.evaluate("addEventListener('submit', (event) => event.preventDefault())")
        button(page, "Save").click()
        with page.expect_event("load"):
            page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))")
        expect(page.get_by_label("New memory")).to_have_value(DRAFT)


def test_switch_goes_back_when_its_request_fails(chromium, live_server, cast):
    tokens.create_agent_token(cast.member, cast.inner, tokens.NewAgentToken(name="Laptop"))
    with chromium.new_context(base_url=live_server.url) as context:
        page = context.new_page()
        page.goto(f"{HOME}connect/")
        sign_in(page, cast.member, cast)
        page.wait_for_url("**/connect/", wait_until="networkidle")
        switch = page.get_by_role("switch", name="Memory")
        failures = {
            "could not be reached": lambda route: route.abort(),
            "went wrong": lambda route: route.fulfill(status=500),
        }
        for warning, fail in failures.items():
            page.route("**/memory/", fail)
            switch.click()
            expect(page.locator("#toasts")).to_contain_text(warning)
            expect(switch).to_be_checked()


def test_date_without_a_time_is_that_date_west_of_utc(browse, cast, notes):
    notes.save("The lease began.", saved_at="2024-01-01")
    notes.save("The alarm went off.", saved_at="2024-03-01T02:00:00Z")
    page = browse(cast.member, HOME, timezone_id="America/New_York", locale="en-US")
    expect(page.locator("time[datetime^='2024-01-01']").first).to_have_text("Jan 1, 2024")
    expect(page.locator("time[datetime^='2024-03-01']").first).to_contain_text("Feb 29, 2024")


def test_losing_access_asks_first_and_a_long_sidebar_scrolls(browse, cast):
    only_here = cast.person("only-here@acme.example", {cast.inner: "viewer"})
    for number in range(40):
        cast.new_workspace(f"a-workspace-whose-name-takes-two-lines-{number}")
    page, questions = browse(cast.inner_admin, f"{HOME}members/"), []
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    button(page, f"Remove {cast.viewer.user}").click()
    button(page, f"Remove {only_here.user}").click()
    page.get_by_label(f"Role of {cast.inner_admin.user}", exact=True).select_option("member")
    button(page, f"Change the role of {cast.inner_admin.user}").click()
    assert ["also leave Acme" in question for question in questions[:2]] == [False, True]
    assert "Give up your admin role" in questions[2]
    assert not AuditEntry.objects.exists()

    page.goto("/account/")
    assert page.eval_on_selector_all(".sections a", "links => links.every(a => a.scrollHeight <= a.clientHeight)")
