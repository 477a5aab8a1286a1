import pytest
from django.test import Client

MEMBERS = "/w/acme/platform/members/"
FROM_MEMBERS = {"Referer": f"http://testserver{MEMBERS}?cursor="}


@pytest.mark.parametrize("path", ["/w/acme/platform/", "/w/acme/acme/settings/", "/account/", "/nothing/", "/admin/"])
def test_no_page_is_stored_or_confused_with_its_fragment(cast, site, path):
    response = site(cast.admin).get(path)
    assert "no-store" in response["Cache-Control"]
    assert "HX-Request" in response["Vary"]


def test_opening_a_forms_address_leads_to_its_page(cast, site):
    response = site(cast.admin).get(f"{MEMBERS}{cast.viewer.user.pk}/remove/", headers={"Accept": "text/html"})
    assert response.url == MEMBERS
    assert cast.inner.roles.filter(user=cast.viewer.user).exists()


def test_button_pressed_while_signed_out_returns_to_its_page_and_says_it_did_nothing(cast, client):
    page = client.post(f"{MEMBERS}{cast.viewer.user.pk}/remove/", headers=FROM_MEMBERS, follow=True)
    assert page.redirect_chain == [(f"/accounts/login/?next={MEMBERS}%3Fcursor%3D", 302)]
    assert "that was not done" in page.text


def test_text_sent_while_signed_out_is_shown_with_the_sign_in_form(cast, client):
    page = client.post(MEMBERS, {"emails": "<new@acme.example>"}, headers=FROM_MEMBERS)
    assert (page.status_code, "&lt;new@acme.example&gt;" in page.text, 'name="password"' in page.text) == (
        403,
        True,
        True,
    )


def test_text_from_an_outdated_form_is_shown_unless_another_site_sent_it(cast):
    client = Client(enforce_csrf_checks=True)
    client.force_login(cast.admin.user)
    assert "Half a thought" in client.post(MEMBERS, {"text": "Half a thought"}, headers=FROM_MEMBERS).text
    elsewhere = {"Referer": "https://elsewhere.example/"}
    assert "Half a thought" not in client.post(MEMBERS, {"text": "Half a thought"}, headers=elsewhere).text
