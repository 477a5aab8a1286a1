import logging
from copy import copy
from hashlib import sha256
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialLogin, SocialToken
from allauth.socialaccount.providers.base import AuthProcess
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse

from orgs import accounts, audit
from orgs.access import Actor
from orgs.errors import Conflict, Forbidden, KoriumError
from orgs.http.refusals import refusal_page
from orgs.models import Invitation, User

PASSWORD_BACKEND = "allauth.account.auth_backends.AuthenticationBackend"

logger = logging.getLogger(__name__)


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        context = context | {"password_reset_url": accounts.password_link(user)}
        try:
            super().send_password_reset_mail(user, email, context)
        except OSError as error:
            # Only an address with an account gets this far, so the reply must not differ.
            logger.warning("A password reset could not be emailed: %s", type(error).__name__)


class ProviderAdapter(OpenIDConnectOAuth2Adapter):
    def complete_login(self, request: HttpRequest, app: SocialApp, token: SocialToken, **kwargs: Any) -> SocialLogin:
        try:
            return super().complete_login(request, app, token, **kwargs)
        except OSError as error:
            # AD FS refuses its own access token at userinfo (MSIS9921) if the client is registered as a web API too.
            refused = getattr(getattr(error, "response", None), "status_code", None) == 401
            if not (refused and kwargs["response"].get("id_token")):
                raise
        by_id_token = copy(app)
        by_id_token.settings = app.settings | {"fetch_userinfo": False}
        return super().complete_login(request, by_id_token, token, **kwargs)


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]) -> User:
        # allauth is about to look the identity up by its subject, which is unique only within one issuer.
        sociallogin.account.uid = _issuer_prefix(sociallogin) + _digest(sociallogin.account.uid)
        return super().populate_user(request, sociallogin, data)

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        # allauth's "connect" would tie any identity to whoever is signed in, whatever its address.
        sociallogin.state["process"] = AuthProcess.LOGIN
        if sociallogin.is_existing:
            return
        try:
            with transaction.atomic():
                user = _account_for(sociallogin)
                sociallogin.connect(request, user)
                audit.record_everywhere(Actor(user), "account.single_sign_on_attached", user, {})
        except KoriumError as error:
            raise ImmediateHttpResponse(refusal_page(request, error, "You can’t sign in this way")) from error


def _issuer_prefix(sociallogin: SocialLogin) -> str:
    return _digest(sociallogin.provider.app.settings["server_url"])[:12] + ":"


def _digest(name: str) -> str:
    """Hashes a name to a fixed length, so that the issuer and any subject fit in allauth's one column."""
    return sha256(name.encode()).hexdigest()


def _account_for(sociallogin: SocialLogin) -> User:
    """Finds or creates the account for a new identity. The provider and the account must have proved the address."""
    email = _verified_address(sociallogin.account.extra_data)
    user = User.objects.filter(email=email).first()
    if user is None:
        if not Invitation.objects.open().filter(email=email).exists():
            raise Forbidden(f"{email} has not been invited. Ask an admin of your organization for an invitation.")
        return User.objects.create_user(email)
    # An address that has passed to a new person must not bring them its last owner's account.
    if SocialAccount.objects.filter(user=user, uid__startswith=_issuer_prefix(sociallogin)).exists():
        raise Conflict(f"The account {email} already belongs to another identity at your sign-in provider.")
    return accounts.require_attachable(user)


def _verified_address(claims: dict[str, Any]) -> str:
    """Returns the address that the provider vouches for, in its userinfo reply or its ID token."""
    # AD FS has only the subject in userinfo, and by default names people by `upn`.
    sources = [claims.get("userinfo") or {}, claims.get("id_token") or {}]
    addresses = [source.get(claim) for claim in ("email", "upn") for source in sources]
    email = next((address.lower() for address in addresses if isinstance(address, str) and "@" in address), None)
    if email is None:
        raise Forbidden("Your sign-in provider sent no email address. Ask whoever runs it to add the email claim.")
    # Entra ID has no email_verified. Its optional xms_edov says that the tenant owns the address's domain.
    verdicts = [
        str(source[claim]).lower() in {"true", "1"}
        for source in sources
        for claim in ("email_verified", "xms_edov")
        if source.get(claim) is not None and str(source.get("email", "")).lower() == email
    ]
    if not all(verdicts):
        raise Forbidden("Your sign-in provider did not give a verified email address. Verify it there first.")
    if not verdicts and not settings.KORIUM_OIDC_TRUST_EMAIL:
        raise Forbidden(
            "Your sign-in provider does not say whether this is a verified email address. Whoever runs this Korium "
            "can add that claim there, or set KORIUM_OIDC_TRUST_EMAIL."
        )
    return email
