from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from orgs.access import find_top_workspace
from orgs.http.api_views import PAGING, ApiView, Paged, WorkspaceView
from orgs.http.paging import PageQuery
from orgs.inputs import Write
from orgs.members import invitations, members
from orgs.members.schemas import InvitationReply, MemberReply, NewInvitation


class Person(ApiView):
    @extend_schema(operation_id="remove_person", responses={204: None})
    def delete(self, request: Request, org: str, person_id: int) -> Response:
        """Remove someone from every workspace of the organization. What they saved stays."""
        top = find_top_workspace(self.actor, org)
        self.query(Write)
        members.remove_person(self.actor, top, person_id)
        return Response(status=204)


class Members(WorkspaceView):
    @extend_schema(operation_id="list_members", parameters=PAGING, responses=Paged[MemberReply])
    def get(self, request: Request, **address: Any) -> Response:
        """The roles given in this workspace. Organization admins need none."""
        held = members.members(self.actor, self.workspace)
        return self.paged(held, members.BY_EMAIL, MemberReply.of, self.query(PageQuery))

    @extend_schema(operation_id="invite_member", request=NewInvitation, responses={201: InvitationReply})
    def post(self, request: Request, **address: Any) -> Response:
        """Invite someone, who is a member once they accept."""
        new = self.body(NewInvitation)
        invitees = invitations.Invitees(emails=[new.email], role=new.role)
        [sent] = invitations.invite(self.actor, [self.workspace], invitees)
        return Response(InvitationReply.of(sent.invitation, sent.link), 201)


class Member(WorkspaceView):
    @extend_schema(operation_id="change_role", request=members.RoleChange, responses=MemberReply)
    def patch(self, request: Request, person_id: int, **address: Any) -> Response:
        """Change someone's role. 409 for the organization's last admin."""
        change = self.body(members.RoleChange)
        return Response(MemberReply.of(members.change_role(self.actor, self.workspace, person_id, change)))

    @extend_schema(operation_id="remove_member", responses={204: None})
    def delete(self, request: Request, person_id: int, **address: Any) -> Response:
        """Take away someone's role in this workspace. 409 for the organization's last admin."""
        self.query(Write)
        members.remove_member(self.actor, self.workspace, person_id)
        return Response(status=204)


class Invitations(WorkspaceView):
    @extend_schema(operation_id="list_invitations", parameters=PAGING, responses=Paged[InvitationReply])
    def get(self, request: Request, **address: Any) -> Response:
        """The invitations that can still be accepted. For the workspace's admins."""
        waiting = invitations.open_invitations(self.actor, self.workspace)
        return self.paged(waiting, ("-id",), InvitationReply.of, self.query(PageQuery))


class OneInvitation(WorkspaceView):
    @extend_schema(operation_id="withdraw_invitation", responses={204: None})
    def delete(self, request: Request, invitation_id: int, **address: Any) -> Response:
        """Withdraw an invitation to this workspace."""
        self.query(Write)
        invitations.withdraw(self.actor, self.workspace, invitation_id)
        return Response(status=204)
