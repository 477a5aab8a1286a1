"""Creating bearer tokens, and authenticating requests by them."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.utils import timezone

from orgs import prepared
from orgs.access import Actor
from orgs.errors import KoriumError
from orgs.models import Token, User
from orgs.secrets import hash_of, new_secret

SECRET_PREFIX = "kor_"
LAST_USED_PRECISION = timedelta(minutes=1)

_TOKEN = f"""
    SELECT {prepared.columns(Token, "t")}, {prepared.columns(User, "u")}
    FROM orgs_token t JOIN orgs_user u ON u.id = t.owner_id
    WHERE t.hash = %(hash)s AND t.revoked_at IS NULL AND u.is_active"""


class BadToken(KoriumError):
    status = 401


@dataclass(frozen=True)
class IssuedToken:
    token: Token
    secret: str


def authenticate(secret: str) -> Actor:
    return authenticate_hash(hash_of(secret))


def authenticate_hash(token_hash: str) -> Actor:
    """Returns the actor of a live token, and notes its use. Raises BadToken for any other."""
    row = prepared.fetch_row(_TOKEN, {"hash": token_hash})
    if row is None:
        raise BadToken("This token is unknown or has been revoked.")
    values = iter(row)
    token = prepared.instance(Token, values)
    token.owner = prepared.instance(User, values)
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at >= LAST_USED_PRECISION:
        token.last_used_at = now
        token.save(update_fields=["last_used_at"])
    return Actor(token.owner, token, agent=token.kind == Token.Kind.AGENT)


def mint(owner: User, kind: Token.Kind, name: str, **limits: Any) -> IssuedToken:
    """Stores a new token. The caller checks the rights."""
    secret = SECRET_PREFIX + new_secret()
    token = Token.objects.create(owner=owner, kind=kind, name=name, hash=hash_of(secret), prefix=secret[:10], **limits)
    return IssuedToken(token, secret)
