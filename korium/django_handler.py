"""Serves Django's synchronous views under ASGI, with one change of thread for each request."""

import asyncio
from collections.abc import Coroutine, Iterator
from contextlib import suppress
from os import SEEK_END
from typing import IO, Any, TypeVar

from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.db import close_old_connections
from django.http import FileResponse
from django.http.response import HttpResponseBase
from starlette.concurrency import iterate_in_threadpool

from korium.giving_way import Visit
from korium.pool_shares import organization_in, share_of
from korium.request_threads import in_request_thread

ResultT = TypeVar("ResultT")

LARGE_REPLY_BYTES = 1_000_000


class OneThreadHandler(ASGIHandler):
    """Django's own handler starts a thread for each request, and changes threads twice for each middleware."""

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        # The body is read first, so a slow upload holds no share.
        with suppress(RequestAborted), await self.read_body(receive) as body:
            share = share_of(organization_in(scope["path"]))
            size = body.seek(0, SEEK_END)
            body.seek(0)
            place = share.try_to_enter(size) or await self._unless_hung_up(share.enter(size), receive)
            try:
                response = await in_request_thread(place.visit.run, self._respond, scope, body)
                if response.streaming or response.tell() >= LARGE_REPLY_BYTES:
                    # Within the share: until the last chunk is sent, an export holds a connection and a reply memory.
                    return await self._stream(response, place.visit, receive, send)
            finally:
                share.leave(place)
            await self.send_response(response, send)
        return None

    def _respond(self, scope: Any, body: IO[bytes]) -> HttpResponseBase:
        signals.request_started.send(sender=type(self), scope=scope)
        request, refusal = self.create_request(scope, body)
        response = self.get_response(request) if request else refusal
        assert response is not None
        # Either gives this thread's database connection back.
        if response.streaming:
            close_old_connections()
        else:
            response.close()
        return response

    async def _stream(self, response: HttpResponseBase, visit: Visit, receive: Any, send: Any) -> None:
        async def send_and_give_way(message: Any) -> None:
            await send(message)
            await visit.give_way()

        if isinstance(response, FileResponse):
            response.block_size = self.chunk_size
            if isinstance(chunks := response.streaming_content, Iterator):
                # Django would read a synchronous stream whole.
                response.streaming_content = iterate_in_threadpool(chunks)
        try:
            await self._unless_hung_up(self.send_response(response, send_and_give_way), receive)
        finally:
            await in_request_thread(response.close)

    async def _unless_hung_up(self, work: Coroutine[Any, Any, ResultT], receive: Any) -> ResultT:
        """Awaits the work. If the client leaves first, cancels it and raises RequestAborted."""
        working, hanging_up = asyncio.create_task(work), asyncio.ensure_future(receive())
        try:
            await asyncio.wait([working, hanging_up], return_when=asyncio.FIRST_COMPLETED)
        finally:
            hanging_up.cancel()
            abandoned = working.cancel()
        if abandoned:
            await asyncio.wait([working])
            raise RequestAborted
        return working.result()
