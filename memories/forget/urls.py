from django.urls import URLPattern, path

from memories.forget import api

pages: list[URLPattern] = []
rest = [path("memories/<uuid:memory_id>/copies/", api.CopiesView.as_view(), name="api-copies")]
