from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from orgs.access import Right, find_top_workspace, listed_rights, reached_workspaces, require, rights_in
from orgs.http.api_views import PAGING, ApiView, Paged, WorkspaceView
from orgs.http.paging import PageQuery
from orgs.models import Organization
from orgs.workspaces import workspaces
from orgs.workspaces.schemas import OrganizationReply, WorkspaceReply


class Organizations(ApiView):
    @extend_schema(operation_id="list_organizations", parameters=PAGING, responses=Paged[OrganizationReply])
    def get(self, request: Request) -> Response:
        """The organizations that this token reaches."""
        return self.paged(
            Organization.objects.filter(pk__in=reached_workspaces(self.actor).values("organization")),
            ("slug",),
            lambda organization: OrganizationReply(slug=organization.slug, name=organization.name),
            self.query(PageQuery),
        )


class Workspaces(ApiView):
    @extend_schema(operation_id="list_workspaces", parameters=PAGING, responses=Paged[WorkspaceReply])
    def get(self, request: Request, org: str) -> Response:
        """The workspaces in which this token has any right."""
        organization = find_top_workspace(self.actor, org).organization
        return self.paged(
            reached_workspaces(self.actor).filter(organization=organization),
            ("id",),
            lambda workspace: WorkspaceReply.of(workspace, listed_rights(self.actor, workspace)),
            self.query(PageQuery),
        )

    @extend_schema(operation_id="create_workspace", request=workspaces.NewWorkspace, responses={201: WorkspaceReply})
    def post(self, request: Request, org: str) -> Response:
        """Create an inner workspace. For organization admins."""
        top = find_top_workspace(self.actor, org)
        new = self.body(workspaces.NewWorkspace)
        created = workspaces.create_workspace(self.actor, top, new)
        return Response(WorkspaceReply.of(created, rights_in(self.actor, created)), 201)


class OneWorkspace(WorkspaceView):
    @extend_schema(operation_id="get_workspace", responses=WorkspaceReply)
    def get(self, request: Request, **address: Any) -> Response:
        """A workspace, and what this token may do there."""
        if not (rights := rights_in(self.actor, self.workspace)):
            require(self.actor, self.workspace, Right.READ)
        return Response(WorkspaceReply.of(self.workspace, rights))

    @extend_schema(operation_id="change_workspace", request=workspaces.WorkspaceChange, responses=WorkspaceReply)
    def patch(self, request: Request, **address: Any) -> Response:
        """Rename, archive or restore a workspace. For its admins."""
        change = self.body(workspaces.WorkspaceChange)
        changed = workspaces.change_workspace(self.actor, self.workspace, change)
        return Response(WorkspaceReply.of(changed, rights_in(self.actor, changed)))
