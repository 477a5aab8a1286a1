from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from orgs import bearer_tokens, rate_limits
from orgs.access import Actor
from orgs.models import User


class BearerAuthentication(BaseAuthentication):
    """Sets `request.auth` to the token's Actor. REST takes no cookies, so it needs no CSRF token."""

    def authenticate(self, request: Request) -> tuple[User | None, Actor]:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            raise bearer_tokens.BadToken("Send a token in the header Authorization: Bearer TOKEN.")
        route = (request.parser_context or {}).get("kwargs", {})
        self.address = bearer_tokens.Address(route.get("org", ""), route.get("workspace", ""))
        actor = self.actor_of(secret.strip())
        assert actor.token
        rate_limits.spend(actor.token)
        return actor.user, actor

    def actor_of(self, secret: str) -> Actor:
        return bearer_tokens.authenticate(secret, self.address)
