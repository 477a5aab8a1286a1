"""Keeps Back, Forward and reload from showing an outdated page, a bare fragment or an error."""

from collections.abc import Callable
from pathlib import PurePosixPath

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import is_valid_path
from django.utils.cache import add_never_cache_headers, patch_vary_headers

Handler = Callable[[HttpRequest], HttpResponseBase]


def browser_history_middleware(get_response: Handler) -> Handler:
    """Goes after WhiteNoise, so that static files stay cacheable."""

    def respond(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if response.status_code == 405 and _is_page_load(request):
            # The address takes only POST. A refused form leaves such an address in the history.
            response = redirect(_nearest_page_above(request.path))
        if "Cache-Control" not in response:
            add_never_cache_headers(response)
        patch_vary_headers(response, ["HX-Request"])
        return response

    return respond


def _is_page_load(request: HttpRequest) -> bool:
    wants_html = "text/html" in request.headers.get("Accept", "")
    return request.method == "GET" and wants_html and not request.path.startswith("/api/")


def _nearest_page_above(path: str) -> str:
    return next((f"{parent}/" for parent in PurePosixPath(path).parents if is_valid_path(f"{parent}/")), "/")
