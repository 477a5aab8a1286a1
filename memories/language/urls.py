from django.urls import path

from memories.language import api

rest = [path("language/", api.LanguageView.as_view(), name="api-language")]
