from django.urls import path

from memories.forget import api, views

pages = [path("memories/<uuid:memory_id>/forget/", views.forget, name="forget")]
rest = [path("memories/<uuid:memory_id>/copies/", api.CopiesView.as_view(), name="api-copies")]
