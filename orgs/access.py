"""Decides who may do what. No other module does.

It queries guardian's tables directly, because `has_perm` lets a superuser pass every check.
"""

import enum
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Subquery, Value, When

from orgs import prepared
from orgs.errors import Forbidden, Invalid, KoriumError, NotFound
from orgs.models import Organization, OrganizationPermission, Role, Token, User, Workspace, WorkspacePermission


@dataclass(frozen=True)
class Actor:
    """Who is acting, through which token, and in which audit session."""

    user: User | None
    token: Token | None = None
    session: str | None = None
    agent: bool = False
    is_operator: bool = False
    # What one token request has already looked up. Only rights to read are decided from it: a write asks again.
    resolved: "dict[Workspace, _Standing] | None" = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        # Otherwise a user who is missing by mistake would get the operator's rights.
        if (self.user is None) != self.is_operator:
            raise ValueError("An actor is either a user or the operator.")

    @classmethod
    def stored(
        cls, user: User | None, token: Token | None = None, session: str | None = None, agent: bool = False
    ) -> "Actor":
        """Rebuilds the actor of a job or an invitation, where a NULL user stands for the operator."""
        return cls(user, token, session, agent, is_operator=user is None)

    @property
    def is_person(self) -> bool:
        return not self.agent

    def in_session(self, name: str | None) -> "Actor":
        return replace(self, session=name) if name else self

    def as_agent(self) -> "Actor":
        return replace(self, agent=True)


OPERATOR = Actor(user=None, is_operator=True)


class Right(enum.Enum):
    SEE_SETTINGS = "see_settings"
    READ = "read"
    SAVE = "save"
    CURATE = "curate"
    MANAGE = "manage"
    # Managing the workspace itself (members, name, archiving). Unlike MANAGE, it holds in an archived workspace.
    ADMINISTER = "administer"
    CHANGE_SETTINGS = "change_settings"


_LEAST_ROLE = {
    Right.SEE_SETTINGS: Role.VIEWER,
    Right.READ: Role.VIEWER,
    Right.SAVE: Role.MEMBER,
    Right.CURATE: Role.MEMBER,
    Right.MANAGE: Role.ADMIN,
    Right.ADMINISTER: Role.ADMIN,
    Right.CHANGE_SETTINGS: Role.ADMIN,
}
_AGENT_RIGHTS = {Right.READ, Right.SAVE}
_READING_RIGHTS = {Right.SEE_SETTINGS, Right.READ}
_STOPPED_BY_ARCHIVING = {Right.SAVE, Right.CURATE, Right.MANAGE}
_NO_SUCH_WORKSPACE = "There is no such workspace, or you do not belong to its organization."
_SLUG = re.compile(r"[-\w]+", re.ASCII)

# SQL fragments about the user `u` and the workspace `w`.
_BELONGS = """EXISTS (
    SELECT FROM orgs_workspacepermission held JOIN orgs_workspace place ON place.id = held.content_object_id
    WHERE held.user_id = u.id AND place.organization_id = w.organization_id)"""
_STANDING_COLUMNS = """
    (SELECT codename FROM auth_permission WHERE id = (
        SELECT permission_id FROM orgs_workspacepermission WHERE user_id = u.id AND content_object_id = w.id)),
    EXISTS (SELECT FROM orgs_organizationpermission WHERE user_id = u.id AND content_object_id = w.organization_id)"""
WORKSPACE_COLUMNS = f"{prepared.columns(Workspace, 'w')}, {prepared.columns(Organization, 'o')}, {_STANDING_COLUMNS}"
WORKSPACE_TABLES = "(orgs_workspace w JOIN orgs_organization o ON o.id = w.organization_id)"
AT_ADDRESS = "o.slug = %(org)s AND w.slug = %(workspace)s"
KNOWN_TO_USER = f"(w.owner_id IS NULL OR w.owner_id = u.id) AND {_BELONGS}"

_STANDING = f"""
    SELECT {_STANDING_COLUMNS} FROM orgs_user u, orgs_workspace w
    WHERE u.id = %(user)s AND w.id = %(workspace)s AND u.is_active AND {_BELONGS}"""
_WORKSPACE = f"""
    SELECT {WORKSPACE_COLUMNS} FROM {WORKSPACE_TABLES}, (SELECT %(user)s::bigint AS id) u
    WHERE {AT_ADDRESS} AND (u.id IS NULL AND w.owner_id IS NULL OR {KNOWN_TO_USER})"""


@dataclass(frozen=True)
class _Standing:
    """The role that a member of an organization has in one of its workspaces."""

    granted: str | None
    is_organization_admin: bool


def require(actor: Actor, workspace: Workspace, right: Right) -> None:
    """Raises NotFound for an outsider, and Forbidden for an insider without the right."""
    if refusal := _refusal(actor, workspace, right, _standing_for(actor, workspace, right)):
        raise refusal


def can(actor: Actor, workspace: Workspace, right: Right) -> bool:
    return _refusal(actor, workspace, right, _standing_for(actor, workspace, right)) is None


def rights_in(actor: Actor, workspace: Workspace) -> frozenset[Right]:
    return _rights(actor, workspace, _standing(actor, workspace))


def require_signed_in(actor: Actor) -> User:
    """Returns the user of a browser session, and refuses any token: one that managed tokens could lift its limits."""
    if actor.user is None or actor.token or actor.agent:
        raise Forbidden("This needs a person who is signed in to the site.")
    return actor.user


def require_may_remove(actor: Actor, workspace: Workspace, user_id: int) -> None:
    """An admin can remove anyone, and anyone who is signed in to the site can leave."""
    is_leaving = actor.user is not None and actor.user.pk == user_id and actor.token is None
    require(actor, workspace, Right.SEE_SETTINGS if is_leaving else Right.ADMINISTER)


def may_loosen_token(actor: Actor, token: Token) -> bool:
    """Whether someone who manages the token may also let it do more.

    An admin may only tighten a person's token, since it acts as that person, in their personal workspace too.
    """
    return token.owner == actor.user or token.owner.is_service_account


def waits_for_review(actor: Actor) -> bool:
    """Whether the actor's saves stay pending until a person confirms them."""
    return actor.token is not None and actor.token.review_first


def refuse_review_first(actor: Actor) -> None:
    if actor.agent and waits_for_review(actor):
        raise Forbidden("This token is marked “review first”, so it can propose memories but change nothing current.")


def may_change_pinned(actor: Actor, workspace: Workspace) -> bool:
    """Whether the actor may change a pinned memory at once. Only a person who is the workspace's admin may."""
    return can(actor, workspace, Right.MANAGE)


def may_save_forgotten(actor: Actor) -> bool:
    """Only a person can bring a forgotten text back: neither an agent nor the operator's import."""
    return actor.is_person and not actor.is_operator


def limited_to_own_work(actor: Actor, workspace: Workspace) -> User | None:
    """Returns the only user whose work the actor may undo or forget, or None for an admin, who has no such limit."""
    return None if can(actor, workspace, Right.MANAGE) else actor.user


def is_organization_admin(actor: Actor, organization: Organization) -> bool:
    return actor.user is None or organization_admins(organization).contains(actor.user)


def find_workspace(actor: Actor, org_slug: str, workspace_slug: str) -> Workspace:
    """Returns a workspace that the actor may know exists. It checks no right: the caller must `require` one."""
    workspace = _look_up(actor, org_slug, workspace_slug)
    if workspace and _token_reaches_organization(actor.token, workspace):
        return workspace
    if actor.is_operator:
        raise NotFound(f"There is no shared workspace {org_slug}/{workspace_slug}.")
    raise NotFound(_NO_SUCH_WORKSPACE)


def workspace_from_row(actor: Actor, values: Iterator[Any]) -> Workspace:
    """Builds a workspace from WORKSPACE_COLUMNS, and notes the actor's role there for the rest of the request."""
    workspace = prepared.instance(Workspace, values)
    workspace.organization = prepared.instance(Organization, values)
    if actor.resolved is not None and workspace.pk is not None:
        actor.resolved[workspace] = _Standing(*values)
    return workspace


def find_top_workspace(actor: Actor, org_slug: str) -> Workspace:
    return find_workspace(actor, org_slug, org_slug)


def access_workspace(actor: Actor, org_slug: str, workspace_slug: str, right: Right) -> Workspace:
    workspace = find_workspace(actor, org_slug, workspace_slug)
    require(actor, workspace, right)
    return workspace


def access_path(actor: Actor, path: str, right: Right) -> Workspace:
    org_slug, _, workspace_slug = path.strip().partition("/")
    if not org_slug or not workspace_slug:
        raise Invalid.of("workspace", "Name it as ORG/WORKSPACE, such as acme/platform.")
    return access_workspace(actor, org_slug, workspace_slug, right)


def reached_workspaces(actor: Actor) -> QuerySet[Workspace]:
    """Returns the workspaces in which the actor has any right. `listed_rights` says which, with no further query."""
    workspaces = Workspace.objects.select_related("organization")
    if actor.user is None:
        return workspaces.filter(owner=None).annotate(granted=Value(Role.ADMIN.value), administers=Value(True))
    held = WorkspacePermission.objects.filter(user=actor.user, user__is_active=True)
    administered = OrganizationPermission.objects.filter(user=actor.user)
    readable = _has_role(actor.user, Role.VIEWER)
    # Any person in the organization may see the top workspace's settings.
    reached = readable if actor.agent else readable | Q(kind=Workspace.Kind.TOP)
    if token := actor.token:
        if token.revoked_at or not token.memory_enabled:
            return workspaces.none()
        reached &= ~Q(organization__in=token.left_organization_ids)
        if token.organization_id:
            reached &= Q(organization=token.organization_id)
        if token.workspace_id:
            reached &= Q(pk=token.workspace_id) | Q(readable, pk__in=token.default_also_ids)
    return workspaces.filter(reached, organization__in=held.values("content_object__organization")).annotate(
        granted=Subquery(held.filter(content_object=OuterRef("pk")).values("permission__codename")),
        administers=Exists(administered.filter(content_object=OuterRef("organization"))),
    )


def listed_rights(actor: Actor, workspace: Any) -> frozenset[Right]:
    """Returns the actor's rights in a row of `reached_workspaces`."""
    return _rights(actor, workspace, _Standing(workspace.granted, workspace.administers))


def readable_workspaces(actor: Actor, organization: Organization | None = None) -> QuerySet[Workspace]:
    """Returns the workspaces that the actor can read. They are sorted by organization, top first and personal last."""
    reached = reached_workspaces(actor).filter(Q(organization=organization) if organization else Q())
    place = Case(When(kind=Workspace.Kind.TOP, then=0), When(owner=None, then=1), default=2)
    readable = reached.filter(_has_role(actor.user, Role.VIEWER)) if actor.user else reached
    return readable.order_by("organization__name", "organization_id", place, "name", "id")


def workspaces_with_role(actor: Actor, least: Role) -> QuerySet[Workspace]:
    """Returns the workspaces in which a signed-in person has at least this role, for pages that show only some.

    They are ordered by `place` (the top workspace, the personal one, the rest), then by name.
    """
    user = require_signed_in(actor)
    held = WorkspacePermission.objects.filter(user=user, user__is_active=True)
    return (
        Workspace.objects.filter(_has_role(user, least), organization__in=held.values("content_object__organization"))
        .select_related("organization")
        .annotate(place=Case(When(kind=Workspace.Kind.TOP, then=0), When(owner=user, then=1), default=2))
        .order_by("place", "name", "id")
    )


def organization_admins(organization: Organization) -> QuerySet[User]:
    return User.objects.filter(organizationpermission__content_object=organization, is_active=True).order_by("email")


def is_support(user: User | AnonymousUser) -> bool:
    return user.is_staff


def _has_role(user: User, least: Role) -> Q:
    """Matches the user's personal workspaces, and the shared ones in which they have at least this role."""
    roles = [role for role in Role if role.includes(least)]
    enough = WorkspacePermission.objects.filter(user=user, permission__codename__in=roles).values("content_object")
    administered = OrganizationPermission.objects.filter(user=user).values("content_object")
    return Q(owner=user) | Q(pk__in=enough) | Q(owner=None, organization__in=administered)


def _look_up(actor: Actor, org_slug: str, workspace_slug: str) -> Workspace | None:
    for workspace in actor.resolved or ():
        if (workspace.organization.slug, workspace.slug) == (org_slug, workspace_slug):
            return workspace
    if not (_SLUG.fullmatch(org_slug) and _SLUG.fullmatch(workspace_slug)):
        return None
    user_id = actor.user.pk if actor.user else None
    row = prepared.fetch_row(_WORKSPACE, {"org": org_slug, "workspace": workspace_slug, "user": user_id})
    return workspace_from_row(actor, iter(row)) if row else None


def _standing_for(actor: Actor, workspace: Workspace, right: Right) -> _Standing | None:
    if right in _READING_RIGHTS and actor.resolved and workspace in actor.resolved:
        return actor.resolved[workspace]
    return _standing(actor, workspace)


def _standing(actor: Actor, workspace: Workspace) -> _Standing | None:
    if actor.user is None:
        return _Standing(Role.ADMIN, True)
    row = prepared.fetch_row(_STANDING, {"user": actor.user.pk, "workspace": workspace.pk})
    return _Standing(*row) if row else None


def _rights(actor: Actor, workspace: Workspace, standing: _Standing | None) -> frozenset[Right]:
    return frozenset(right for right in Right if _refusal(actor, workspace, right, standing) is None)


def _refusal(actor: Actor, workspace: Workspace, right: Right, standing: _Standing | None) -> KoriumError | None:
    someone_elses = workspace.is_personal and actor.user is not None and workspace.owner_id != actor.user.pk
    if standing is None or someone_elses or not _token_reaches_organization(actor.token, workspace):
        return NotFound(_NO_SUCH_WORKSPACE)
    if actor.token and (reason := _token_objection(actor.token, workspace, right)):
        return Forbidden(reason)
    if actor.agent and right not in _AGENT_RIGHTS:
        return Forbidden("This needs a person, in the browser or with a personal token. An agent reads and saves.")
    if reason := _role_objection(workspace, right, standing):
        return Forbidden(reason)
    if workspace.is_archived and right in _STOPPED_BY_ARCHIVING:
        return Forbidden(f"{workspace.name} is archived, so it can be read but not changed. Its admin can restore it.")
    return None


def _token_reaches_organization(token: Token | None, workspace: Workspace) -> bool:
    if token is None:
        return True
    reached = workspace.organization_id
    return token.organization_id in (None, reached) and reached not in token.left_organization_ids


def _token_objection(token: Token, workspace: Workspace, right: Right) -> str | None:
    if token.revoked_at:
        return "This token has been revoked."
    if not token.memory_enabled:
        return "Memory is switched off for this token, so it can neither read nor save. Its owner can switch it on."
    reads_also = right is Right.READ and workspace.pk in token.default_also_ids
    if token.workspace_id not in (None, workspace.pk) and not reads_also:
        return "This token is limited to another workspace."
    if token.read_only and right not in _READING_RIGHTS:
        return "This token is read-only."
    return None


def _role_objection(workspace: Workspace, right: Right, standing: _Standing) -> str | None:
    if right is Right.CHANGE_SETTINGS:
        if not standing.is_organization_admin:
            return "Only an organization admin can do this."
        return None if workspace.is_top else "This belongs to the whole organization. Do it in the top workspace."
    if workspace.is_personal or standing.is_organization_admin or (right is Right.SEE_SETTINGS and workspace.is_top):
        return None
    if standing.granted is None:
        return f"You have no role in {workspace.name}. Ask one of its admins to invite you."
    if not Role(standing.granted).includes(_LEAST_ROLE[right]):
        return f"This needs the {_LEAST_ROLE[right]} role in {workspace.name}, and yours is {standing.granted}."
    return None
