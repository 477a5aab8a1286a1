from django.urls import path

from ranking.formulas import api

rest = [path("ranking/", api.RankingView.as_view(), name="api-ranking")]
