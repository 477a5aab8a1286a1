"""The endpoints that an OAuth client calls: discovery, registration, tokens and revocation."""

from typing import get_args

from allauth.core import ratelimit
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET, require_POST
from oauth2_provider import views as toolkit
from oauth2_provider.settings import oauth2_settings

from orgs.errors import Invalid, TooLarge
from orgs.http.parsers import StrictJsonParser
from orgs.inputs import parse
from orgs.oauth.addresses import issuer, resource
from orgs.oauth.clients import GRANT_TYPES, register_client
from orgs.oauth.schemas import AuthMethod, ClientMetadata


@require_GET
def resource_metadata(request: HttpRequest) -> JsonResponse:
    """RFC 9728."""
    return JsonResponse(
        {
            "resource": resource(request),
            "resource_name": "Korium",
            "authorization_servers": [issuer(request)],
            "scopes_supported": list(oauth2_settings.SCOPES),
            "bearer_methods_supported": ["header"],
        }
    )


@require_GET
def server_metadata(request: HttpRequest) -> JsonResponse:
    """RFC 8414. The toolkit's document would take its addresses from the Host header, which a proxy may change."""
    origin = issuer(request)
    return JsonResponse(
        {
            "issuer": origin,
            "authorization_endpoint": origin + reverse("oauth-authorize"),
            "token_endpoint": origin + reverse("oauth-token"),
            "registration_endpoint": origin + reverse("oauth-register"),
            "revocation_endpoint": origin + reverse("oauth-revoke"),
            "scopes_supported": list(oauth2_settings.SCOPES),
            "response_types_supported": ["code"],
            "grant_types_supported": GRANT_TYPES,
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": get_args(AuthMethod),
            "revocation_endpoint_auth_methods_supported": get_args(AuthMethod),
            "authorization_response_iss_parameter_supported": True,
            "client_id_metadata_document_supported": oauth2_settings.CIMD_ENABLED,
        }
    )


@csrf_exempt
@never_cache
@require_POST
def register(request: HttpRequest) -> JsonResponse:
    try:
        metadata = parse(ClientMetadata, StrictJsonParser().parse(request))  # type: ignore[arg-type]
    except (Invalid, TooLarge) as error:
        about_redirect = isinstance(error, Invalid) and "redirect_uris" in error.fields
        return _error("invalid_redirect_uri" if about_redirect else "invalid_client_metadata", error.message, 400)
    if not ratelimit.consume(request, action="oauth_register"):
        return _error("too_many_requests", "Too many clients have registered from here. Try again in an hour.", 429)
    return JsonResponse(register_client(metadata), status=201)


class TokenView(toolkit.TokenView):
    @transaction.atomic
    def post(self, request: HttpRequest) -> HttpResponse:
        if request.POST.get("grant_type") not in GRANT_TYPES:
            return _error("unsupported_grant_type", f"Send a form whose grant_type is {' or '.join(GRANT_TYPES)}.", 400)
        reply = super().post(request)
        reply["Content-Type"] = "application/json"  # The toolkit leaves it off some errors.
        return reply


class RevocationView(toolkit.RevokeTokenView):
    @transaction.atomic
    def post(self, request: HttpRequest) -> HttpResponse:
        return super().post(request)


def _error(code: str, description: str, status: int) -> JsonResponse:
    return JsonResponse({"error": code, "error_description": description}, status=status)
