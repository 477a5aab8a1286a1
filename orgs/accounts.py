"""Accounts, as the operator and the sign-in pages deal with them."""

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.contrib.auth.models import Group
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
from orgs.roles import lock_roles, require_another_admin


class _Address(Input):
    email: Email


def find_account(email: str) -> User:
    email = parse(_Address, {"email": email}).email
    if user := User.objects.filter(email=email, is_service_account=False).first():
        return user
    raise NotFound(f"No account has the address {email}. add_member and create_org make one.")


def ensure_account(email: str) -> User:
    """The account with this address, made without a password if there is none. The operator vouches for it."""
    email = parse(_Address, {"email": email}).email
    return require_attachable(User.objects.filter(email=email).first() or User.objects.create_user(email))


def require_attachable(user: User, to: Organization | None = None) -> User:
    """The account, if it may be given something new: by this organization, or else by a command or single sign-on."""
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
def prove_address(user: User) -> None:
    """Call it once the password has been set through a link that only the address's owner could have."""
    if user.confined_to_id is not None:
        user.confined_to = None
        user.save(update_fields=["confined_to"])
        # Someone else may have held the account until now. The new password has already ended their sessions.
        revoked = user.tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
        audit.record_everywhere(Actor(user), "account.proved", user, {"tokens_revoked": revoked})


def password_link(user: User) -> str:
    """Works once, and for PASSWORD_RESET_TIMEOUT."""
    key = default_token_generator.make_token(user)
    return public_url("account_reset_password_from_key", uidb36=user_pk_to_url_str(user), key=key)


def sign_in_link(user: User) -> str:
    """Where to send someone who has just been given access."""
    return public_url("account_login") if user.has_usable_password() else password_link(user)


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
    """Deactivating stops an account's sessions and tokens at once, and keeps its roles and memories."""
    user = find_account(email)
    if user.is_active != active:
        if not active:
            for organization in Organization.objects.filter(admin_permissions__user=user).order_by("id"):
                lock_roles(organization)
                require_another_admin(organization, user)
        user.is_active = active
        user.save(update_fields=["is_active"])
        audit.record_everywhere(OPERATOR, "account.reactivated" if active else "account.deactivated", user, {})
    return user
