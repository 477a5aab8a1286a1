from django.urls import path

from ranking.answers import api

rest = [path("answer/", api.AnswerView.as_view(), name="api-answer")]
