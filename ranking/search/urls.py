from django.urls import path

from ranking.search import api

rest = [path("search/", api.SearchView.as_view(), name="api-search")]
