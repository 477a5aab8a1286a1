from django.urls import path

from memories import api

rest = [
    path("memories/", api.MemoriesView.as_view(), name="api-memories"),
    path("memories/batch/", api.BatchView.as_view(), name="api-batch"),
    path("memories/<uuid:memory_id>/", api.MemoryView.as_view(), name="api-memory"),
    path("memories/<uuid:memory_id>/history/", api.HistoryView.as_view(), name="api-history"),
    path("memories/<uuid:memory_id>/copy/", api.CopyView.as_view(), name="api-copy"),
    path("scopes/", api.ScopesView.as_view(), name="api-scopes"),
]
