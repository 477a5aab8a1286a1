from django.urls import path

from korium.web.search import views

pages = [path("search/", views.search_page, name="search"), path("search/answer/", views.answer_page, name="answer")]
