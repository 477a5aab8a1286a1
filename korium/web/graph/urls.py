from django.urls import path

from korium.web.graph import views

pages = [path("memories/graph/", views.graph_page, name="graph")]
