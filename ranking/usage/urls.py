from django.urls import path

from ranking.usage import api, views

pages = [
    path("usage/", views.usage_page, name="usage"),
    path("usage/questions/", views.save_as_question, name="save-as-question"),
]
rest = [
    path("usage/", api.UsageView.as_view(), name="api-usage"),
    path("searches/<uuid:search_id>/feedback/", api.FeedbackView.as_view(), name="api-feedback"),
]
