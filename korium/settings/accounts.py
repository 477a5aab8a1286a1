"""Settings for signing in and for permissions. docs/people.md explains the variables."""

from typing import Any, cast

from django.core.exceptions import ImproperlyConfigured

from korium.settings.base import KORIUM_PUBLIC_URL, TEMPLATES, env

cast(Any, TEMPLATES)[0]["OPTIONS"]["context_processors"].append("orgs.http.navigation.navigation")

AUTH_USER_MODEL = "orgs.User"
# The toolkit's default. Migrations need it spelled out, because OAuthGrant points at this swappable model.
OAUTH2_PROVIDER_APPLICATION_MODEL = "oauth2_provider.Application"
AUTHENTICATION_BACKENDS = [
    "allauth.account.auth_backends.AuthenticationBackend",
    "guardian.backends.ObjectPermissionBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
ANONYMOUS_USER_NAME = None
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "start"
CSRF_FAILURE_VIEW = "orgs.http.error_pages.csrf_failure"

# allauth counts sign-in attempts here. In PostgreSQL the count holds across processes, and while Redis is down.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "orgs_cacheentry",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    }
}

ACCOUNT_ADAPTER = "orgs.sign_in.adapters.AccountAdapter"
ACCOUNT_FORMS = {
    "login": "orgs.sign_in.forms.LoginForm",
    "change_password": "orgs.sign_in.forms.ChangePasswordForm",
    "set_password": "orgs.sign_in.forms.SetPasswordForm",
    "reset_password": "orgs.sign_in.forms.ResetPasswordForm",
    "reset_password_from_key": "orgs.sign_in.forms.ResetPasswordKeyForm",
    "user_token": "orgs.sign_in.forms.PasswordLinkForm",
}
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
# orgs.accounts keeps track of which addresses are proved.
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = ""
ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_DEFAULT_HTTP_PROTOCOL = KORIUM_PUBLIC_URL.partition(":")[0]

SOCIALACCOUNT_ADAPTER = "orgs.sign_in.adapters.SingleSignOnAdapter"
SOCIALACCOUNT_PROVIDERS = {}
KORIUM_OIDC_TRUST_EMAIL = env.get("KORIUM_OIDC_TRUST_EMAIL") == "1"
if _issuer := env.get("KORIUM_OIDC_ISSUER"):
    if not (env.get("KORIUM_OIDC_CLIENT_ID") and env.get("KORIUM_OIDC_CLIENT_SECRET")):
        raise ImproperlyConfigured("KORIUM_OIDC_ISSUER needs KORIUM_OIDC_CLIENT_ID and KORIUM_OIDC_CLIENT_SECRET too.")
    SOCIALACCOUNT_PROVIDERS["openid_connect"] = {
        "APPS": [
            {
                "provider_id": "sso",
                "name": env.get("KORIUM_OIDC_NAME", "single sign-on"),
                "client_id": env["KORIUM_OIDC_CLIENT_ID"],
                "secret": env["KORIUM_OIDC_CLIENT_SECRET"],
                "settings": {"server_url": _issuer.rstrip("/"), "oauth_pkce_enabled": True},
            }
        ]
    }
