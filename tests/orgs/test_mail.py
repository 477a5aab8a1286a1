import runpy
from urllib.parse import quote

import pytest

from orgs.members import invitations
from tests.orgs.smtp_server import PASSWORD, USER, SmtpServer, write_certificate


@pytest.fixture(params=["smtp+starttls", "smtps"])
def configure(request, tmp_path, settings, monkeypatch):
    """`configure(password)` sets mail up from KORIUM_SMTP_URL as a start would, and returns the server's messages."""
    certificate = tmp_path / "mail.pem"
    write_certificate(certificate)
    server = SmtpServer(certificate, implicit_tls=request.param == "smtps")

    def from_url(password, trusted=True):
        if trusted:
            monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        account = f"{quote(USER, safe='')}:{quote(password, safe='')}"
        monkeypatch.setenv("KORIUM_SMTP_URL", f"{request.param}://{account}@127.0.0.1:{server.server_address[1]}")
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        for name, value in runpy.run_path(settings.PACKAGE / "settings/base.py").items():
            if name.startswith(("EMAIL_", "KORIUM_MAIL_")):
                setattr(settings, name, value)
        return server.messages

    yield from_url
    server.shutdown()
    server.server_close()


def invite_and_reset(cast, client):
    [sent] = invitations.invite(cast.admin, [cast.inner], invitations.Invitees(emails=["a@new.example"], role="member"))
    return sent.invitation.emailed, client.post(
        "/accounts/password/reset/", {"email": cast.member.user.email}
    ).status_code


def test_mail_is_sent_over_tls_with_a_password(cast, client, configure):
    messages = configure(PASSWORD)
    assert invite_and_reset(cast, client) == (True, 302)
    assert ["/invitations/" in messages[0], "/password/reset/key/" in messages[1]] == [True, True]


@pytest.mark.parametrize(("password", "trusted"), [("wrong", True), ("pässword", True), (PASSWORD, False)])
def test_bad_password_or_certificate_is_never_reported_as_sent(cast, client, configure, password, trusted):
    messages = configure(password, trusted)
    assert (invite_and_reset(cast, client), messages) == ((False, 503), [])
