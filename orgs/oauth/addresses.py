"""The addresses that name this server to an OAuth client."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest

LOOPBACK_HOSTS = {"localhost", "127.0.0.1", "::1"}
MCP_PATH = "/mcp"
RESOURCE_METADATA_PATH = "/.well-known/oauth-protected-resource"


def issuer(request: HttpRequest) -> str:
    """Returns the public URL or, if that is on loopback, the address that the client used.

    A client refuses metadata that names another address than it was given, and people type both localhost and
    127.0.0.1.
    """
    if urlsplit(settings.KORIUM_PUBLIC_URL).hostname in LOOPBACK_HOSTS:
        return f"{request.scheme}://{request.get_host()}"
    return settings.KORIUM_PUBLIC_URL


def resource(request: HttpRequest) -> str:
    return issuer(request) + MCP_PATH


def challenge(request: HttpRequest) -> str:
    """Returns the WWW-Authenticate value that tells a client where to start signing in."""
    return f'Bearer resource_metadata="{issuer(request)}{RESOURCE_METADATA_PATH}{MCP_PATH}"'
