from django.urls import path

from memories.llm import api

rest = [path("language-model/", api.LanguageModelView.as_view(), name="api-language-model")]
