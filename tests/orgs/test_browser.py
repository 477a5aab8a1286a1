from urllib.parse import urlsplit

from playwright.sync_api import expect

from orgs import bearer_tokens
from orgs.access import Right, can
from orgs.workspaces.organizations import first_admin_link
from tests.support.browser import PHONE

PASSWORD = "tangerine harbour lamp"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_first_admin_sets_up_creates_a_workspace_and_invites_someone_who_joins(browse, assert_accessible):
    page = browse(None, urlsplit(first_admin_link()).path)
    assert_accessible(page)
    page.get_by_label("Organization’s name").fill("Acme")
    page.get_by_label("Your email").fill("admin@acme.example")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Create organization")
    page.wait_for_url("/w/acme/acme/")

    page.goto("/w/acme/")
    assert_accessible(page)
    page.get_by_label("Name", exact=True).fill("<b>Design</b>")
    page.get_by_label("Short name").fill("design")
    press(page, "Create workspace")
    expect(page.get_by_role("heading", name="In <b>Design</b>")).to_be_visible()

    page.get_by_label("Email addresses").fill("new@acme.example")
    press(page, "Invite")
    link = page.locator(".code pre").inner_text()
    assert_accessible(page)

    guest = browse(None, urlsplit(link).path, viewport=PHONE, color_scheme="dark")
    assert_accessible(guest)
    guest.get_by_label("Password").fill(PASSWORD)
    press(guest, "Create account and join")
    guest.wait_for_url("/w/acme/design/")


def test_admin_changes_roles_removes_and_archives_without_javascript(cast, browse):
    page = browse(cast.admin, "/w/acme/platform/members/", java_script_enabled=False)
    page.get_by_label("Role of viewer@acme.example", exact=True).select_option("admin")
    press(page, "Change the role of viewer@acme.example")
    expect(page.get_by_role("status")).to_have_text("viewer@acme.example now has the admin role.")
    assert can(cast.viewer, cast.inner, Right.MANAGE)

    press(page, "Archive")
    expect(page.get_by_role("button", name="Restore")).to_be_visible()

    page.goto("/w/acme/")
    press(page, "Remove admin@acme.example")
    expect(page.get_by_role("alert")).to_contain_text("last admin")
    press(page, "Remove member@acme.example")
    expect(page.get_by_role("status")).to_contain_text("no longer in Acme")
    assert not can(cast.member, cast.top, Right.READ)


def test_person_signs_in_makes_a_token_and_revokes_it(cast, browse, assert_accessible):
    page = browse(None, "/account/")
    page.get_by_label("Email").fill(cast.viewer.user.email)
    page.get_by_label("Password").fill("wrong")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("not correct")
    assert_accessible(page)
    page.get_by_label("Password").fill(cast.password)
    press(page, "Sign in")

    page.get_by_label("Name").fill("Reports")
    page.get_by_label("Reaches").select_option("acme/platform")
    page.get_by_label("Read-only").check()
    press(page, "Create token")
    token = bearer_tokens.authenticate(page.locator("#secret").inner_text()).token
    assert (token.workspace, token.read_only) == (cast.inner, True)
    assert_accessible(page)

    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Revoke Reports")
    expect(page.get_by_text("You have no tokens")).to_be_visible()
    for path in ("/accounts/password/change/", "/w/acme/me/members/", "/w/globex/"):
        page.goto(path)
        assert_accessible(page)
