"""The toolkit's checks of codes and tokens, extended so that each grant stands or falls with its Token row."""

from typing import Any

from django.db.models import QuerySet
from django.utils.crypto import constant_time_compare
from oauth2_provider.models import Application, RefreshToken
from oauth2_provider.oauth2_validators import OAuth2Validator
from oauthlib.common import Request

from orgs.models.oauth import OAuthGrant
from orgs.secrets import hash_of
from orgs.tokens.tokens import end_token


class GrantValidator(OAuth2Validator):
    def save_authorization_code(self, client_id: str, code: dict[str, str], request: Request) -> None:
        super().save_authorization_code(client_id, code, request)
        OAuthGrant.objects.create(token=request.korium_token, client=request.client, code_hash=hash_of(code["code"]))

    def validate_code(self, client_id: str, code: str, client: Application, request: Request) -> bool:
        grant = _live_grants(client).filter(code_hash=hash_of(code)).first()
        if grant is None:
            return False
        if grant.token_family:
            end_token(grant.token, "Its authorization code was used twice.")
            return False
        return super().validate_code(client_id, code, client, request)

    def validate_refresh_token(self, refresh_token: str, client: Application, request: Request) -> bool:
        presented = RefreshToken.objects.filter(token_checksum=hash_of(refresh_token))
        grant = _live_grants(client).filter(token_family__in=presented.values("token_family")).first()
        if grant is None:
            return False
        if presented.exclude(revoked=None).exists():
            end_token(grant.token, "One of its refresh tokens was used twice.")
        return super().validate_refresh_token(refresh_token, client, request)

    def save_bearer_token(self, token: dict[str, Any], request: Request) -> None:
        super().save_bearer_token(token, request)
        if request.grant_type != "refresh_token":
            family = RefreshToken.objects.get(token_checksum=hash_of(token["refresh_token"])).token_family
            OAuthGrant.objects.filter(code_hash=hash_of(request.code)).update(token_family=family)

    def revoke_token(self, token: str, token_type_hint: str | None, request: Request) -> None:
        """Ends the whole grant, whichever of its two tokens the client hands in."""
        checksum = hash_of(token)
        families = RefreshToken.objects.values("token_family")
        for presented in (
            families.filter(token_checksum=checksum),
            families.filter(access_token__token_checksum=checksum),
        ):
            for grant in _live_grants(request.client).filter(token_family__in=presented):
                end_token(grant.token, "Its client signed out.")

    def is_within_original_scope(self, request_scopes: list[str], refresh_token: str, request: Request) -> bool:
        """Scopes carry no rights here, so a client may name any."""
        return True

    def _check_secret(self, provided_secret: str, stored_secret: str) -> bool:
        return constant_time_compare(hash_of(provided_secret), stored_secret)


def _live_grants(client: Application) -> QuerySet[OAuthGrant]:
    """Locks what it returns, so that of two simultaneous uses of a code or refresh token, one is the second."""
    grants = OAuthGrant.objects.filter(client=client, token__revoked_at=None, token__owner__is_active=True)
    return grants.select_related("token").select_for_update(of=["self"])
