"""Release 0.1.0 only suspended some invitations and tokens, which revived later. This ends them."""

from django.db import migrations

INVITATIONS_OF_FORMER_ADMINS = """
UPDATE orgs_invitation invitation SET revoked_at = now()
FROM orgs_user sender
WHERE sender.id = invitation.invited_by_id AND accepted_at IS NULL AND revoked_at IS NULL AND (
    NOT sender.is_active
    OR NOT EXISTS (
        SELECT FROM orgs_organizationpermission
        WHERE user_id = sender.id AND content_object_id = invitation.organization_id
    ) AND EXISTS (
        SELECT FROM orgs_invitation_workspaces offered
        WHERE offered.invitation_id = invitation.id AND NOT EXISTS (
            SELECT FROM orgs_workspacepermission held JOIN auth_permission role ON role.id = held.permission_id
            WHERE held.user_id = sender.id AND held.content_object_id = offered.workspace_id AND role.codename = 'admin'
        )
    )
)"""

# Someone who has a personal workspace in an organization, and no role, has left it.
TOKENS_OF_FORMER_MEMBERS = """
UPDATE orgs_token token SET left_organization_ids = ARRAY(
    SELECT personal.organization_id FROM orgs_workspace personal
    WHERE personal.owner_id = token.owner_id AND NOT EXISTS (
        SELECT FROM orgs_workspacepermission held JOIN orgs_workspace shared ON shared.id = held.content_object_id
        WHERE held.user_id = token.owner_id AND shared.organization_id = personal.organization_id
    )
)
WHERE organization_id IS NULL AND revoked_at IS NULL"""


class Migration(migrations.Migration):
    dependencies = [("orgs", "0002_form_submissions")]

    operations = [migrations.RunSQL([INVITATIONS_OF_FORMER_ADMINS, TOKENS_OF_FORMER_MEMBERS], migrations.RunSQL.noop)]
