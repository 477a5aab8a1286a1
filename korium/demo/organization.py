"""The demo's organization and people."""

from django.db import transaction
from django.utils.crypto import salted_hmac

from korium.demo.contents import fill
from orgs import bearer_tokens
from orgs.access import Actor
from orgs.accounts import add_support
from orgs.errors import Conflict
from orgs.members.members import add_member
from orgs.models import Organization, Role, Token, User
from orgs.workspaces.organizations import create_organization
from orgs.workspaces.workspaces import NewWorkspace, create_workspace

ORGANIZATION = "demo"
ADMIN = "admin@demo.example"
MEMBER = "member@demo.example"
INNER_ADMIN = "platform-admin@demo.example"
SUPPORT = "support@demo.example"
PEOPLE = {
    ADMIN: "organization admin",
    MEMBER: "member",
    INNER_ADMIN: "admin of the inner workspace",
    SUPPORT: "support staff, for every organization here",
}


def password_of(email: str) -> str:
    """Derives a password from the secret key, so that every start can print it without storing it."""
    return salted_hmac("korium.demo", email, algorithm="sha256").hexdigest()[:16]


@transaction.atomic
def ensure_demo() -> None:
    """Creates the demo in one transaction, unless it exists."""
    has_organization = Organization.objects.filter(slug=ORGANIZATION).exists()
    people = User.objects.filter(email__in=PEOPLE).count()
    if has_organization and people == len(PEOPLE):
        return
    if has_organization or people:
        raise Conflict(
            f"The organization {ORGANIZATION} or an address at demo.example is already in use here, so the demo was "
            "not added. Start it in another KORIUM_HOME."
        )
    top = create_organization(slug=ORGANIZATION, name="Demo Shop", admin_email=ADMIN).top_workspace
    admin = Actor(User.objects.get(email=ADMIN))
    inner = create_workspace(admin, top, NewWorkspace(slug="platform", name="Platform"))
    add_member(top, MEMBER, Role.MEMBER)
    member = Actor(add_member(inner, MEMBER, Role.MEMBER))
    inner_admin = Actor(add_member(inner, INNER_ADMIN, Role.ADMIN))
    add_support(SUPPORT)
    for user in User.objects.filter(email__in=PEOPLE):
        user.set_password(password_of(user.email))
        user.save(update_fields=["password"])
    # Its secret is dropped, so nobody can use it.
    token = bearer_tokens.mint(
        User.objects.get(email=MEMBER), Token.Kind.AGENT, "Demo agent", organization=top.organization
    ).token
    agent = Actor(token.owner, token, agent=True)
    fill(top, "shop.toml", [member, admin], agent)
    fill(inner, "platform.toml", [inner_admin, member], agent)
