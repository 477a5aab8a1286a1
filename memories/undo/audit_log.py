"""Reading a workspace's audit log."""

from typing import Annotated, Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from pydantic import Field

from memories.undo.undo import RowId
from orgs.access import Actor, Right, require
from orgs.audit import readable_entries
from orgs.http.paging import Page, PageQuery, paginate
from orgs.inputs import STORABLE
from orgs.models import AuditEntry, Token, User, Workspace

_INTERNAL_DETAILS = ("steps", "undone_parts", "memories")


class LogQuery(PageQuery):
    user: Annotated[str, Field(max_length=254), STORABLE] | None = Field(None, description="An email address.")
    token: RowId | None = Field(None, description="A token's id.")
    session: Annotated[str, Field(max_length=100), STORABLE] | None = Field(None, description="A session's name.")


def list_entries(actor: Actor, workspace: Workspace, query: LogQuery) -> Page[AuditEntry]:
    entries = readable_entries(actor, workspace).select_related("token__owner")
    if query.user:
        entries = entries.filter(user__email=query.user.strip().lower())
    if query.token:
        entries = entries.filter(token=query.token)
    if query.session:
        entries = entries.filter(session=query.session)
    return paginate(entries, ("-id",), query.cursor, query.limit)


def people_in_log(actor: Actor, workspace: Workspace) -> QuerySet[User]:
    """Returns the people and service accounts that have written to the workspace."""
    require(actor, workspace, Right.READ)
    return User.objects.filter(Exists(AuditEntry.objects.filter(workspace=workspace, user=OuterRef("id"))))


def tokens_in_log(actor: Actor, workspace: Workspace) -> QuerySet[Token]:
    """Returns the tokens that have written to the workspace."""
    require(actor, workspace, Right.READ)
    organization = Q(organization=workspace.organization_id) | Q(organization=None)
    wrote = Exists(AuditEntry.objects.filter(workspace=workspace, token=OuterRef("id")))
    return Token.objects.filter(organization, wrote).select_related("owner")


def shown_details(entry: AuditEntry) -> dict[str, Any]:
    return {name: value for name, value in entry.details.items() if name not in _INTERNAL_DETAILS}
