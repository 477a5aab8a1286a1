import asyncio
from collections.abc import AsyncIterator, Generator
from concurrent.futures import ThreadPoolExecutor

from django.core.handlers.asgi import ASGIRequest
from django.db import connections
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from memories.exporting.exports import export_workspace
from memories.models.memory import Memory
from orgs.access import Actor, Right
from orgs.http.page_views import workspace_page
from orgs.models import Workspace


@require_safe
@workspace_page(Right.READ)
def export_page(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    is_empty = not Memory.objects.filter(workspace=workspace).exists()
    return render(request, "memories/exporting/export.html", {"workspace": workspace, "is_empty": is_empty})


@require_safe
@workspace_page(Right.READ)
def download(request: HttpRequest, actor: Actor, workspace: Workspace, format_name: str) -> StreamingHttpResponse:
    export = export_workspace(actor, workspace, format_name)
    return StreamingHttpResponse(
        # Under ASGI, Django would read a synchronous stream to its end before sending any of it.
        _from_own_thread(export.chunks) if isinstance(request, ASGIRequest) else export.chunks,
        content_type=export.content_type,
        headers={
            "Content-Disposition": content_disposition_header(True, export.file_name),
            "Cache-Control": "no-store",
        },
    )


async def _from_own_thread(chunks: Generator[bytes]) -> AsyncIterator[bytes]:
    """Yields the chunks from a thread with its own database connection, which is closed when the reader leaves."""
    thread = ThreadPoolExecutor(1)
    try:
        while (chunk := await asyncio.wrap_future(thread.submit(next, chunks, None))) is not None:
            yield chunk
    finally:
        thread.submit(chunks.close)
        thread.submit(connections.close_all)
        thread.shutdown(wait=False)
