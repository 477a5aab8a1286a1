"""Creating bearer tokens, and authenticating requests by them."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from django.utils import timezone

from orgs import prepared
from orgs.access import AT_ADDRESS, KNOWN_TO_USER, WORKSPACE_COLUMNS, WORKSPACE_TABLES, Actor, workspace_from_row
from orgs.errors import KoriumError
from orgs.models import Token, User
from orgs.secrets import hash_of, new_secret

SECRET_PREFIX = "kor_"
LAST_USED_PRECISION = timedelta(minutes=1)


class Address(NamedTuple):
    """The workspace that a request is about. With no slugs, it is the token's default."""

    org: str = ""
    workspace: str = ""


_TOKEN_WITH_WORKSPACE = f"""
    SELECT {prepared.columns(Token, "t")}, {prepared.columns(User, "u")}, {WORKSPACE_COLUMNS}
    FROM orgs_token t JOIN orgs_user u ON u.id = t.owner_id
    LEFT JOIN {WORKSPACE_TABLES} ON {{which}} AND {KNOWN_TO_USER}
    WHERE t.hash = %(hash)s AND t.revoked_at IS NULL AND u.is_active"""
_WITH_NAMED = _TOKEN_WITH_WORKSPACE.format(which=AT_ADDRESS)
_WITH_DEFAULT = _TOKEN_WITH_WORKSPACE.format(which="w.id = t.default_workspace_id")


class BadToken(KoriumError):
    status = 401


@dataclass(frozen=True)
class IssuedToken:
    token: Token
    secret: str


def authenticate(secret: str, address: Address | None = None) -> Actor:
    return authenticate_hash(hash_of(secret), address)


def authenticate_hash(token_hash: str, address: Address | None = None) -> Actor:
    """Returns the actor of a live token, and notes its use. Raises BadToken for any other.

    Given an address, the same statement finds that workspace and the role there. Such an actor serves one request.
    """
    named = address if address and address.workspace else None
    parameters = {"hash": token_hash, **(named._asdict() if named else {})}
    row = prepared.fetch_row(_WITH_NAMED if named else _WITH_DEFAULT, parameters)
    if row is None:
        raise BadToken("This token is unknown or has been revoked.")
    values = iter(row)
    token = prepared.instance(Token, values)
    token.owner = prepared.instance(User, values)
    actor = Actor(token.owner, token, agent=token.kind == Token.Kind.AGENT, resolved={} if address else None)
    workspace = workspace_from_row(actor, values)
    if workspace.pk and workspace.pk == token.default_workspace_id:
        token.default_workspace = workspace
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at >= LAST_USED_PRECISION:
        token.last_used_at = now
        token.save(update_fields=["last_used_at"])
    return actor


def mint(owner: User, kind: Token.Kind, name: str, **limits: Any) -> IssuedToken:
    """Stores a new token. The caller checks the rights."""
    secret = SECRET_PREFIX + new_secret()
    token = Token.objects.create(owner=owner, kind=kind, name=name, hash=hash_of(secret), prefix=secret[:10], **limits)
    return IssuedToken(token, secret)
