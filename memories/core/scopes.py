"""Listing a workspace's scopes."""

from typing import Any

from django.db.models import Count, Q
from pydantic import Field

from memories.core.schemas import FromAttributes
from memories.models import Memory
from memories.types import Status
from orgs.access import Actor, Right, require
from orgs.http.paging import Page, PageQuery, paginate
from orgs.models import Workspace


class ScopeReply(FromAttributes):
    scope: str
    count: int = Field(description="Its current memories. 0 if it has only others, such as archived ones.")


def list_scopes(actor: Actor, workspace: Workspace, query: PageQuery) -> Page[Any]:
    """Returns a page of rows with `scope` and `count`, by name. It reads only that page's part of one index."""
    require(actor, workspace, Right.READ)
    scopes = Memory.objects.filter(workspace=workspace).exclude(scope="").values("scope")
    counted = scopes.annotate(count=Count("status", filter=Q(status=Status.CURRENT)))
    return paginate(counted.values_list("scope", "count", named=True), ["scope"], query.cursor, query.limit)
