"""A client's request for access: checking it, and answering with a person's decision."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.db import transaction
from oauth2_provider.models import Application
from oauth2_provider.oauth2_backends import get_oauthlib_core
from oauthlib.common import add_params_to_uri
from oauthlib.oauth2.rfc6749 import errors

from orgs.access import Actor, Right, access_path
from orgs.errors import KoriumError
from orgs.oauth.addresses import MCP_PATH
from orgs.oauth.clients import name_of
from orgs.oauth.schemas import AuthorizationRequest, Consent
from orgs.tokens.tokens import NewAgentToken, create_agent_token

UNKNOWN_CLIENT = (
    "Korium does not know this client; its registration may have expired. "
    "Remove Korium from the client, add it again, and sign in."
)
WRONG_REDIRECT = "The client asked to be sent to an address that it did not register. Nothing was allowed."


class BadRequest(Exception):
    """A faulty request from a known client, which is told of it at `address`."""

    def __init__(self, address: str) -> None:
        self.address = address


@dataclass(frozen=True)
class Authorization:
    """A valid request that waits for the person's answer."""

    asked: AuthorizationRequest
    issuer: str
    client: Application
    redirect_uri: str

    @transaction.atomic
    def allow(self, actor: Actor, consent: Consent) -> str:
        """Creates the grant's token, and returns the address that takes the code to the client."""
        workspace = access_path(actor, consent.workspace, Right.READ)
        new = NewAgentToken(name=name_of(self.client), read_only=consent.read_only, review_first=consent.review_first)
        credentials: dict[str, Any] = {
            "user": actor.user,
            "resource": [self.asked.resource or self.issuer + MCP_PATH],
            "korium_token": create_agent_token(actor, workspace, new).token,
        }
        server = get_oauthlib_core().server
        headers, _, _ = server.create_authorization_response(_as_uri(self.asked), credentials=credentials)
        return _with_issuer(headers["Location"], self.issuer)

    def refuse(self) -> str:
        """Returns the address that tells the client no."""
        return _with_issuer(errors.AccessDeniedError(state=self.asked.state).in_uri(self.redirect_uri), self.issuer)


def check_request(asked: AuthorizationRequest, issuer: str) -> Authorization:
    """Raises KoriumError if the client or its redirect address cannot be trusted, and BadRequest for other faults."""
    try:
        _, checked = get_oauthlib_core().server.validate_authorization_request(_as_uri(asked))
        request = checked["request"]
        if asked.code_challenge_method != "S256":
            raise errors.InvalidRequestError("Use the code_challenge_method S256.", request=request)
        if asked.resource and asked.resource.rstrip("/").lower() not in (issuer.lower(), issuer.lower() + MCP_PATH):
            raise errors.CustomOAuth2Error("invalid_target", f"The resource is {issuer}{MCP_PATH}.", request=request)
    except (errors.InvalidClientIdError, errors.MissingClientIdError):
        raise KoriumError(UNKNOWN_CLIENT) from None
    except errors.FatalClientError:
        raise KoriumError(WRONG_REDIRECT) from None
    except errors.OAuth2Error as error:
        raise BadRequest(_with_issuer(error.in_uri(error.redirect_uri), issuer)) from None
    return Authorization(asked, issuer, request.client, request.redirect_uri)


def _as_uri(asked: AuthorizationRequest) -> str:
    return "?" + urlencode(asked.model_dump(exclude_none=True))


def _with_issuer(address: str, issuer: str) -> str:
    """Adds `iss` (RFC 9207). The toolkit's view leaves it out of errors, and takes it from the Host header."""
    return add_params_to_uri(address, [("iss", issuer)])
