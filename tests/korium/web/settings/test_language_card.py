import pytest
from playwright.sync_api import expect

from memories.index.tasks import MODEL_CHANGE
from memories.language.choice import read_language
from orgs.models import AuditEntry
from tests.support.browser import PHONE
from tests.support.jobs import finish_jobs

TOP, INNER = "/w/acme/acme/settings/", "/w/acme/platform/settings/"
GERMAN = [
    "Die Rechnungen werden immer am ersten Werktag des Monats verschickt.",
    "Der Drucker steht jetzt im zweiten Stock neben der Küche.",
    "Hunde sind im Büro nur an einem Freitag erlaubt.",
]


def test_only_an_organization_admin_on_the_top_workspace_changes_the_language(client, cast):
    for actor, page in [(cast.member, TOP), (cast.inner_admin, INNER), (cast.admin, INNER)]:
        client.force_login(actor.user)
        shown = client.get(page).text
        assert 'id="language"' in shown
        assert 'name="language"' not in shown
        assert client.post(f"{page}language/", {"language": "many"}).status_code == 403
    client.force_login(cast.outsider.user)
    assert client.get(f"{TOP}language/progress/").status_code == 404
    assert read_language(cast.admin, cast.top).language == "english"


@pytest.mark.parametrize("form", [{}, {"language": "german"}])
def test_anything_but_the_two_choices_is_refused(client, cast, form):
    client.force_login(cast.admin.user)
    assert client.post(f"{TOP}language/", form).status_code == 400


def test_after_an_expired_sign_in_nothing_changes_and_the_progress_leads_to_signing_in(client, cast):
    assert client.post(f"{TOP}language/", {"language": "many"}).url.startswith("/accounts/login/")
    assert "/accounts/login/" in client.get(f"{TOP}language/progress/", headers={"HX-Request": "true"})["HX-Redirect"]
    assert read_language(cast.admin, cast.top).language == "english"


def test_the_admin_reads_why_the_change_cannot_go_on_and_can_go_back(client, cast, notes, settings, tmp_path):
    notes.save(GERMAN[0])
    settings.KORIUM_MULTILINGUAL_MODEL = str(tmp_path)
    client.force_login(cast.admin.user)
    assert client.post(f"{TOP}language/", {"language": "many"}).url == f"{TOP}#language"
    finish_jobs(MODEL_CHANGE)
    assert "has no file tokenizer.json" in client.get(TOP).text
    assert "Search uses <strong>English" in client.post(f"{TOP}language/", {"language": "english"}, follow=True).text


def test_the_suggested_change_is_made_by_a_worker_while_the_card_follows(
    browse, cast, notes, processes, assert_accessible
):
    for text in GERMAN:
        notes.save(text)
    page = browse(cast.admin, TOP, viewport=PHONE)
    card = page.get_by_role("region", name="Language", exact=True)
    page.get_by_role("link", name="Search can understand them better").click()
    card.get_by_role("radio", name="Many languages").check()
    card.get_by_role("button").dblclick()
    expect(card.get_by_role("progressbar")).to_be_in_viewport()
    expect(card).to_contain_text("Search goes on as before")
    assert_accessible(page)
    page.reload()
    expect(card.get_by_role("radio", name="Many languages")).to_be_checked()
    assert AuditEntry.objects.filter(action="language.changed").count() == 1

    member = browse(cast.member, INNER, java_script_enabled=False)
    expect(member.locator("#language")).to_contain_text("Inherited")
    expect(member.locator("#language .without-js")).to_be_visible()

    processes.worker()
    expect(card.get_by_role("status")).to_have_text("The change to Many languages is done.", timeout=120_000)
    expect(card.get_by_role("progressbar")).to_have_count(0)
    member.goto("/w/acme/platform/search/?q=may I bring my dog to work")
    expect(member.locator("#results article").first).to_contain_text("Hunde")
