"""Issuing, limiting, switching and revoking tokens."""

import secrets
from typing import Annotated, Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import Field

from orgs import accounts, audit
from orgs.access import (
    OPERATOR,
    Actor,
    Right,
    access_path,
    access_workspace,
    can,
    may_loosen_token,
    require,
    require_signed_in,
)
from orgs.bearer_tokens import IssuedToken, mint
from orgs.errors import Conflict, Forbidden, Invalid, NotFound
from orgs.inputs import STORABLE, Input, parse
from orgs.models import Role, Token, User, Workspace
from orgs.names import Name
from orgs.roles import store_role, stored_role

# The position of each switch in which the token can do more.
LOOSE_POSITIONS = {"read_only": False, "memory_enabled": True, "review_first": False}

Slugs = Annotated[list[Annotated[str, STORABLE]], Field(max_length=20)]


class NewPersonalToken(Input):
    name: Name
    workspace: Annotated[str, STORABLE] | None = Field(None, description="ORG/WORKSPACE, to reach nothing else.")
    read_only: bool = False


class NewAgentToken(Input):
    name: Name
    limit_to_workspace: bool = True
    also: Slugs = Field([], description="Workspaces that its searches cover too. It can read them despite the limit.")
    read_only: bool = False
    memory_enabled: bool = True
    review_first: bool = False
    service_account: bool = Field(False, description="Give it an account of its own, which outlasts its maker's.")


class TokenChange(Input):
    name: Name | None = None
    limit_to_workspace: bool | None = None
    also: Slugs | None = None
    read_only: bool | None = None
    memory_enabled: bool | None = None
    review_first: bool | None = None


def personal_tokens(actor: Actor) -> QuerySet[Token]:
    """Returns the person's own live tokens, of both kinds."""
    return _unrevoked().filter(owner=require_signed_in(actor))


def agent_tokens(actor: Actor, workspace: Workspace) -> QuerySet[Token]:
    """Returns the agent tokens made for this workspace: all for its admins, and their own for anyone else."""
    user = require_signed_in(actor)
    require(actor, workspace, Right.READ)
    made_here = _unrevoked().filter(kind=Token.Kind.AGENT, default_workspace=workspace)
    return made_here if can(actor, workspace, Right.ADMINISTER) else made_here.filter(owner=user)


@transaction.atomic
def create_personal_token(actor: Actor, new: NewPersonalToken) -> IssuedToken:
    owner = require_signed_in(actor)
    limits: dict[str, Any] = {"read_only": new.read_only}
    if new.workspace:
        workspace = access_path(actor, new.workspace, Right.READ)
        limits |= {"organization": workspace.organization, "workspace": workspace, "default_workspace": workspace}
    return _issue(actor, owner, Token.Kind.PERSONAL, new.name, limits)


@transaction.atomic
def create_token_for(email: str, name: str) -> IssuedToken:
    """Creates a personal token for any account, as the operator."""
    owner = accounts.require_attachable(accounts.find_account(email))
    return _issue(OPERATOR, owner, Token.Kind.PERSONAL, parse(NewPersonalToken, {"name": name}).name, {})


@transaction.atomic
def create_agent_token(actor: Actor, workspace: Workspace, new: NewAgentToken) -> IssuedToken:
    """Creates an agent token whose default workspace is `workspace`."""
    owner = require_signed_in(actor)
    require(actor, workspace, Right.READ)
    if new.service_account:
        owner = _new_service_account(actor, workspace, new.name)
    limits = new.model_dump(include={"read_only", "memory_enabled", "review_first"}) | {
        "organization": workspace.organization,
        "workspace": workspace if new.limit_to_workspace else None,
        "default_workspace": workspace,
        "default_also_ids": _grant_also(actor, owner, workspace, new.also),
    }
    return _issue(actor, owner, Token.Kind.AGENT, new.name, limits)


@transaction.atomic
def change_token(actor: Actor, token_id: int, change: TokenChange) -> Token:
    token = _lock_managed_token(actor, token_id)
    if token.revoked_at:
        raise Conflict("This token has been revoked. Create a new one.")
    changed = change.model_dump(exclude_none=True, exclude={"limit_to_workspace", "also"})
    if change.limit_to_workspace is not None or change.also is not None:
        changed |= _changed_reach(actor, token, change)
    changed = {field: value for field, value in changed.items() if getattr(token, field) != value}
    if _loosens(changed) and not may_loosen_token(actor, token):
        raise Forbidden(f"Only its owner, {token.owner}, can let this token do more, or change where it reaches.")
    if changed:
        if token.owner.is_service_account and "name" in changed:
            User.objects.filter(pk=token.owner_id).update(name=changed["name"])
        if token.owner.is_service_account and "default_also_ids" in changed:
            _withdraw_viewing(actor, token.owner, set(token.default_also_ids) - set(changed["default_also_ids"]))
        for field, value in changed.items():
            setattr(token, field, value)
        token.save(update_fields=list(changed))
        _record(actor, "token.changed", token, changed)
    return token


@transaction.atomic
def revoke_token(actor: Actor, token_id: int) -> Token:
    token = _lock_managed_token(actor, token_id)
    _revoke(actor, token, {})
    return token


@transaction.atomic
def end_token(token: Token, reason: str) -> None:
    """Revokes a token with no check of rights, as when its OAuth refresh token is reused."""
    _revoke(OPERATOR, Token.objects.select_for_update(no_key=True).get(pk=token.pk), {"reason": reason})


def _revoke(actor: Actor, token: Token, details: dict[str, Any]) -> None:
    if token.revoked_at:
        return
    token.revoked_at = timezone.now()
    token.save(update_fields=["revoked_at"])
    _record(actor, "token.revoked", token, details)
    if token.owner.is_service_account:
        for workspace in Workspace.objects.filter(roles__user=token.owner):
            store_role(token.owner, workspace, None)


def _unrevoked() -> QuerySet[Token]:
    related = ("owner", "oauth_grant", "workspace__organization", "default_workspace__organization")
    return Token.objects.filter(revoked_at=None).select_related(*related).order_by("-id")


def _lock_managed_token(actor: Actor, token_id: int) -> Token:
    user = require_signed_in(actor)
    token = Token.objects.select_for_update(no_key=True).filter(pk=token_id).first()
    if token and token.owner_id == user.pk:
        return token
    if token is None or token.kind != Token.Kind.AGENT or token.default_workspace is None:
        raise NotFound("There is no such token.")
    require(actor, token.default_workspace, Right.ADMINISTER)
    return token


def _changed_reach(actor: Actor, token: Token, change: TokenChange) -> dict[str, Any]:
    workspace = token.default_workspace
    if workspace is None:
        raise Conflict("This token was not made for one workspace. Create a new one with the limit you want.")
    reach: dict[str, Any] = {}
    if change.limit_to_workspace is not None:
        reach["workspace_id"] = workspace.pk if change.limit_to_workspace else None
    if change.also is not None:
        reach["default_also_ids"] = _grant_also(actor, token.owner, workspace, change.also)
    return reach


def _loosens(changed: dict[str, Any]) -> bool:
    switched = any(changed.get(switch) == position for switch, position in LOOSE_POSITIONS.items())
    return switched or "workspace_id" in changed or "default_also_ids" in changed


def _new_service_account(actor: Actor, workspace: Workspace, name: str) -> User:
    _require_may_admit_service_account(actor, workspace)
    email = f"agent-{secrets.token_hex(6)}@{workspace.organization.slug}.invalid"
    account = User.objects.create_user(email, name=name, is_service_account=True)
    store_role(account, workspace, Role.MEMBER)
    return account


def _grant_also(actor: Actor, owner: User, workspace: Workspace, slugs: list[str]) -> list[int]:
    """Returns the ids of the `also` workspaces, and makes a service account a viewer of any that it cannot read."""
    others = {access_workspace(actor, workspace.organization.slug, slug, Right.READ) for slug in slugs} - {workspace}
    for other in others:
        if owner.is_service_account and not can(Actor(owner), other, Right.READ):
            _require_may_admit_service_account(actor, other)
            _change_role(actor, owner, other, None, Role.VIEWER)
    return sorted(other.pk for other in others)


def _withdraw_viewing(actor: Actor, service_account: User, workspace_ids: set[int]) -> None:
    """Removes the account's viewer roles there. A higher role stays, since an admin gave it on purpose."""
    for workspace in Workspace.objects.filter(id__in=workspace_ids):
        if stored_role(service_account, workspace) == Role.VIEWER:
            _change_role(actor, service_account, workspace, Role.VIEWER, None)


def _change_role(actor: Actor, account: User, workspace: Workspace, before: Role | None, after: Role | None) -> None:
    store_role(account, workspace, after)
    details = {"person": str(account), "before": before, "after": after}
    audit.record(actor, "role.changed", organization=workspace.organization, workspace=workspace, details=details)


def _require_may_admit_service_account(actor: Actor, workspace: Workspace) -> None:
    require(actor, workspace, Right.ADMINISTER)
    if workspace.is_personal:
        raise Invalid.of("service_account", "A personal workspace is yours alone, so a service account cannot join it.")


def _issue(actor: Actor, owner: User, kind: Token.Kind, name: str, limits: dict[str, Any]) -> IssuedToken:
    issued = mint(owner, kind, name, **limits)
    _record(actor, "token.created", issued.token, {"kind": kind, "owner": str(owner)})
    return issued


def _record(actor: Actor, action: str, token: Token, details: dict[str, Any]) -> None:
    details = {"token": token.pk, "name": token.name, **details}
    if workspace := token.default_workspace:
        audit.record(actor, action, organization=workspace.organization, workspace=workspace, details=details)
    else:
        audit.record_everywhere(actor, action, token.owner, details)
