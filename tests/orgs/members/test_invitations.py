import re
import socket
from datetime import timedelta

import pytest
import time_machine
from django.contrib.auth import get_user
from django.core.management import CommandError
from django.utils import timezone

from orgs import bearer_tokens
from orgs.access import Actor, Right, can, readable_workspaces
from orgs.errors import Conflict, Forbidden, NotFound
from orgs.members import invitations, members
from orgs.members.invitations import Invitees
from orgs.models import Invitation, User

NEW = "new@acme.example"
PASSWORD = "tangerine harbour lamp"


def invite(actor, *workspaces, email=NEW, role="member"):
    [sent] = invitations.invite(actor, workspaces, Invitees(emails=[email], role=role))
    return sent


def secret_in(text):
    return re.search(r"/invitations/([-\w]+)/", text)[1]


def invited(*arguments, **options):
    return secret_in(invite(*arguments, **options).link)


def test_many_addresses_are_invited_to_many_workspaces_at_once(cast, settings):
    settings.KORIUM_PUBLIC_URL = "https://memory.acme.example"
    invitees = Invitees(emails=["A@acme.example", "b@acme.example", " a@acme.example"], role="viewer")
    first, second = invitations.invite(cast.admin, [cast.top, cast.inner], invitees)
    assert first.link.startswith("https://memory.acme.example/invitations/")
    assert secret_in(first.link) not in str(Invitation.objects.values())
    joined = Actor(invitations.accept_with_new_account(secret_in(first.link), PASSWORD))
    assert joined.user.email == "a@acme.example"
    assert list(readable_workspaces(joined)) == [cast.top, cast.inner, cast.personal(joined)]
    assert not can(joined, cast.inner, Right.SAVE)
    assert not User.objects.filter(email=second.invitation.email).exists()


def test_inviting_needs_admin_in_every_named_workspace(cast):
    with pytest.raises(Forbidden):
        invite(cast.inner_admin, cast.inner, cast.top)
    with pytest.raises(Forbidden):
        invite(cast.member, cast.inner)
    with pytest.raises(Conflict, match="personal"):
        invite(cast.member, cast.personal(cast.member))
    assert not Invitation.objects.exists()


def test_one_refused_address_invites_nobody(cast):
    with pytest.raises(Conflict, match="already has the viewer role"):
        invitations.invite(cast.admin, [cast.inner], Invitees(emails=[NEW, cast.member.user.email], role="viewer"))
    assert not Invitation.objects.exists()


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (NEW + "\N{ZERO WIDTH SPACE}", "invisible character"),
        (NEW + "\N{LEFT-TO-RIGHT MARK}", "invisible character"),
        (f"new@{'ü' * 63}.example", "not an email address"),
        (f"<{NEW}>" + "(" * 3000 + ")" * 3000, "too many brackets"),
    ],
    ids=["zero width", "direction mark", "long domain", "nested"],
)
def test_pasted_address_that_cannot_be_used_is_refused_with_its_cause(cast, site, typed, cause):
    form = {"emails": typed, "role": "member", "workspaces": ["platform"]}
    response = site(cast.admin).post("/w/acme/platform/members/", form)
    assert (response.status_code, cause in response.text) == (400, True)
    assert not Invitation.objects.exists()


def test_invited_person_is_a_member_only_once_they_accept_and_the_link_works_once(cast):
    secret = invited(cast.admin, cast.inner, email=cast.outsider.user.email)
    assert not can(cast.outsider, cast.inner, Right.READ)
    invitations.accept(cast.outsider, secret)
    assert can(cast.outsider, cast.inner, Right.SAVE)
    members.remove_person(cast.admin, cast.top, cast.outsider.user.pk)
    with pytest.raises(Conflict, match="already been used"):
        invitations.accept(cast.outsider, secret)


def test_link_expires(cast):
    secret = invited(cast.admin, cast.inner)
    with time_machine.travel(timezone.now() + timedelta(days=7, seconds=1)), pytest.raises(Conflict, match="expired"):
        invitations.accept_with_new_account(secret, PASSWORD)
    with pytest.raises(NotFound):
        invitations.find_invitation(secret[:-1])


def test_link_admits_only_its_own_address(cast, site):
    link = invite(cast.admin, cast.inner).link
    assert site(cast.outsider).post(link).status_code == 403
    assert not can(cast.outsider, cast.inner, Right.READ)
    assert Invitation.objects.open().count() == 1


def test_link_never_sets_an_existing_accounts_password_or_signs_it_in(cast, client):
    link = invite(cast.admin, cast.inner, email=cast.outsider.user.email).link
    assert "Sign in to accept" in client.post(link, {"password": PASSWORD}).text
    assert not get_user(client).is_authenticated
    with pytest.raises(Conflict, match="already has an account"):
        invitations.accept_with_new_account(secret_in(link), PASSWORD)
    assert User.objects.get(pk=cast.outsider.user.pk).check_password(cast.password)


def test_weak_password_makes_no_account(cast, client):
    response = client.post(invite(cast.admin, cast.inner).link, {"password": "short"})
    assert (response.status_code, "too short" in response.text) == (400, True)
    assert not User.objects.filter(email=NEW).exists()


def test_accepting_never_lowers_a_role(cast):
    secret = invited(cast.admin, cast.top, cast.inner, email=cast.inner_admin.user.email, role="viewer")
    invitations.accept(cast.inner_admin, secret)
    assert can(cast.inner_admin, cast.inner, Right.MANAGE)
    assert can(cast.inner_admin, cast.top, Right.READ)


def test_newer_invitation_replaces_the_older(cast):
    older = invited(cast.admin, cast.inner, role="admin")
    invite(cast.admin, cast.inner, role="viewer")
    with pytest.raises(Conflict, match="replaced"):
        invitations.find_invitation(older)


def test_withdrawing_takes_out_only_that_workspace(cast):
    sent = invite(cast.admin, cast.top, cast.inner)
    invitations.withdraw(cast.inner_admin, cast.inner, sent.invitation.pk)
    assert list(invitations.find_invitation(secret_in(sent.link)).workspaces.all()) == [cast.top]
    invitations.withdraw(cast.admin, cast.top, sent.invitation.pk)
    with pytest.raises(Conflict, match="withdrawn"):
        invitations.find_invitation(secret_in(sent.link))


def test_removal_ends_invitations_from_and_to_the_person(cast):
    from_them = invited(cast.inner_admin, cast.inner)
    to_them = invited(cast.admin, cast.top, email=cast.inner_admin.user.email)
    members.remove_person(cast.admin, cast.top, cast.inner_admin.user.pk)
    for secret in (from_them, to_them):
        with pytest.raises(Conflict, match="withdrawn"):
            invitations.find_invitation(secret)


def test_emailed_link_is_not_shown_and_proves_the_address(cast, outbox):
    assert invite(cast.admin, cast.inner).link is None
    [message] = outbox
    assert (message.to, message.subject) == ([NEW], "Join Acme on Korium")
    invitations.accept_with_new_account(secret_in(message.body), PASSWORD)
    assert can(Actor(members.add_member(cast.other_top, NEW, "viewer")), cast.other_top, Right.READ)


def test_link_is_shown_and_proves_nothing_when_the_mail_server_is_down(cast, outbox, settings):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = not_listening.getsockname()
        secret = invited(cast.admin, cast.inner)
    assert invitations.accept_with_new_account(secret, PASSWORD).confined_to == cast.organization


@pytest.fixture
def unproved(cast):
    return Actor(invitations.accept_with_new_account(invited(cast.admin, cast.inner), PASSWORD))


def test_unproved_account_joins_more_of_its_own_organization_but_no_other(cast, unproved):
    invitations.accept(unproved, invited(cast.admin, cast.top))
    with pytest.raises(Conflict, match="not proved"):
        invitations.accept(unproved, invited(cast.outsider, cast.other_top))
    assert {workspace.organization for workspace in readable_workspaces(unproved)} == {cast.organization}


@pytest.mark.parametrize(
    "arguments",
    [
        ("create_org", "initech", "--admin", NEW),
        ("add_member", "globex/globex", NEW, "--role", "viewer"),
        ("add_support", NEW),
        ("create_token", NEW),
    ],
)
def test_no_command_attaches_to_an_unproved_account(unproved, command, arguments):
    with pytest.raises(CommandError, match="not proved its address"):
        command(*arguments)


def test_password_reset_proves_the_address_and_shuts_out_whoever_held_it(cast, unproved, site, client, outbox):
    earlier_session, earlier_token = site(unproved), cast.secret(unproved)
    client.post("/accounts/password/reset/", {"email": NEW})
    form = client.get(re.search(r"http\S+", outbox[0].body)[0]).url
    client.post(form, {"password1": "a new owner's password", "password2": "a new owner's password"})

    assert members.add_member(cast.other_top, NEW, "viewer").confined_to is None
    assert not get_user(earlier_session).is_authenticated
    with pytest.raises(bearer_tokens.BadToken):
        bearer_tokens.authenticate(earlier_token)


def test_invitation_of_a_demoted_sender_is_not_listed_and_does_not_revive(cast):
    elsewhere = cast.new_workspace()
    ended, kept = invited(cast.inner_admin, cast.inner), invited(cast.inner_admin, elsewhere)
    for role in ("member", "admin"):
        members.add_member(cast.inner, cast.inner_admin.user.email, role)
        assert not invitations.open_invitations(cast.admin, cast.inner)
    with pytest.raises(Conflict, match="withdrawn"):
        invitations.find_invitation(ended)
    assert invitations.find_invitation(kept)


def test_invitation_of_a_deactivated_sender_does_not_revive(cast, command):
    invite(cast.inner_admin, cast.inner)
    for name in ("deactivate_account", "reactivate_account"):
        command(name, cast.inner_admin.user.email)
        assert not invitations.open_invitations(cast.admin, cast.inner)
