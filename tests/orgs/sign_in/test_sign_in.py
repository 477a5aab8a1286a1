import socket
from datetime import timedelta

import pytest
import time_machine
from django.contrib.auth import get_user
from django.contrib.sessions.models import Session
from django.utils import timezone

from orgs.models import User
from orgs.sign_in.tasks import clear_expired_sign_ins


def sign_in(client, email, password):
    return client.post("/accounts/login/", {"login": email, "password": password})


def test_email_signs_in_whatever_its_letter_case(cast, client):
    assert sign_in(client, "Member@Acme.example", cast.password).url == "/"
    assert get_user(client) == cast.member.user


def test_five_wrong_passwords_stop_even_the_right_one(cast, client):
    for _ in range(5):
        assert "not correct" in sign_in(client, cast.member.user.email, "wrong").text
    assert "Too many failed" in sign_in(client, cast.member.user.email, cast.password).text
    assert not get_user(client).is_authenticated


def test_deactivated_account_cannot_sign_in(cast, client):
    User.objects.update(is_active=False)
    assert "deactivated" in client.get(sign_in(client, cast.member.user.email, cast.password).url).text
    assert not get_user(client).is_authenticated


def test_there_is_no_open_sign_up(db, client):
    response = client.post("/accounts/signup/", {"email": "new@acme.example", "password1": "tangerine harbour lamp"})
    assert "by invitation" in response.text
    assert not User.objects.exists()


@pytest.mark.parametrize("path", ["/accounts/email/", "/accounts/3rdparty/", "/accounts/oidc/sso/login/"])
def test_account_cannot_change_its_address_or_use_a_provider_that_is_not_configured(cast, site, path):
    assert site(cast.member).post(path).status_code == 404


def test_reset_link_uses_the_public_url_and_tells_nothing_of_unknown_addresses(cast, client, outbox, settings):
    settings.KORIUM_PUBLIC_URL = "https://memory.acme.example"
    known, unknown = (
        client.post("/accounts/password/reset/", {"email": email}, follow=True)
        for email in (cast.member.user.email, "nobody@acme.example")
    )
    assert known.redirect_chain == unknown.redirect_chain
    [message] = outbox
    assert "https://memory.acme.example/accounts/password/reset/key/" in message.body


def test_without_mail_reset_does_not_claim_to_have_sent_any(cast, client):
    assert "korium password_link" in client.post("/accounts/password/reset/", {"email": cast.member.user.email}).text


def test_password_is_changed(cast, site):
    new = {"password1": "tangerine harbour lamp", "password2": "tangerine harbour lamp"}
    assert (
        site(cast.member).post("/accounts/password/change/", {"oldpassword": cast.password, **new}).url == "/account/"
    )
    assert User.objects.get(pk=cast.member.user.pk).check_password(new["password1"])


def test_with_mail_down_reset_says_so_for_every_address(cast, client, outbox, settings):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = not_listening.getsockname()
        for email in (cast.member.user.email, "nobody@acme.example"):
            reply = client.post("/accounts/password/reset/", {"email": email})
            assert (reply.status_code, "not answering" in reply.text) == (503, True)


def test_message_that_the_mail_server_refuses_does_not_reveal_the_account(cast, client, outbox, monkeypatch):
    def refuse(*_):
        raise ConnectionResetError

    monkeypatch.setattr("django.core.mail.backends.locmem.EmailBackend.send_messages", refuse)
    emails = (cast.member.user.email, "nobody@acme.example")
    assert len({client.post("/accounts/password/reset/", {"email": email}).url for email in emails}) == 1


def test_expired_sign_ins_are_cleared_and_live_ones_kept(cast, site):
    site(cast.member)
    with time_machine.travel(timezone.now() + timedelta(days=15)):
        live = site(cast.viewer)
        clear_expired_sign_ins()
        assert Session.objects.get().pk == live.session.session_key
