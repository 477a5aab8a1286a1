from django.urls import path

from korium.web.setup import views

site = [path("setup/<str:key>/", views.first_admin_page, name="first-admin")]
