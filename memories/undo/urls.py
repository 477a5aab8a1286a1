from django.urls import path

from memories.undo import api, views

pages = [
    path("audit/", views.audit, name="audit"),
    path("audit/undo/", views.undo_work, name="undo"),
]
rest = [
    path("audit/", api.AuditView.as_view(), name="api-audit"),
    path("audit/undo/", api.UndoView.as_view(), name="api-undo"),
]
