from django.urls import path

from ranking.brief import api

rest = [
    path("brief/", api.BriefView.as_view(), name="api-brief"),
    path("recall/", api.RecallView.as_view(), name="api-recall"),
]
