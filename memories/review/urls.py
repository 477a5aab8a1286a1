from django.urls import path

from memories.review import api, views
from memories.review.verdicts import Verdict

pages = [
    path("review/", views.review, name="review"),
    path("review/bulk/", views.settle_in_bulk, name="review-bulk"),
    path("review/scan/", views.scan, name="scan"),
    path("review/scan/progress/", views.scan_progress, name="scan-progress"),
    *(
        path(f"review/<uuid:item_id>/{verdict}/", views.settle, {"verdict": verdict}, name=f"review-{verdict}")
        for verdict in Verdict
    ),
]
rest = [
    path("review/", api.ReviewView.as_view(), name="api-review"),
    path("review/scan/", api.ScanView.as_view(), name="api-scan"),
    path("review/settings/", api.ReconcilingView.as_view(), name="api-reconcile"),
    *(
        path(f"review/<uuid:item_id>/{verdict}/", api.verdict_view(verdict).as_view(), name=f"api-review-{verdict}")
        for verdict in Verdict
    ),
    path("changed-files/", api.ChangedFilesView.as_view(), name="api-changed-files"),
]
