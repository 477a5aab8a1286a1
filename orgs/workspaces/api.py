from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from orgs.access import Right, find_top_workspace, require, rights_in, workspace_rights
from orgs.http.api_views import PAGING, ApiView, Paged, WorkspaceView, reply
from orgs.http.paging import PageQuery
from orgs.models import Organization
from orgs.workspaces import workspaces
from orgs.workspaces.schemas import OrganizationReply, WorkspaceReply


class Organizations(ApiView):
    @extend_schema(operation_id="list_organizations", parameters=PAGING, responses=Paged[OrganizationReply])
    def get(self, request: Request) -> HttpResponse:
        """The organizations that this token reaches."""
        reached = {workspace.organization_id for workspace in workspace_rights(self.actor)}
        return self.paged(
            Organization.objects.filter(pk__in=reached),
            ("slug",),
            lambda organization: OrganizationReply(slug=organization.slug, name=organization.name),
            self.query(PageQuery),
        )


class Workspaces(ApiView):
    @extend_schema(operation_id="list_workspaces", parameters=PAGING, responses=Paged[WorkspaceReply])
    def get(self, request: Request, org: str) -> HttpResponse:
        """The workspaces in which this token has any right."""
        organization = find_top_workspace(self.actor, org).organization
        rights = workspace_rights(self.actor, organization)
        return self.paged(
            organization.workspaces.filter(pk__in=[workspace.pk for workspace in rights]),
            ("id",),
            lambda workspace: WorkspaceReply.of(workspace, rights[workspace]),
            self.query(PageQuery),
        )

    @extend_schema(operation_id="create_workspace", request=workspaces.NewWorkspace, responses={201: WorkspaceReply})
    def post(self, request: Request, org: str) -> HttpResponse:
        """Create an inner workspace. For organization admins."""
        top = find_top_workspace(self.actor, org)
        new = self.body(workspaces.NewWorkspace)
        created = workspaces.create_workspace(self.actor, top, new)
        return reply(WorkspaceReply.of(created, rights_in(self.actor, created)), 201)


class OneWorkspace(WorkspaceView):
    @extend_schema(operation_id="get_workspace", responses=WorkspaceReply)
    def get(self, request: Request, **address: Any) -> HttpResponse:
        """A workspace, and what this token may do there."""
        if not (rights := rights_in(self.actor, self.workspace)):
            require(self.actor, self.workspace, Right.READ)
        return reply(WorkspaceReply.of(self.workspace, rights))

    @extend_schema(operation_id="change_workspace", request=workspaces.WorkspaceChange, responses=WorkspaceReply)
    def patch(self, request: Request, **address: Any) -> HttpResponse:
        """Rename, archive or restore a workspace. For its admins."""
        change = self.body(workspaces.WorkspaceChange)
        changed = workspaces.change_workspace(self.actor, self.workspace, change)
        return reply(WorkspaceReply.of(changed, rights_in(self.actor, changed)))
