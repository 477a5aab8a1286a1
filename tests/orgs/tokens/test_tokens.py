from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from orgs import bearer_tokens
from orgs.access import Right, access_workspace, can, readable_workspaces
from orgs.bearer_tokens import Address, authenticate
from orgs.errors import Conflict, Forbidden, Invalid, NotFound
from orgs.members import members
from orgs.models import AuditEntry, Token
from orgs.tokens import tokens
from orgs.tokens.tokens import NewAgentToken, NewPersonalToken, TokenChange


def agent_token(actor, workspace, **options):
    return tokens.create_agent_token(actor, workspace, NewAgentToken(name="Release bot", **options))


def test_secret_is_stored_nowhere(cast):
    issued = tokens.create_personal_token(cast.member, NewPersonalToken(name="Laptop"))
    actor = authenticate(issued.secret)
    assert (actor.user, actor.token, actor.is_person) == (cast.member.user, issued.token, True)
    assert AuditEntry.objects.get().action == "token.created"
    assert issued.secret[10:] not in str([*Token.objects.values(), *AuditEntry.objects.values()])


def test_authenticating_is_one_query_and_notes_use_once_a_minute(cast, django_assert_num_queries):
    secret = cast.secret(cast.agent)
    with time_machine.travel(timezone.now(), tick=False) as clock:
        authenticate(secret)
        clock.shift(timedelta(seconds=59))
        with django_assert_num_queries(1):
            assert authenticate(secret).agent
        clock.shift(timedelta(seconds=1))
        authenticate(secret)
        assert Token.objects.get().last_used_at == timezone.now()


def test_agent_token_carries_its_defaults_and_switches(cast):
    agent = authenticate(agent_token(cast.member, cast.inner, also=["acme", "platform"], review_first=True).secret)
    assert (agent.token.default_workspace, agent.token.default_also) == (cast.inner, [cast.top])
    assert agent.token.review_first
    assert list(readable_workspaces(agent)) == [cast.top, cast.inner]
    assert not can(agent, cast.top, Right.SAVE)


def test_token_cannot_be_made_for_what_its_maker_cannot_read(cast):
    with pytest.raises(Forbidden):
        agent_token(cast.inner_admin, cast.inner, also=["acme"])
    with pytest.raises(NotFound):
        tokens.create_personal_token(cast.outsider, NewPersonalToken(name="Laptop", workspace="acme/platform"))


def test_no_token_manages_tokens(cast):
    limited = cast.with_token(cast.admin, workspace=cast.inner)
    with pytest.raises(Forbidden):
        tokens.create_personal_token(limited, NewPersonalToken(name="Wider"))
    with pytest.raises(Forbidden):
        tokens.change_token(cast.agent, cast.agent.token.pk, TokenChange(review_first=False))


def test_switch_and_revocation_hold_on_the_next_request(cast):
    issued = agent_token(cast.member, cast.inner)
    tokens.change_token(cast.inner_admin, issued.token.pk, TokenChange(memory_enabled=False))
    assert not can(authenticate(issued.secret), cast.inner, Right.READ)
    tokens.revoke_token(cast.member, issued.token.pk)
    with pytest.raises(bearer_tokens.BadToken):
        authenticate(issued.secret)
    with pytest.raises(Conflict):
        tokens.change_token(cast.member, issued.token.pk, TokenChange(memory_enabled=True))
    actions = AuditEntry.objects.filter(workspace=cast.inner).order_by("id").values_list("action", flat=True)
    assert list(actions) == ["token.created", "token.changed", "token.revoked"]


def test_others_tokens_are_for_workspace_admins_only(cast):
    shared = agent_token(cast.member, cast.inner).token
    private = agent_token(cast.member, cast.personal(cast.member)).token
    assert list(tokens.agent_tokens(cast.admin, cast.inner)) == [shared]
    assert list(tokens.agent_tokens(cast.viewer, cast.inner)) == []
    with pytest.raises(Forbidden):
        tokens.revoke_token(cast.viewer, shared.pk)
    for token in (private, cast.with_token(cast.member).token):
        with pytest.raises(NotFound):
            tokens.revoke_token(cast.admin, token.pk)


def test_only_its_owner_widens_a_token(cast):
    issued = agent_token(cast.member, cast.inner)
    with pytest.raises(Forbidden, match="owner"):
        tokens.change_token(cast.admin, issued.token.pk, TokenChange(limit_to_workspace=False))
    tokens.change_token(cast.member, issued.token.pk, TokenChange(limit_to_workspace=False))
    assert can(authenticate(issued.secret), cast.top, Right.SAVE)


def test_service_account_outlasts_its_maker_and_goes_with_its_token(cast):
    issued = agent_token(cast.inner_admin, cast.inner, service_account=True)
    members.remove_person(cast.admin, cast.top, cast.inner_admin.user.pk)
    agent = authenticate(issued.secret)
    assert (str(agent.user), agent.user.has_usable_password()) == ("Release bot", False)
    assert can(agent, cast.inner, Right.SAVE)
    with pytest.raises(Invalid, match="cannot be an admin"):
        members.change_role(cast.admin, cast.inner, agent.user.pk, members.RoleChange(role="admin"))
    tokens.revoke_token(cast.admin, issued.token.pk)
    assert not cast.inner.roles.filter(user=agent.user).exists()


def test_service_account_needs_an_admin_of_every_workspace_it_reads(cast):
    members.add_member(cast.top, cast.inner_admin.user.email, "viewer")
    for actor, also in [(cast.member, []), (cast.inner_admin, ["acme"])]:
        with pytest.raises(Forbidden):
            agent_token(actor, cast.inner, service_account=True, also=also)
    with pytest.raises(Invalid, match="personal"):
        agent_token(cast.admin, cast.inner, service_account=True, also=["me"])
    agent = authenticate(agent_token(cast.admin, cast.inner, service_account=True, also=["acme"]).secret)
    assert list(readable_workspaces(agent)) == [cast.top, cast.inner]


def test_service_account_stops_viewing_a_workspace_that_its_token_no_longer_names(cast):
    issued = agent_token(cast.admin, cast.inner, service_account=True, also=["acme"], limit_to_workspace=False)
    tokens.change_token(cast.admin, issued.token.pk, TokenChange(also=[]))
    assert list(readable_workspaces(authenticate(issued.secret))) == [cast.inner]


@pytest.mark.parametrize(("switch", "loose"), [("read_only", False), ("memory_enabled", True), ("review_first", False)])
def test_admin_tightens_a_persons_token_and_only_its_owner_loosens_it(cast, switch, loose):
    own, service = agent_token(cast.member, cast.inner), agent_token(cast.admin, cast.inner, service_account=True)
    for token in (own.token, service.token):
        tokens.change_token(cast.inner_admin, token.pk, TokenChange(**{switch: not loose}))
    with pytest.raises(Forbidden, match="Only its owner"):
        tokens.change_token(cast.inner_admin, own.token.pk, TokenChange(**{switch: loose}))
    assert getattr(authenticate(own.secret).token, switch) != loose
    for actor, token in [(cast.member, own.token), (cast.inner_admin, service.token)]:
        assert getattr(tokens.change_token(actor, token.pk, TokenChange(**{switch: loose})), switch) == loose


def test_service_account_is_renamed_with_its_token(cast):
    issued = agent_token(cast.admin, cast.inner, service_account=True)
    tokens.change_token(cast.admin, issued.token.pk, TokenChange(name="CI"))
    assert str(authenticate(issued.secret).user) == "CI"


@pytest.mark.parametrize("address", [Address("acme", "platform"), Address()])
def test_read_request_finds_token_workspace_and_role_in_one_statement(cast, django_assert_num_queries, address):
    secret = agent_token(cast.member, cast.inner).secret
    authenticate(secret)
    with django_assert_num_queries(1):
        agent = authenticate(secret, address)
        workspace = access_workspace(agent, "acme", "platform", Right.READ)
        assert can(agent.in_session("named"), workspace, Right.READ)
        assert agent.token.default_workspace.path == "acme/platform"
    members.remove_member(cast.admin, cast.inner, cast.member.user.pk)
    assert not can(agent, workspace, Right.SAVE)
    assert not can(authenticate(secret, address), workspace, Right.READ)
