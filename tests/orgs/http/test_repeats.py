import re
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from datetime import timedelta
from threading import Barrier

import pytest
import time_machine
from django.contrib.auth import get_user
from django.db import connection
from django.test import Client
from django.utils import timezone

from orgs.http.repeats import REPLAY_SECONDS
from orgs.members import invitations
from orgs.models import FormSubmission, Organization, Token
from orgs.workspaces.organizations import first_admin_link

ACCOUNT = "/account/"
MEMBERS = "/w/acme/platform/members/"
PASSWORD = "tangerine harbour lamp"


def open_form(client, path, **fields):
    """Loads the page, and returns the fields with its CSRF token."""
    return fields | {"csrfmiddlewaretoken": re.search(r'"csrfmiddlewaretoken" value="(\w+)"', client.get(path).text)[1]}


def secret_on(response):
    return re.search(r'id="secret">([^<]+)', response.text)[1]


def twin_of(client):
    """The same browser, before it has seen the first reply's cookies."""
    twin = Client(enforce_csrf_checks=True)
    twin.cookies = deepcopy(client.cookies)
    return twin


def test_repeat_gets_the_first_reply_and_the_secret_is_not_stored_readably(cast, site):
    client = site(cast.member)
    form = open_form(client, ACCOUNT, name="Laptop")
    first, second = client.post(ACCOUNT, form), client.post(ACCOUNT, form)
    assert secret_on(first) == secret_on(second)
    assert Token.objects.filter(name="Laptop").count() == 1
    stored = FormSubmission.objects.get()
    assert secret_on(first).encode() not in bytes(stored.reply)
    assert form["csrfmiddlewaretoken"] not in (stored.page, stored.fingerprint)


def test_late_reload_does_nothing_and_says_so(cast, site):
    client = site(cast.admin)
    form = open_form(client, MEMBERS, emails="new@acme.example", role="member", workspaces="platform")
    secret = re.search(r"/invitations/([-\w]{40,})/", client.post(MEMBERS, form).text)[1]
    with time_machine.travel(timezone.now() + timedelta(seconds=REPLAY_SECONDS + 2)):
        page = client.post(MEMBERS, form, headers={"Referer": f"http://testserver{MEMBERS}"}, follow=True)
    assert ("already sent" in page.text, secret in page.text) == (True, False)
    assert page.redirect_chain == [(MEMBERS, 302)]
    assert invitations.find_invitation(secret).email == "new@acme.example"


def test_next_person_at_the_browser_gets_neither_the_secret_nor_a_token(cast, site):
    client = site(cast.member)
    form = open_form(client, ACCOUNT, name="Laptop")
    secret = secret_on(client.post(ACCOUNT, form))
    client.logout()
    assert secret not in client.post(ACCOUNT, form, follow=True).text
    client.force_login(cast.viewer.user)
    assert secret not in client.post(ACCOUNT, form, follow=True).text
    assert Token.objects.filter(name="Laptop").count() == 1


def test_same_values_count_again_from_a_new_page_or_after_another_form(cast, site):
    client = site(cast.member)
    form = open_form(client, ACCOUNT, name="Laptop")
    for sent in (form, form | {"name": "Desk"}, form, open_form(client, ACCOUNT, name="Laptop")):
        client.post(ACCOUNT, sent)
    assert Token.objects.filter(name="Laptop").count() == 3


def test_refused_form_can_be_sent_again(cast, site):
    client = site(cast.member)
    form = open_form(client, MEMBERS, emails="new@acme.example", role="member", workspaces="platform")
    assert client.post(MEMBERS, form).status_code == 403
    site(cast.admin).post(f"{MEMBERS}{cast.member.user.pk}/role/", {"role": "admin"})
    assert "1 invitation made" in client.post(MEMBERS, form).text


def test_repeated_first_set_up_signs_in_whichever_reply_the_browser_keeps(db):
    client, link = Client(enforce_csrf_checks=True), first_admin_link()
    form = open_form(client, link, name="New Co", email="owner@new.example", password=PASSWORD)
    twin = twin_of(client)
    assert [browser.post(link, form)["Location"] for browser in (client, twin, client)] == ["/"] * 3
    assert get_user(twin).email == "owner@new.example"
    assert twin.cookies["sessionid"]["httponly"]
    assert Organization.objects.count() == 1


def test_repeat_carries_the_first_replys_message(cast, site):
    [sent] = invitations.invite(cast.admin, [cast.inner], invitations.Invitees(emails=["a@b.example"], role="member"))
    client, withdraw = site(cast.admin), f"{MEMBERS}invitations/{sent.invitation.pk}/withdraw/"
    form = open_form(client, MEMBERS)
    twin = twin_of(client)
    client.post(withdraw, form)
    assert "is withdrawn" in twin.get(twin.post(withdraw, form)["Location"]).text


@pytest.mark.django_db(transaction=True)
def test_simultaneous_repeats_wait_for_the_first(cast, site):
    client = site(cast.member)
    form, together = open_form(client, ACCOUNT, name="Laptop"), Barrier(3)

    def send(browser):
        try:
            connection.ensure_connection()
            together.wait()
            return secret_on(browser.post(ACCOUNT, form))
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(send, [twin_of(client) for _ in range(3)]))) == 1
    assert Token.objects.filter(name="Laptop").count() == 1


def test_expired_records_are_deleted(cast, site, client):
    client.post("/accounts/login/", open_form(client, "/accounts/login/", login="a@b.example", password="wrong"))
    signed_out = FormSubmission.objects.get()
    with time_machine.travel(timezone.now() + timedelta(seconds=REPLAY_SECONDS + 2)):
        member = site(cast.member)
        member.post(ACCOUNT, open_form(member, ACCOUNT, name="Laptop"))
    assert FormSubmission.objects.get() != signed_out


@pytest.mark.django_db(transaction=True)
def test_repeat_that_cannot_wait_any_longer_does_nothing(cast, site, monkeypatch):
    def time_out(_):
        connection.cursor().execute("SET LOCAL statement_timeout = 1; SELECT pg_sleep(5)")

    client = site(cast.member)
    form = open_form(client, ACCOUNT, name="Laptop")
    monkeypatch.setattr("orgs.http.repeats._Submission.lock", time_out)
    assert "still being handled" in client.post(ACCOUNT, form).text
    assert not Token.objects.filter(name="Laptop").exists()
