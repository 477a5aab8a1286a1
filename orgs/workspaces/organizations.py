"""Creating organizations, by command or through the first admin's link."""

from datetime import timedelta

from django.core import signing
from django.db import connection, transaction

from orgs import audit
from orgs.access import OPERATOR
from orgs.errors import Invalid, NotFound
from orgs.inputs import Input, parse
from orgs.members.members import add_member
from orgs.models import Organization, Role, User, Workspace
from orgs.models.workspaces import PERSONAL_NAME
from orgs.names import Name, Slug
from orgs.public_urls import public_url
from orgs.workspaces.workspaces import require_free_name

FIRST_ADMIN_LINK_LIFE = timedelta(days=3)
_FIRST_ADMIN = "first-admin"


class _NewOrganization(Input):
    slug: Slug
    name: Name | None


@transaction.atomic
def create_organization(*, slug: str, admin_email: str, name: str | None = None) -> Organization:
    new = parse(_NewOrganization, {"slug": slug, "name": name})
    name = new.name or _default_name(new.slug)
    require_free_name(name, Workspace.objects.none())
    organization, created = Organization.objects.get_or_create(slug=new.slug, defaults={"name": name})
    if not created:
        raise Invalid.of("slug", f"There is already an organization at {new.slug}. Choose another.")
    top = organization.workspaces.create(slug=new.slug, name=name, kind=Workspace.Kind.TOP)
    audit.record(OPERATOR, "organization.created", organization=organization, details={"name": name})
    add_member(top, admin_email, Role.ADMIN)
    return organization


def _default_name(slug: str) -> str:
    name = slug.replace("-", " ").title()
    return f"{name} (shared)" if name == PERSONAL_NAME else name


def first_admin_link() -> str | None:
    if Organization.objects.exists():
        return None
    return public_url("first-admin", key=signing.dumps(0, salt=_FIRST_ADMIN))


def check_first_admin_key(key: str) -> None:
    if Organization.objects.exists():
        raise NotFound("This Korium already has an admin, so the link no longer works. Sign in instead.")
    try:
        signing.loads(key, salt=_FIRST_ADMIN, max_age=FIRST_ADMIN_LINK_LIFE)
    except signing.BadSignature:
        raise NotFound("This link is incomplete or has expired. `korium first_admin_link` prints a new one.") from None


@transaction.atomic
def create_first_admin(key: str, *, slug: str, name: str, email: str, password: str) -> User:
    with connection.cursor() as cursor:
        # There is no row to lock yet, and two uses of the link must not both find the table empty.
        cursor.execute("LOCK TABLE orgs_organization IN EXCLUSIVE MODE")
    check_first_admin_key(key)
    admin = create_organization(slug=slug, name=name, admin_email=email).admin_permissions.get().user
    admin.set_password(password)
    admin.save(update_fields=["password"])
    return admin
