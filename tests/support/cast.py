"""The one cast of people that every test uses."""

from itertools import count

import pytest
from django.contrib.auth.models import Group
from rest_framework.test import APIClient

from orgs import bearer_tokens
from orgs.access import Actor
from orgs.models import Organization, Role, Token, User, Workspace
from orgs.models.users import SUPPORT_GROUP
from orgs.roles import store_role


class Cast:
    """Acme, with its top workspace and Platform inside it; and Globex, where the outsider is admin."""

    password = "a password for tests"

    def __init__(self):
        self._secrets = {}
        self._numbers = count(1)
        self.organization, self.top = self._organization("acme")
        self.other_organization, self.other_top = self._organization("globex")
        self.inner = Workspace.objects.create(organization=self.organization, slug="platform", name="Platform")

        self.admin = self.person("admin@acme.example", {self.top: "admin"})
        self.member = self.person("member@acme.example", {self.top: "member", self.inner: "member"})
        self.viewer = self.person("viewer@acme.example", {self.top: "viewer", self.inner: "viewer"})
        self.inner_admin = self.person("inner-admin@acme.example", {self.inner: "admin"})
        self.outsider = self.person("admin@globex.example", {self.other_top: "admin"})
        self.support = self.person("support@korium.example")
        self.support.user.groups.add(Group.objects.get_or_create(name=SUPPORT_GROUP)[0])
        self.agent = self.with_token(self.member, Token.Kind.AGENT, organization=self.organization)

    def person(self, email, roles=None):
        user = User.objects.create_user(email, self.password)
        for workspace, role in (roles or {}).items():
            store_role(user, workspace, Role(role))
        return Actor(user)

    def new_workspace(self, slug=None):
        """Another inner workspace, in which the member, viewer and inner admin have their usual roles."""
        slug = slug or f"team-{next(self._numbers)}"
        workspace = Workspace.objects.create(organization=self.organization, slug=slug, name=slug.title())
        for actor, role in [(self.member, Role.MEMBER), (self.viewer, Role.VIEWER), (self.inner_admin, Role.ADMIN)]:
            store_role(actor.user, workspace, role)
        return workspace

    def personal(self, actor):
        return self.organization.workspaces.get(owner=actor.user)

    def with_token(self, actor, kind=Token.Kind.PERSONAL, **limits):
        """The same person through a new token: `cast.with_token(cast.member, "agent", read_only=True)`."""
        if kind == Token.Kind.AGENT or "workspace" in limits:
            limits.setdefault("organization", self.organization)
        issued = bearer_tokens.mint(actor.user, kind, limits.pop("name", f"Test {kind} token"), **limits)
        self._secrets[issued.token] = issued.secret
        return Actor(actor.user, issued.token, agent=kind == Token.Kind.AGENT)

    def secret(self, actor):
        """The bearer secret of the actor's token, or of a personal token made for them."""
        holder = actor.token or actor.user
        if holder not in self._secrets:
            self._secrets[holder] = self.secret(self.with_token(actor))
        return self._secrets[holder]

    @staticmethod
    def _organization(slug):
        organization = Organization.objects.create(slug=slug, name=slug.title())
        return organization, organization.workspaces.create(slug=slug, name=slug.title(), kind=Workspace.Kind.TOP)


@pytest.fixture
def cast(db, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    return Cast()


@pytest.fixture
def api(cast):
    """`api(cast.member).post(url, {...})` sends JSON with that actor's real token."""
    return lambda actor: APIClient(headers={"Authorization": f"Bearer {cast.secret(actor)}"})
