from django.urls import path

from memories.forget import api

rest = [path("memories/<uuid:memory_id>/copies/", api.CopiesView.as_view(), name="api-copies")]
