"""What an OAuth client sends. As the RFCs ask, unknown fields are ignored."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from oauthlib.uri_validate import is_absolute_uri
from pydantic import AfterValidator, BaseModel, Field

from orgs.inputs import FILLED, STORABLE, Input
from orgs.oauth.addresses import LOOPBACK_HOSTS

# Any other scheme is taken for a desktop client's own, such as cursor:// or vscode://.
_UNSAFE_SCHEMES = {"about", "blob", "data", "file", "filesystem", "ftp", "javascript", "vbscript", "ws", "wss"}


def _safe_redirect(address: str) -> str:
    parts = urlsplit(address)
    well_formed = is_absolute_uri(address) and address.isprintable() and parts.port != 0
    if not well_formed or "@" in parts.netloc or parts.scheme in _UNSAFE_SCHEMES:
        raise ValueError("Use an https, loopback or app address, with no fragment or user name.")
    if parts.scheme == "http" and parts.hostname not in LOOPBACK_HOSTS:
        raise ValueError("An http address must be on localhost. Use https.")
    if parts.scheme == "https" and not parts.hostname:
        raise ValueError("The address has no host.")
    return address


Text = Annotated[str, Field(max_length=2000), STORABLE]
RedirectAddress = Annotated[Text, AfterValidator(_safe_redirect)]
AuthMethod = Literal["none", "client_secret_post", "client_secret_basic"]


class ClientMetadata(BaseModel):
    redirect_uris: list[RedirectAddress] = Field(min_length=1, max_length=10)
    client_name: Text | None = None
    token_endpoint_auth_method: AuthMethod | None = None


class AuthorizationRequest(BaseModel):
    client_id: Text
    redirect_uri: RedirectAddress | None = None
    response_type: Text | None = None
    state: Text | None = None
    code_challenge: Annotated[str, Field(pattern=r"^[A-Za-z0-9._~-]{43,128}$")] | None = None
    code_challenge_method: Text | None = None
    resource: Text | None = None


class Consent(Input):
    workspace: Annotated[str, Field(max_length=200), FILLED]
    read_only: bool = False
    review_first: bool = False
