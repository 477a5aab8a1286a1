from django.urls import path

from orgs.tokens import views

site = [
    path("account/", views.account_page, name="account"),
    path("account/tokens/<int:token_id>/revoke/", views.revoke_token, name="account-token-revoke"),
]
