"""Takes a REST request straight to its view. The middleware below this one serves browsers: sessions, CSRF, files."""

from collections.abc import Callable
from functools import lru_cache

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.template.response import SimpleTemplateResponse
from django.urls import Resolver404, resolve

from korium.outages import is_outage, outage_reply

TOKEN_ROUTES = "/api/v1/orgs/"
# What the skipped middleware would add.
HEADERS = {
    "Cache-Control": "no-store, private",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "X-Frame-Options": "DENY",
}

View = Callable[[HttpRequest], HttpResponseBase]

_resolve = lru_cache(maxsize=256)(resolve)


def answer_rest(get_response: View) -> View:
    def answer(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith(TOKEN_ROUTES):
            return get_response(request)
        try:
            request.resolver_match = match = _resolve(request.path_info)
        except Resolver404:
            return get_response(request)
        try:
            response: HttpResponseBase = match.func(request, **match.kwargs)
        except Exception as error:
            if not is_outage(error):
                raise
            response = outage_reply(request, error)
        if isinstance(response, SimpleTemplateResponse):
            response["Content-Length"] = len(response.render().content)
        for name, value in HEADERS.items():
            response.setdefault(name, value)
        return response

    return answer
