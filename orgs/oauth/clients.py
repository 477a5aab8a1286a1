"""Registering OAuth clients (RFC 7591).

The toolkit's own registration view refuses clients that list a second grant type or use their own URL scheme.
"""

from typing import Any

from oauth2_provider.models import Application

from orgs.oauth.schemas import ClientMetadata
from orgs.secrets import hash_of, new_secret

GRANT_TYPES = ["authorization_code", "refresh_token"]
MAX_NAME_LENGTH = 100


def register_client(metadata: ClientMetadata) -> dict[str, Any]:
    """Stores a client and returns its registration. It has no access until a person approves it."""
    method = metadata.token_endpoint_auth_method or "client_secret_basic"
    secret = new_secret()
    client = Application.objects.create(
        name=metadata.client_name[:MAX_NAME_LENGTH] if metadata.client_name else "",
        redirect_uris=" ".join(metadata.redirect_uris),
        client_type=Application.CLIENT_PUBLIC if method == "none" else Application.CLIENT_CONFIDENTIAL,
        authorization_grant_type=Application.GRANT_AUTHORIZATION_CODE,
        registration_source=Application.RegistrationSource.DCR,
        # The toolkit would use the password hasher, whose cost anyone could then run up without signing in.
        client_secret=hash_of(secret),
        hash_client_secret=False,
    )
    registration = {
        "client_id": client.client_id,
        "client_id_issued_at": int(client.created.timestamp()),
        "client_name": name_of(client),
        "redirect_uris": metadata.redirect_uris,
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
        "token_endpoint_auth_method": method,
    }
    return registration if method == "none" else registration | {"client_secret": secret, "client_secret_expires_at": 0}


def name_of(client: Application) -> str:
    """Returns the client's name on one line, without invisible characters that could disguise it."""
    visible = "".join(character for character in " ".join(client.name.split()) if character.isprintable())
    return visible[:MAX_NAME_LENGTH].strip() or "Unnamed client"
