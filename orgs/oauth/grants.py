"""Grants in use: recognising their access tokens, and clearing away those that nobody uses."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from oauth2_provider.models import AccessToken, Application, RefreshToken, clear_expired
from oauth2_provider.settings import oauth2_settings

from orgs import bearer_tokens
from orgs.access import Actor
from orgs.http.authentication import BearerAuthentication
from orgs.models.oauth import OAuthGrant
from orgs.secrets import hash_of, new_secret
from orgs.tokens.tokens import end_token

# It starts as a pasted token does, so that the credential check knows it too.
OAUTH_PREFIX = bearer_tokens.SECRET_PREFIX + "oauth_"
# A client remembers its registration, and may be signed in or signed in again some days later.
UNUSED_CLIENT_LIFETIME = timedelta(days=30)


def new_oauth_secret(request: object) -> str:
    return OAUTH_PREFIX + new_secret()


class McpAuthentication(BearerAuthentication):
    """Accepts OAuth access tokens as well as pasted ones. Their resource is /mcp, so no other route uses this."""

    def actor_of(self, secret: str) -> Actor:
        if not secret.startswith(OAUTH_PREFIX):
            return super().actor_of(secret)
        valid = AccessToken.objects.filter(token_checksum=hash_of(secret), expires__gt=timezone.now())
        grants = OAuthGrant.objects.filter(token_family__in=valid.values("refresh_token__token_family"))
        if token_hash := grants.values_list("token__hash", flat=True).first():
            return bearer_tokens.authenticate_hash(token_hash, self.address)
        raise bearer_tokens.BadToken("This access token has expired or has been revoked. Refresh it, or sign in again.")


def clear_unused() -> None:
    """Deletes expired codes and tokens, ends the grants that have none left, and deletes clients with no grant."""
    clear_expired()
    now = timezone.now()
    refreshable = RefreshToken.objects.filter(token_family=OuterRef("token_family"), revoked=None)
    codes_expired = now - timedelta(seconds=oauth2_settings.AUTHORIZATION_CODE_EXPIRE_SECONDS)
    idle = OAuthGrant.objects.filter(~Exists(refreshable), token__revoked_at=None, token__created_at__lt=codes_expired)
    for grant in idle.select_related("token"):
        end_token(grant.token, "Its client stopped using it.")
    cutoff = now - UNUSED_CLIENT_LIFETIME
    in_use = OAuthGrant.objects.filter(Q(token__revoked_at=None) | Q(token__revoked_at__gt=cutoff))
    Application.objects.filter(created__lt=cutoff).exclude(consents__in=in_use).delete()
