"""Finding, creating, resetting and deactivating accounts."""

from allauth.account.forms import EmailAwarePasswordResetTokenGenerator, default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import Group
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils import timezone

from orgs import audit
from orgs.access import OPERATOR, Actor
from orgs.errors import Conflict, NotFound
from orgs.inputs import Input, parse
from orgs.models import Organization, User
from orgs.models.users import SUPPORT_GROUP
from orgs.names import Email
from orgs.public_urls import public_url
from orgs.roles import end_unbacked_invitations, lock_roles, require_another_admin


class FirstPasswordKeys(EmailAwarePasswordResetTokenGenerator):
    """Signs the link that sets a new account's password. That is no reset, so tokens made meanwhile keep working."""

    key_salt = "orgs.accounts.FirstPasswordKeys"


first_password_keys = FirstPasswordKeys()


class _Address(Input):
    email: Email


def find_account(email: str) -> User:
    email = parse(_Address, {"email": email}).email
    if user := User.objects.filter(email=email, is_service_account=False).first():
        return user
    raise NotFound(f"No account has the address {email}. add_member and create_org make one.")


def ensure_account(email: str) -> User:
    """Returns the account with this address, creating it without a password if needed. For the operator."""
    email = parse(_Address, {"email": email}).email
    return require_attachable(User.objects.filter(email=email).first() or User.objects.create_user(email))


def require_attachable(user: User, to: Organization | None = None) -> User:
    """Returns the account if it may get a new role, token or identity. `to` is the inviting organization, if any."""
    if user.is_service_account:
        raise Conflict(f"{user.email} is a service account, not a person.")
    if not user.is_active:
        raise Conflict(f"The account {user.email} is deactivated.")
    if user.confined_to_id is not None and user.confined_to != to:
        raise Conflict(
            f"The account {user.email} was made from an invitation link that was not emailed, so it has not proved "
            "its address. Its owner proves it by resetting the password, with an emailed link or one from the "
            "operator (the command password_link)."
        )
    return user


@transaction.atomic
def finish_password_reset(user: User) -> None:
    """Revokes the account's tokens and marks its address as proved. The new password has ended its sessions."""
    action = "account.password_reset" if user.confined_to_id is None else "account.proved"
    user.confined_to = None
    user.save(update_fields=["confined_to"])
    # Someone else may have held the account until now.
    audit.record_everywhere(Actor(user), action, user, {"tokens_revoked": _revoke_tokens(user)})


def password_link(user: User, keys: PasswordResetTokenGenerator = default_token_generator) -> str:
    """Returns a link that resets the password. It works once, within PASSWORD_RESET_TIMEOUT."""
    return public_url("account_reset_password_from_key", uidb36=user_pk_to_url_str(user), key=keys.make_token(user))


def sign_in_link(user: User) -> str:
    """Returns the link for someone who has just been given access: to sign in, or to set their first password."""
    return public_url("account_login") if user.has_usable_password() else password_link(user, first_password_keys)


@transaction.atomic
def add_support(email: str) -> User:
    user = ensure_account(email)
    user.groups.add(Group.objects.get_or_create(name=SUPPORT_GROUP)[0])
    return user


def remove_support(email: str) -> User:
    user = find_account(email)
    user.groups.remove(*Group.objects.filter(name=SUPPORT_GROUP))
    return user


@transaction.atomic
def set_active(email: str, active: bool) -> User:
    """Deactivates or reactivates an account. Its sessions, tokens and invitations end; roles and memories stay."""
    user = find_account(email)
    if user.is_active == active:
        return user
    if not active:
        for organization in Organization.objects.filter(admin_permissions__user=user).order_by("id"):
            lock_roles(organization)
            require_another_admin(organization, user)
    user.is_active = active
    user.save(update_fields=["is_active"])
    # On reactivation too: release 0.1.0 only suspended them.
    _end_sessions(user)
    details = {"tokens_revoked": _revoke_tokens(user)}
    end_unbacked_invitations(user)
    audit.record_everywhere(OPERATOR, "account.reactivated" if active else "account.deactivated", user, details)
    return user


def _revoke_tokens(user: User) -> int:
    return user.tokens.filter(revoked_at=None).update(revoked_at=timezone.now())


def _end_sessions(user: User) -> None:
    # Django keeps the user's id only inside the encoded session.
    live = Session.objects.filter(expire_date__gt=timezone.now())
    theirs = [session.pk for session in live.iterator() if session.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=theirs).delete()
