from django.contrib.admin.apps import SimpleAdminConfig


class SupportAdminConfig(SimpleAdminConfig):
    """Discovers no other package's admin, so nobody can edit accounts, roles or tokens there."""

    default_site = "korium.support.site.SupportSite"
