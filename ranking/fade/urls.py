from django.urls import path

from ranking.fade import api

rest = [path("fade/", api.FadeView.as_view(), name="api-fade")]
