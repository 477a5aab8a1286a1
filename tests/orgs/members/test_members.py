from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from orgs import bearer_tokens
from orgs.access import Right, can, organization_admins, readable_workspaces
from orgs.errors import Conflict, Forbidden, KoriumError, NotFound
from orgs.members import members
from orgs.members.members import RoleChange
from orgs.models import AuditEntry


def test_workspace_admin_changes_a_role_and_it_is_audited(cast):
    members.change_role(cast.inner_admin, cast.inner, cast.viewer.user.pk, RoleChange(role="Member"))
    assert can(cast.viewer, cast.inner, Right.SAVE)
    assert not can(cast.viewer, cast.top, Right.SAVE)
    entry = AuditEntry.objects.get()
    assert (entry.user, entry.workspace, entry.action) == (cast.inner_admin.user, cast.inner, "role.changed")
    assert entry.details == {"person": "viewer@acme.example", "before": "viewer", "after": "member"}


def test_nobody_else_changes_roles(cast):
    agent = cast.with_token(cast.admin, "agent")
    for actor, workspace in [(cast.member, cast.inner), (cast.inner_admin, cast.top), (agent, cast.inner)]:
        with pytest.raises(Forbidden):
            members.change_role(actor, workspace, cast.member.user.pk, RoleChange(role="admin"))
        with pytest.raises(Forbidden):
            members.remove_member(actor, workspace, cast.viewer.user.pk)
        with pytest.raises(Forbidden):
            members.remove_person(actor, cast.top, cast.viewer.user.pk)


def test_changing_a_role_is_no_way_around_an_invitation(cast):
    with pytest.raises(NotFound):
        members.change_role(cast.admin, cast.inner, cast.outsider.user.pk, RoleChange(role="member"))


def test_anyone_can_leave_but_not_through_a_limited_token(cast):
    with pytest.raises(Forbidden):
        members.remove_member(cast.with_token(cast.viewer, read_only=True), cast.inner, cast.viewer.user.pk)
    members.remove_member(cast.viewer, cast.inner, cast.viewer.user.pk)
    assert not can(cast.viewer, cast.inner, Right.READ)


def test_last_admin_cannot_be_demoted_or_removed(cast):
    last = cast.admin.user
    for attempt in (
        lambda: members.change_role(cast.admin, cast.top, last.pk, RoleChange(role="member")),
        lambda: members.remove_member(cast.admin, cast.top, last.pk),
        lambda: members.remove_person(cast.admin, cast.top, last.pk),
        lambda: members.add_member(cast.top, last.email, "viewer"),
    ):
        with pytest.raises(Conflict, match="last admin"):
            attempt()
    members.change_role(cast.admin, cast.top, cast.member.user.pk, RoleChange(role="admin"))
    members.change_role(cast.admin, cast.top, last.pk, RoleChange(role="member"))
    assert list(organization_admins(cast.organization)) == [cast.member.user]
    assert not can(cast.admin, cast.inner, Right.READ)


def test_two_admins_removing_each_other_leave_one(cast, transactional_db):
    second = cast.person("second@acme.example", {cast.top: "admin"})
    together = Barrier(2)

    def remove(actor, other):
        try:
            connection.ensure_connection()
            together.wait()
            return members.remove_person(actor, cast.top, other.user.pk)
        except KoriumError:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(remove, (cast.admin, second), (second, cast.admin)))
    assert outcomes.count(None) == organization_admins(cast.organization).count() == 1


def test_removing_a_person_ends_roles_and_tokens_in_that_organization_only(cast):
    personal = cast.personal(cast.member)
    members.add_member(cast.other_top, cast.member.user.email, "member")
    members.remove_person(cast.admin, cast.top, cast.member.user.pk)
    assert {workspace.organization for workspace in readable_workspaces(cast.member)} == {cast.other_organization}

    members.add_member(cast.inner, cast.member.user.email, "viewer")
    assert list(readable_workspaces(cast.member, cast.organization)) == [cast.inner, personal]
    with pytest.raises(bearer_tokens.BadToken):
        bearer_tokens.authenticate(cast.secret(cast.agent))


def test_personal_token_does_not_work_here_again_after_rejoining(cast):
    secret = cast.secret(cast.member)
    members.add_member(cast.other_top, cast.member.user.email, "member")
    members.remove_person(cast.admin, cast.top, cast.member.user.pk)
    members.add_member(cast.inner, cast.member.user.email, "member")
    old = bearer_tokens.authenticate(secret)
    assert {workspace.organization for workspace in readable_workspaces(old)} == {cast.other_organization}
    assert can(cast.with_token(cast.member), cast.inner, Right.SAVE)
