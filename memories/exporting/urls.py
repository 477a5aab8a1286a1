from django.urls import path

from memories.exporting import views

pages = [
    path("export/", views.export_page, name="export"),
    path("export/<slug:format_name>/", views.download, name="export-download"),
]
