from django.urls import path

from korium.web.connect import views

_TOKEN = "connect/tokens/<int:token_id>"

pages = [
    path("connect/", views.connect_page, name="connect"),
    path(f"{_TOKEN}/memory/", views.switch_token, {"switch": "memory_enabled"}, name="connect-switch"),
    path(f"{_TOKEN}/review-first/", views.switch_token, {"switch": "review_first"}, name="connect-switch"),
    path(f"{_TOKEN}/limits/", views.limit_token, name="connect-limits"),
    path(f"{_TOKEN}/revoke/", views.revoke_token, name="connect-revoke"),
]
