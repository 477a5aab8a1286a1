from django.urls import path

from ranking.upkeep import views

pages = [
    path("upkeep/", views.upkeep_page, name="upkeep"),
    path("upkeep/<int:run_id>/", views.upkeep_page, name="upkeep-report"),
    path("upkeep/archiving/", views.archiving_preview, name="archiving-preview"),
    path("upkeep/archiving/switch/", views.switch_archiving, name="switch-archiving"),
]
