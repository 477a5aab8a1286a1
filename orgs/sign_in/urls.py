"""Only part of allauth is mounted: its other pages would let an account change its address, or attach identities."""

from allauth.account import urls as account_urls
from allauth.socialaccount import views as social_views
from django.urls import include, path

from orgs.sign_in import views

_FROM_ALLAUTH = {
    "account_login",
    "account_logout",
    "account_inactive",
    "account_signup",
    "account_change_password",
    "account_set_password",
    "account_reset_password_done",
    "account_reset_password_from_key",
    "account_reset_password_from_key_done",
}

_accounts = [
    *(route for route in account_urls.urlpatterns if route.name in _FROM_ALLAUTH),
    path("password/reset/", views.reset_password, name="account_reset_password"),
    path("oidc/cancelled/", social_views.login_cancelled, name="socialaccount_login_cancelled"),
    path("oidc/<slug:provider_id>/login/", views.begin_single_sign_on, name="openid_connect_login"),
    path("oidc/<slug:provider_id>/login/callback/", views.finish_single_sign_on, name="openid_connect_callback"),
]
site = [path("accounts/", include(_accounts))]
