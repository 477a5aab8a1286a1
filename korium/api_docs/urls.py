"""Both routes are public: they describe the software, and hold nothing of any organization's."""

from functools import cache
from typing import Any

from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.views.decorators.http import require_safe
from django.views.generic import TemplateView
from drf_spectacular.generators import SchemaGenerator

from korium.api_docs.schema import TAGS


@cache
def openapi_document() -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True) | {"tags": [{"name": name} for name in TAGS]}


@require_safe
def schema(request: HttpRequest) -> JsonResponse:
    return JsonResponse(openapi_document())


urlpatterns = [
    path("schema/", schema, name="api-schema"),
    path("docs/", TemplateView.as_view(template_name="korium/api_docs/browse.html"), name="api-docs"),
]
