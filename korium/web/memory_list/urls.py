from django.urls import path

from korium.web.memory_list import views

pages = [
    path("memories/", views.last_used_view, name="browse"),
    path("memories/list/", views.list_page, name="memories"),
]
