"""The web process: Django, with the MCP server beside it."""

import gc
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import cast

import django
from django.urls import get_resolver
from starlette.routing import Route, Router
from starlette.types import ASGIApp

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "korium.settings")
django.setup(set_prefix=False)

from korium.body_limit import limit_bodies  # noqa: E402
from korium.django_handler import OneThreadHandler  # noqa: E402
from korium.mcp import mcp_endpoint, mcp_running  # noqa: E402
from memories.index.embedding import embedder, preload_serving  # noqa: E402
from memories.index.reranker import reranker  # noqa: E402
from ranking.fade.broadcast import start_listening  # noqa: E402
from ranking.search.record_queue import storing_in_batches  # noqa: E402

# A search takes the interpreter's lock back about a hundred times, and each time may wait this long for a busy thread.
SWITCH_SECONDS = 0.0002


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    # Before the port opens, so that no request waits for the model or for imports.
    embedder()
    preload_serving()
    reranker()
    start_listening()
    get_resolver().url_patterns  # noqa: B018
    # Or each full collection would stop all requests while it walks every imported module.
    gc.freeze()
    sys.setswitchinterval(SWITCH_SECONDS)
    with storing_in_batches():
        async with mcp_running():
            yield


pages_and_rest = cast(ASGIApp, OneThreadHandler())
mcp_routes = [Route("/mcp", mcp_endpoint)]
application = limit_bodies(Router(mcp_routes, redirect_slashes=False, default=pages_and_rest, lifespan=lifespan))
