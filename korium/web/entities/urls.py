from django.urls import path

from korium.web.entities import views

pages = [
    path("entities/", views.entity_list, name="entities"),
    path("entities/<int:entity_id>/", views.entity_page, name="entity"),
    path("entities/<int:entity_id>/change/", views.change_entity, name="change-entity"),
]
