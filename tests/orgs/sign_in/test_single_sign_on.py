import pytest
import requests
from django.contrib.auth import get_user
from django.test import Client
from playwright.sync_api import expect

from orgs.access import Actor, Right, can
from orgs.members import invitations
from orgs.models import User
from tests.orgs.sign_in.oidc_provider import CLIENT_ID, CLIENT_SECRET, Provider

LOGIN = "/accounts/oidc/sso/login/"
MEMBER = "member@acme.example"


@pytest.fixture
def provider(settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    provider = Provider()
    options = {"server_url": provider.issuer, "oauth_pkce_enabled": True}
    app = {
        "provider_id": "sso",
        "name": "Acme ID",
        "client_id": CLIENT_ID,
        "secret": CLIENT_SECRET,
        "settings": options,
    }
    settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [app]}}
    yield provider
    provider.stop()


@pytest.fixture
def sign_on(cast, provider):
    """Goes through the provider as the identity described. Returns who is then signed in, and the last page."""

    def run(email, client=None, query="", **claims):
        client = client or Client()
        provider.claims = {"sub": "first", "email": email, "email_verified": True} | claims
        callback = requests.get(client.post(LOGIN + query).url, allow_redirects=False).headers["Location"]
        page = client.get(callback).text
        user = get_user(client)
        return user if user.is_authenticated else None, page

    return run


def test_verified_address_signs_in_its_account_and_keeps_its_password(cast, sign_on):
    user, _ = sign_on("Member@acme.example")
    assert user == cast.member.user
    assert user.check_password(cast.password)


def test_identity_is_known_by_its_subject_from_then_on(cast, sign_on):
    sign_on(MEMBER)
    assert sign_on(cast.admin.user.email)[0] == cast.member.user
    user, page = sign_on(MEMBER, sub="second")
    assert (user, "another identity" in page) == (None, True)


def test_longest_subjects_are_told_apart_by_their_last_character(cast, sign_on):
    assert sign_on(MEMBER, sub="x" * 190 + "1")[0] == cast.member.user
    assert sign_on(cast.admin.user.email, sub="x" * 190 + "2")[0] == cast.admin.user
    user, page = sign_on(cast.viewer.user.email, sub="x" * 192)
    assert (user, "cannot use what the sign-in provider sent" in page) == (None, True)


def test_subject_from_a_new_issuer_is_a_new_identity(cast, sign_on, settings):
    sign_on(MEMBER)
    [app] = settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"]
    app["settings"]["server_url"] += "/another-realm"
    assert sign_on(cast.admin.user.email, sub="first")[0] == cast.admin.user
    assert sign_on(MEMBER, sub="second")[0] == cast.member.user


def test_address_that_the_provider_has_not_verified_is_refused_unless_the_operator_trusts_it(cast, sign_on, settings):
    user, page = sign_on(MEMBER, email_verified=False)
    assert (user, "verified email" in page) == (None, True)
    settings.KORIUM_OIDC_TRUST_EMAIL = True
    assert [sign_on(MEMBER, email_verified=verdict)[0] for verdict in (False, "false")] == [None, None]
    assert sign_on(MEMBER, email_verified=None)[0] == cast.member.user


def test_entra_id_vouches_for_an_address_with_xms_edov(cast, provider, sign_on):
    provider.userinfo = {"sub": "first", "email": MEMBER}
    assert "KORIUM_OIDC_TRUST_EMAIL" in sign_on(MEMBER, email_verified=None)[1]
    assert sign_on(MEMBER, email_verified=None, xms_edov=False)[0] is None
    assert sign_on("another@acme.example", email_verified=None, xms_edov=True)[0] is None
    assert sign_on(MEMBER, email_verified=None, xms_edov=True)[0] == cast.member.user


@pytest.mark.parametrize("claims", [{"email": MEMBER}, {"email": None, "upn": MEMBER}])
def test_ad_fs_names_the_person_only_in_the_id_token(cast, provider, sign_on, settings, claims):
    provider.userinfo = {"sub": "first"}
    assert sign_on(**claims, email_verified=None)[0] is None
    settings.KORIUM_OIDC_TRUST_EMAIL = True
    assert sign_on(**claims, email_verified=None)[0] == cast.member.user


def test_the_id_token_serves_when_ad_fs_refuses_its_own_access_token_at_userinfo(cast, provider, sign_on, settings):
    settings.KORIUM_OIDC_TRUST_EMAIL = True
    provider.userinfo, provider.userinfo_status = {"error": "server_error"}, 500
    assert sign_on(None, upn=MEMBER, email_verified=None)[0] is None
    provider.userinfo, provider.userinfo_status = {"error": "invalid_token", "error_description": "MSIS9921"}, 401
    assert sign_on(None, upn=MEMBER, email_verified=None, aud="another client")[0] is None
    assert sign_on(None, upn=MEMBER, email_verified=None)[0] == cast.member.user


def test_callback_of_a_provider_that_is_not_configured_is_not_found(db, client):
    assert client.get("/accounts/oidc/other/login/callback/").status_code == 404


def test_never_attaches_to_an_account_that_has_not_proved_its_address(cast, sign_on):
    User.objects.filter(email=MEMBER).update(confined_to=cast.organization)
    user, page = sign_on(MEMBER)
    assert (user, "not proved its address" in page) == (None, True)
    assert not cast.member.user.socialaccount_set.exists()


def test_signed_in_account_cannot_attach_an_identity_with_another_address(cast, sign_on, site):
    sign_on(MEMBER, site(cast.viewer), "?process=connect")
    assert not cast.viewer.user.socialaccount_set.exists()


def test_deactivated_account_stays_out(sign_on):
    sign_on(MEMBER)
    User.objects.update(is_active=False)
    assert sign_on(MEMBER)[0] is None


def test_stranger_gets_an_account_only_if_invited_and_a_role_only_on_accepting(cast, sign_on):
    email, client = "new@acme.example", Client()
    assert "has not been invited" in sign_on(email)[1]
    assert not User.objects.filter(email=email).exists()

    [sent] = invitations.invite(cast.admin, [cast.inner], invitations.Invitees(emails=[email], role="member"))
    user, _ = sign_on(email, client)
    assert (user.confined_to, can(Actor(user), cast.inner, Right.READ)) == (None, False)
    client.post(sent.link)
    assert can(Actor(user), cast.inner, Right.SAVE)


@pytest.mark.parametrize("claim", [{"aud": "another client"}, {"iss": "https://elsewhere.example"}, {"exp": 1}])
def test_id_token_that_is_not_ours_or_not_current_is_refused(sign_on, claim):
    user, page = sign_on(MEMBER, **claim)
    assert (user, "Single sign-on failed" in page) == (None, True)


def test_provider_that_is_down_gets_a_clear_page(db, provider, client):
    callback = requests.get(client.post(LOGIN).url, allow_redirects=False).headers["Location"]
    provider.stop()
    for response in (client.get(callback), client.post(LOGIN)):
        assert (response.status_code, "did not answer" in response.text) == (503, True)


def test_server_configured_from_the_environment_signs_in_through_a_browser(cast, provider, processes, browse):
    provider.claims = {"sub": "first", "email": MEMBER, "email_verified": True}
    web = processes.web(
        KORIUM_OIDC_ISSUER=provider.issuer,
        KORIUM_OIDC_CLIENT_ID=CLIENT_ID,
        KORIUM_OIDC_CLIENT_SECRET=CLIENT_SECRET,
        KORIUM_OIDC_NAME="Acme ID",
    )
    page = browse(None, f"{web.url}/account/")
    page.get_by_role("button", name="Continue with Acme ID").click()
    expect(page.get_by_role("heading", name="Your account")).to_be_visible()
    expect(page.get_by_role("main")).to_contain_text(MEMBER)
