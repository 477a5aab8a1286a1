from django.urls import path

from orgs.oauth import api, views

site = [
    path(".well-known/oauth-protected-resource/mcp", api.resource_metadata),
    # Clients that do not read the 401's header look here.
    path(".well-known/oauth-protected-resource", api.resource_metadata),
    path(".well-known/oauth-authorization-server", api.server_metadata),
    path("oauth/authorize/", views.consent_page, name="oauth-authorize"),
    path("oauth/register/", api.register, name="oauth-register"),
    path("oauth/token/", api.TokenView.as_view(), name="oauth-token"),
    path("oauth/revoke/", api.RevocationView.as_view(), name="oauth-revoke"),
]
