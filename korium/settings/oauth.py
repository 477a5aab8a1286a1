"""Settings for the OAuth server through which MCP clients sign in. docs/mcp.md explains the variable."""

from korium.settings.base import INSTALLED_APPS, env

INSTALLED_APPS.append("oauth2_provider")

_client_hosts = env.get("KORIUM_OAUTH_CLIENT_HOSTS", "").replace(",", " ").split()

OAUTH2_PROVIDER = {
    # Only the authorization code and refresh token grants.
    "OAUTH2_SERVER_CLASS": "oauthlib.oauth2.WebApplicationServer",
    "OAUTH2_VALIDATOR_CLASS": "orgs.oauth.validator.GrantValidator",
    "ACCESS_TOKEN_GENERATOR": "orgs.oauth.grants.new_oauth_secret",
    # The rights are on the grant's orgs.Token row, so one scope is enough.
    "SCOPES": {"memory": "Use a workspace's memory"},
    "AUTHORIZATION_CODE_EXPIRE_SECONDS": 300,
    "ACCESS_TOKEN_EXPIRE_SECONDS": 3600,
    "REFRESH_TOKEN_EXPIRE_SECONDS": 90 * 24 * 3600,
    "REFRESH_TOKEN_REUSE_PROTECTION": True,
    "ALLOW_LOCALHOST_LOOPBACK": True,
    # A client whose id is a URL is fetched from there, so only from hosts that the operator lists.
    "CIMD_ENABLED": bool(_client_hosts),
    "CIMD_ALLOWED_HOSTS": _client_hosts,
    "CIMD_REGISTRATION_PERMISSION_CLASSES": ["oauth2_provider.cimd.HostAllowlistCIMDPermission"],
    "COMPLIANT_BCP_RFC9700_ACCESS_TOKEN_TRANSPORT": True,
    "COMPLIANT_BCP_RFC9700_AUTHZ_RESPONSE_ISS": True,
    "COMPLIANT_BCP_RFC9700_IMPLICIT_GRANT": True,
    "COMPLIANT_BCP_RFC9700_PASSWORD_GRANT": True,
    "COMPLIANT_BCP_RFC9700_PKCE_METHOD": True,
    "COMPLIANT_BCP_RFC9700_TOKEN_STORAGE": True,
}

# It warns of http redirect addresses. Desktop clients need them, and registration allows them only on loopback.
SILENCED_SYSTEM_CHECKS = ["oauth2_provider.W008"]

ACCOUNT_RATE_LIMITS = {"oauth_register": "60/h/ip"}
