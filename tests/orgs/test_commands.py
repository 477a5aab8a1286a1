from datetime import timedelta

import pytest
import time_machine
from django.contrib.auth import get_user
from django.core.management import CommandError
from django.test import Client
from django.utils import timezone

from orgs import bearer_tokens
from orgs.access import Actor, Right, access_path, can, is_support
from orgs.models import Organization, User

PASSWORD = "tangerine harbour lamp"


def test_create_org_prints_a_link_that_sets_the_password_once(command, client):
    link = command("create_org", "new-co", "--admin", "Owner@new.example").strip()
    client.post(client.get(link).url, {"password1": PASSWORD, "password2": PASSWORD})
    admin = get_user(client)
    assert (admin.email, admin.check_password(PASSWORD)) == ("owner@new.example", True)
    assert access_path(Actor(admin), "new-co/new-co", Right.CHANGE_SETTINGS).name == "New Co"
    assert "can’t be used" in Client().get(link, follow=True).text


def test_account_with_a_password_is_sent_to_sign_in(cast, command):
    assert command("create_org", "initech", "--admin", cast.member.user.email).endswith("/accounts/login/\n")


def test_create_token_prints_the_token_and_nothing_else(cast, command):
    command("add_member", "acme/platform", "new@acme.example", "--role", "member")
    [secret] = command("create_token", "NEW@acme.example").splitlines()
    assert can(bearer_tokens.authenticate(secret), cast.inner, Right.CURATE)


def test_support_is_given_and_taken_away(command):
    command("add_support", "help@korium.example")
    assert is_support(User.objects.get())
    command("remove_support", "help@korium.example")
    assert not is_support(User.objects.get())


def test_deactivation_ends_sessions_and_tokens_for_good(cast, command, site):
    used, unused, colleague = site(cast.member), site(cast.member), site(cast.viewer)
    command("deactivate_account", cast.member.user.email)
    assert used.get("/account/").status_code == 302
    with pytest.raises(bearer_tokens.BadToken):
        bearer_tokens.authenticate(cast.secret(cast.agent))

    command("reactivate_account", cast.member.user.email)
    assert [client.get("/account/").status_code for client in (unused, colleague)] == [302, 200]
    with pytest.raises(bearer_tokens.BadToken):
        bearer_tokens.authenticate(cast.secret(cast.agent))
    assert can(cast.member, cast.inner, Right.SAVE)


def test_reactivation_ends_what_an_earlier_release_only_suspended(cast, command, site):
    session = site(cast.member)
    User.objects.filter(pk=cast.member.user.pk).update(is_active=False)
    command("reactivate_account", cast.member.user.email)
    assert session.get("/account/").status_code == 302
    with pytest.raises(bearer_tokens.BadToken):
        bearer_tokens.authenticate(cast.secret(cast.agent))


def test_password_link_warns_then_ends_tokens_and_sessions(cast, command, site, client):
    session = site(cast.member)
    form = client.get(command("password_link", cast.member.user.email).strip()).url
    assert "revokes your 1 token" in client.get(form).text
    client.post(form, {"password1": PASSWORD, "password2": PASSWORD})
    assert session.get("/account/").status_code == 302
    with pytest.raises(bearer_tokens.BadToken):
        bearer_tokens.authenticate(cast.secret(cast.agent))


def test_first_password_keeps_a_token_made_before_it(command, client):
    link = command("create_org", "new-co", "--admin", "owner@new.example").strip()
    secret = command("create_token", "owner@new.example").strip()
    client.post(client.get(link).url, {"password1": PASSWORD, "password2": PASSWORD})
    assert bearer_tokens.authenticate(secret).user.check_password(PASSWORD)


def test_organization_called_personal_is_told_apart_from_personal_workspaces(command):
    command("create_org", "personal", "--admin", "owner@new.example")
    names = Organization.objects.get().workspaces.values_list("name", flat=True)
    assert sorted(names) == ["Personal", "Personal (shared)"]


@pytest.mark.parametrize(
    "line, cause",
    [
        ("create_org acme --admin new@acme.example", "already an organization"),
        ("create_org New_Co --admin new@acme.example", "lower-case"),
        ("create_org new-co --admin nobody", "not an email address"),
        ("add_member acme new@acme.example --role member", "ORG/WORKSPACE"),
        ("add_member acme/me new@acme.example --role member", "no shared workspace acme/me"),
        ("add_member acme/acme new@acme.example --role owner", "'viewer', 'member' or 'admin'"),
        ("create_token new@acme.example", "No account"),
        ("password_link new@acme.example", "No account"),
        ("deactivate_account admin@acme.example", "last admin"),
    ],
)
def test_refusal_names_its_cause_and_saves_nothing(cast, command, line, cause):
    before = Organization.objects.count(), User.objects.filter(is_active=True).count()
    with pytest.raises(CommandError, match=cause):
        command(*line.split())
    assert (Organization.objects.count(), User.objects.filter(is_active=True).count()) == before


def test_first_admin_link_dies_once_there_is_an_admin(command, client):
    link = command("first_admin_link").strip()
    form = {"name": "New Co", "email": "owner@new.example", "password": PASSWORD}
    assert "lower-case" in client.post(link, form | {"slug": "New Co"}).text
    assert client.post(link, form).status_code == 302
    assert access_path(Actor(get_user(client)), "new-co/new-co", Right.CHANGE_SETTINGS)
    assert Client().post(link, form | {"name": "Second"}).status_code == 404
    assert command("first_admin_link") == ""


def test_altered_or_old_first_admin_link_is_refused(command, client):
    link = command("first_admin_link").strip()
    assert client.get(link[:-2] + "/").status_code == 404
    with time_machine.travel(timezone.now() + timedelta(days=4)):
        assert client.get(link).status_code == 404
