"""The setting's rules, through its service and its REST route."""

import pytest
from django.db import IntegrityError, transaction

from orgs.models import AuditEntry
from ranking.fade.setting import stored_setting
from ranking.models import FadeSetting

TOP = "/api/v1/orgs/acme/workspaces/acme/fade/"
INNER = "/api/v1/orgs/acme/workspaces/platform/fade/"


def values(cast):
    setting = stored_setting(cast.organization.id)
    return setting.enabled, setting.strength


def test_default_is_on_at_one_fifth(api, cast):
    assert api(cast.admin).get(TOP).json() == {
        "enabled": True,
        "strength": 0.2,
        "inherited": False,
        "can_edit": True,
        "set_by": ["admin@acme.example"],
        "version": 0,
    }


def test_switch_keeps_the_strength(api, cast):
    api(cast.admin).patch(TOP, {"strength": 0.7})
    api(cast.admin).patch(TOP, {"enabled": False})
    assert values(cast) == (False, 0.7)
    api(cast.admin).patch(TOP, {"strength": 0.6})
    assert values(cast) == (False, 0.6)


@pytest.mark.parametrize(
    ("written", "read"), [("0.3", 0.3), (".3", 0.3), ("0,3", 0.3), (" 0.3 ", 0.3), (0, 0), (1, 1), ("-0", 0)]
)
def test_strength_as_people_write_it(api, cast, written, read):
    assert str(api(cast.admin).patch(TOP, {"strength": written}).json()["strength"]) == str(float(read))


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("", "empty"),
        ("20%", "percentage"),
        ("a lot", "must be a number"),
        (None, "must be a number"),
        (True, "must be a number"),
        ("nan", "finite"),
        ("inf", "finite"),
        (1.01, "between 0 and 1"),
        (-0.01, "between 0 and 1"),
    ],
)
def test_refused_strength_saves_nothing_not_even_the_switch(api, cast, written, cause):
    reply = api(cast.admin).patch(TOP, {"enabled": False, "strength": written})
    assert reply.status_code == 400
    assert cause in reply.json()["strength"][0]
    assert values(cast) == (True, 0.2)


@pytest.mark.parametrize("strength", [-0.1, 1.1, float("nan"), float("inf")])
def test_database_enforces_both_bounds(cast, strength):
    with pytest.raises(IntegrityError), transaction.atomic():
        FadeSetting.objects.create(organization=cast.organization, strength=strength)


def test_only_an_organization_admin_on_the_top_workspace_changes_it(api, cast):
    superuser = cast.person("root@acme.example", {cast.top: "member"})
    superuser.user.is_superuser = True
    superuser.user.save()
    admins_agent = cast.with_token(cast.admin, "agent")
    refused = [(actor, TOP) for actor in (cast.member, cast.inner_admin, superuser, admins_agent)]
    for actor, route in [*refused, (cast.inner_admin, INNER), (cast.admin, INNER)]:
        assert api(actor).patch(route, {"strength": 0.9}).status_code == 403
    for stranger in (cast.outsider, cast.support):
        assert api(stranger).patch(TOP, {"strength": 0.9}).status_code == 404
    assert values(cast) == (True, 0.2)


def test_inner_workspace_inherits_even_for_an_organization_admin(api, cast, set_fade):
    set_fade(strength=0.4)
    for actor in (cast.viewer, cast.admin):
        seen = api(actor).get(INNER).json()
        assert (seen["strength"], seen["inherited"], seen["can_edit"]) == (0.4, True, False)


def test_later_of_two_edits_is_told_what_changed(api, cast, set_fade):
    set_fade(strength=0.5)
    reply = api(cast.admin).patch(TOP, {"strength": 0.9, "version": 0})
    assert reply.status_code == 409
    assert "strength is 0.5" in reply.json()["detail"]
    assert values(cast) == (True, 0.5)


def test_change_is_audited_with_both_values(cast, set_fade):
    set_fade(strength=0.5)
    entry = AuditEntry.objects.get(action="fade.changed")
    assert entry.user == cast.admin.user
    assert (entry.details["before"]["strength"], entry.details["after"]["strength"]) == (0.2, 0.5)
