"""The web process: Django, with the MCP server beside it."""

import os
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, cast

import django
from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIHandler, ASGIRequest
from django.http import FileResponse, HttpRequest
from django.http.response import HttpResponseBase
from django.urls import get_resolver
from starlette.concurrency import iterate_in_threadpool
from starlette.routing import Route, Router
from starlette.types import ASGIApp

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "korium.settings")
django.setup(set_prefix=False)

from korium.body_limit import limit_bodies  # noqa: E402
from korium.mcp import mcp_endpoint, mcp_running  # noqa: E402
from korium.pool_shares import organization_in, share_of  # noqa: E402
from memories.index.embedding import embedder  # noqa: E402
from memories.index.reranker import reranker  # noqa: E402
from ranking.fade.broadcast import start_listening  # noqa: E402

_UNTIL_REPLIED = "korium.until_replied"


class OneThreadHandler(ASGIHandler):
    """Every view is synchronous. Django's own handler would change threads twice for each middleware."""

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def handle(self, scope: Any, receive: Any, send: Any) -> None:
        # Released only now, since a streamed export holds its connection until the last chunk is sent.
        async with AsyncExitStack() as until_replied:
            scope = {**scope, _UNTIL_REPLIED: until_replied}
            await super().handle(scope, receive, send)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        assert isinstance(request, ASGIRequest)
        # The body has been read by now, so a slow upload holds no share.
        await request.scope[_UNTIL_REPLIED].enter_async_context(share_of(organization_in(request.path)))
        response = await sync_to_async(self.get_response)(request)
        if isinstance(response, FileResponse) and isinstance(chunks := response.streaming_content, Iterator):
            # Django would read a synchronous stream whole.
            response.streaming_content = iterate_in_threadpool(chunks)
        return response


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    # Before the port opens, so that no request waits for the model or for imports.
    embedder()
    reranker()
    start_listening()
    get_resolver().url_patterns  # noqa: B018
    async with mcp_running():
        yield


pages_and_rest = cast(ASGIApp, OneThreadHandler())
mcp_routes = [Route("/mcp", mcp_endpoint)]
application = limit_bodies(Router(mcp_routes, redirect_slashes=False, default=pages_and_rest, lifespan=lifespan))
