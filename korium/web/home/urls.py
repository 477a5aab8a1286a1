from django.urls import path

from korium.web.home import views

pages = [path("", views.home_page, name="home")]
site = [path("", views.start, name="start")]
