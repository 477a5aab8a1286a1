from contextlib import nullcontext
from itertools import product

import pytest
from django.utils import timezone

from orgs.access import (
    OPERATOR,
    Actor,
    Right,
    access_path,
    can,
    is_support,
    listed_rights,
    may_change_pinned,
    organization_admins,
    reached_workspaces,
    readable_workspaces,
    require,
    rights_in,
    workspaces_with_role,
)
from orgs.errors import Forbidden, Invalid, NotFound
from orgs.models import Role, User, Workspace
from orgs.roles import store_role

VIEWER = {Right.SEE_SETTINGS, Right.READ}
MEMBER = VIEWER | {Right.SAVE, Right.CURATE}
ADMIN = MEMBER | {Right.MANAGE, Right.ADMINISTER}


def workspace_rights(actor):
    return {workspace: listed_rights(actor, workspace) for workspace in reached_workspaces(actor)}


def test_each_role_has_exactly_its_rights(cast):
    expected = {
        "admin": (ADMIN | {Right.CHANGE_SETTINGS}, ADMIN),
        "member": (MEMBER, MEMBER),
        "viewer": (VIEWER, VIEWER),
        "inner_admin": ({Right.SEE_SETTINGS}, ADMIN),
        "agent": ({Right.READ, Right.SAVE}, {Right.READ, Right.SAVE}),
        "outsider": (set(), set()),
        "support": (set(), set()),
    }
    for name, rights in expected.items():
        actor = getattr(cast, name)
        assert (rights_in(actor, cast.top), rights_in(actor, cast.inner)) == rights, name


def test_listing_rights_agrees_with_checking_them_one_by_one(cast):
    limited = cast.with_token(cast.admin, workspace=cast.inner, read_only=True)
    cast.new_workspace("closed").roles.all().delete()
    store_role(cast.member.user, cast.other_top, Role.VIEWER)
    tokens = [
        cast.with_token(cast.inner_admin, "agent"),
        cast.with_token(cast.inner_admin, workspace=cast.inner, default_also_ids=[cast.top.pk]),
        cast.with_token(cast.member, "agent", workspace=cast.inner, default_also_ids=[cast.top.pk]),
        cast.with_token(cast.member, memory_enabled=False),
        cast.with_token(cast.member, left_organization_ids=[cast.organization.pk]),
    ]
    for actor in (cast.admin, cast.member, cast.viewer, cast.inner_admin, cast.agent, cast.outsider, limited, *tokens):
        checked = {workspace: rights_in(actor, workspace) for workspace in Workspace.objects.all()}
        assert workspace_rights(actor) == {workspace: rights for workspace, rights in checked.items() if rights}
        assert set(readable_workspaces(actor)) == {place for place, held in checked.items() if Right.READ in held}


def test_readable_workspaces_run_from_top_to_personal(cast):
    first_by_name = cast.new_workspace("aardvark")
    expected = [cast.top, first_by_name, cast.inner, cast.personal(cast.member)]
    assert list(readable_workspaces(cast.member, cast.organization)) == expected
    assert list(readable_workspaces(cast.inner_admin)) == [first_by_name, cast.inner, cast.personal(cast.inner_admin)]


def test_outsider_gets_not_found_and_insider_forbidden(cast):
    with pytest.raises(NotFound) as hidden:
        access_path(cast.outsider, "acme/platform", Right.READ)
    with pytest.raises(NotFound) as absent:
        access_path(cast.outsider, "acme/nowhere", Right.READ)
    assert hidden.value.message == absent.value.message
    with pytest.raises(Forbidden, match="no role in Acme"):
        access_path(cast.inner_admin, "acme/acme", Right.READ)
    with pytest.raises(Forbidden, match="needs the member role"):
        require(cast.viewer, cast.inner, Right.SAVE)


@pytest.mark.parametrize("path, error", [("acme", Invalid), ("acme/a\x00b", NotFound), ("acme/\ud800", NotFound)])
def test_malformed_path_is_refused(cast, path, error):
    with pytest.raises(error):
        access_path(cast.admin, path, Right.READ)


def test_superuser_has_no_more_than_their_role(cast):
    root = Actor(User.objects.create_superuser("root@acme.example"))
    assert rights_in(root, cast.top) == set()
    store_role(root.user, cast.top, Role.VIEWER)
    assert rights_in(root, cast.top) == VIEWER
    assert not is_support(root.user)
    assert is_support(cast.support.user)


def test_only_organization_admins_hold_the_guardian_permission(cast):
    holders = [user for user in User.objects.all() if user.has_perm("orgs.administer_organization", cast.organization)]
    assert holders == list(organization_admins(cast.organization)) == [cast.admin.user]
    assert cast.viewer.user.has_perm("orgs.viewer", cast.inner)


def test_personal_workspace_is_its_owners_alone(cast):
    personal = access_path(cast.viewer, "acme/me", Right.SAVE)
    assert personal.owner == cast.viewer.user
    assert rights_in(cast.viewer, personal) == ADMIN
    assert access_path(cast.admin, "acme/me", Right.READ) != personal
    with pytest.raises(NotFound):
        require(cast.admin, personal, Right.READ)
    assert personal not in readable_workspaces(OPERATOR, cast.organization)


def test_person_may_belong_to_several_organizations_but_an_agent_token_reaches_one(cast):
    store_role(cast.member.user, cast.other_top, Role.MEMBER)
    assert can(cast.with_token(cast.member), cast.other_top, Right.SAVE)
    with pytest.raises(NotFound):
        require(cast.agent, cast.other_top, Right.READ)


def test_lost_role_and_deactivation_hold_at_once(cast):
    store_role(cast.member.user, cast.inner, None)
    assert not can(cast.member, cast.inner, Right.READ)
    User.objects.filter(pk=cast.admin.user.pk).update(is_active=False)
    assert rights_in(cast.admin, cast.top) == set()
    assert workspace_rights(cast.admin) == {}


def test_archived_workspace_is_read_but_not_written(cast):
    cast.inner.archived_at = timezone.now()
    assert rights_in(cast.inner_admin, cast.inner) == VIEWER | {Right.ADMINISTER}
    with pytest.raises(Forbidden, match="archived"):
        require(OPERATOR, cast.inner, Right.SAVE)


def test_token_limits_narrow_the_owners_rights(cast):
    assert rights_in(cast.with_token(cast.admin, read_only=True), cast.top) == VIEWER
    limited = cast.with_token(cast.admin, workspace=cast.inner)
    assert (rights_in(limited, cast.inner), rights_in(limited, cast.top)) == (ADMIN, set())
    assert rights_in(cast.with_token(cast.admin).as_agent(), cast.top) == {Right.READ, Right.SAVE}
    assert rights_in(cast.with_token(cast.viewer, "agent"), cast.top) == {Right.READ}


def test_limited_token_reads_its_default_also_only_if_its_owner_can(cast):
    limits = {"workspace": cast.inner, "default_also_ids": [cast.top.pk]}
    assert rights_in(cast.with_token(cast.member, "agent", **limits), cast.top) == {Right.READ}
    assert rights_in(cast.with_token(cast.inner_admin, "agent", **limits), cast.top) == set()


@pytest.mark.parametrize("right", [Right.READ, Right.SAVE])
def test_token_with_memory_off_is_told_why(cast, right):
    with pytest.raises(Forbidden, match="Memory is switched off"):
        require(cast.with_token(cast.member, "agent", memory_enabled=False), cast.inner, right)


def test_require_is_one_query(cast, django_assert_num_queries):
    with django_assert_num_queries(1):
        require(cast.agent, cast.inner, Right.READ)


def test_rights_agree_with_guardians_has_perm(cast):
    needs = {Right.READ: Role.VIEWER, Right.SAVE: Role.MEMBER, Right.CURATE: Role.MEMBER, Right.MANAGE: Role.ADMIN}
    for user, workspace in product(User.objects.all(), Workspace.objects.filter(owner=None)):
        administers = user.has_perm("orgs.administer_organization", workspace.organization)
        roles = [role for role in Role if user.has_perm(f"orgs.{role}", workspace)]
        for right, least in needs.items():
            expected = administers or any(role.includes(least) for role in roles)
            with nullcontext() if expected else pytest.raises((Forbidden, NotFound)):
                require(Actor(user), workspace, right)
        assert can(Actor(user), workspace, Right.CHANGE_SETTINGS) == (administers and workspace.is_top)


def test_missing_user_is_not_the_operator(cast):
    with pytest.raises(ValueError, match="either a user or the operator"):
        Actor(None)
    with pytest.raises(ValueError, match="either a user or the operator"):
        Actor(cast.viewer.user, is_operator=True)
    assert Actor.stored(None) == OPERATOR


def test_only_a_person_who_is_admin_changes_a_pinned_memory(cast):
    actors = (cast.inner_admin, cast.member, cast.with_token(cast.inner_admin, "agent"))
    assert [may_change_pinned(actor, cast.inner) for actor in actors] == [True, False, False]


def test_listing_by_role_agrees_with_the_rights(cast):
    cast.new_workspace()
    left = cast.person("left@acme.example", {cast.inner: "admin"})
    store_role(left.user, cast.inner, None)
    for actor in (cast.admin, cast.member, cast.viewer, cast.inner_admin, cast.outsider, cast.support, left):
        for role, right in [(Role.VIEWER, Right.READ), (Role.ADMIN, Right.ADMINISTER)]:
            expected = {workspace for workspace, rights in workspace_rights(actor).items() if right in rights}
            assert set(workspaces_with_role(actor, role)) == expected
