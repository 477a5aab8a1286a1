from importlib import import_module

from django.db import connection

from orgs import bearer_tokens
from orgs.members import invitations
from orgs.models import Invitation, Role
from orgs.roles import store_role

suspended = import_module("orgs.migrations.0003_end_suspended_access")


def test_upgrade_ends_only_what_was_suspended(cast):
    elsewhere = cast.new_workspace()
    for name, sender, workspace in [
        ("demoted", cast.inner_admin, cast.inner),
        ("admin", cast.inner_admin, elsewhere),
        ("organization-admin", cast.admin, cast.inner),
    ]:
        invitations.invite(sender, [workspace], invitations.Invitees(emails=[f"{name}@new.example"], role="member"))
    secrets = [cast.secret(cast.viewer), cast.secret(cast.member)]
    store_role(cast.inner_admin.user, cast.inner, Role.MEMBER)
    for workspace in (cast.top, cast.inner, elsewhere):
        store_role(cast.viewer.user, workspace, None)

    with connection.cursor() as cursor:
        for statement in suspended.Migration.operations[0].sql:
            cursor.execute(statement)

    assert {sent.email.partition("@")[0] for sent in Invitation.objects.open()} == {"admin", "organization-admin"}
    left = [bearer_tokens.authenticate(secret).token.left_organization_ids for secret in secrets]
    assert left == [[cast.organization.pk], []]
