from django.urls import path

from memories.llm import api, views

pages = [path("settings/language-model/test/", views.check, name="test-language-model")]
rest = [path("language-model/", api.LanguageModelView.as_view(), name="api-language-model")]
