from django.urls import path

from memories.extraction import views
from memories.extraction.api import EntitiesView, EntityView, ExtractionView, ExtractView, MentionsView, MergeView

pages = [
    path("extract/", views.extract, name="extract"),
    path("extract/<uuid:extraction_id>/", views.extraction, name="extraction"),
]
rest = [
    path("extract/", ExtractView.as_view(), name="api-extract"),
    path("extractions/<uuid:extraction_id>/", ExtractionView.as_view(), name="api-extraction"),
    path("entities/", EntitiesView.as_view(), name="api-entities"),
    path("entities/<int:entity_id>/", EntityView.as_view(), name="api-entity"),
    path("entities/<int:entity_id>/merge/", MergeView.as_view(), name="api-merge-entity"),
    path("entities/<int:entity_id>/memories/", MentionsView.as_view(), name="api-entity-memories"),
]
