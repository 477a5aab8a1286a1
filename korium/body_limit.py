"""Limits a request body's size and time, in front of Django, which would first read the whole body to disk."""

import asyncio
import re
from contextlib import suppress
from io import BytesIO

from asgiref.sync import sync_to_async
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.core.handlers.asgi import ASGIRequest
from django.db import OperationalError, connections
from django.template.defaultfilters import filesizeformat
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from korium.giving_way import Visit
from orgs import bearer_tokens

IMPORT_PAGE = re.compile(r"/w/[^/]+/[^/]+/import/$")
IMPORT_ROUTE = re.compile(r"/api/v1/orgs/[^/]+/workspaces/[^/]+/imports/$")
# Many clients read no reply until they have sent everything; a body up to this size is drained, so they see why.
DRAIN_BYTES = 64 * 1024**2
# A body may pause for this long. Beyond that it must also average this rate, or a trickle would never end.
STALL_SECONDS = 60
LEAST_BYTES_A_SECOND = 10_000


class PastLimit(Exception):
    pass


class Stalled(Exception):
    pass


def limit_bodies(application: ASGIApp) -> ASGIApp:
    async def limited(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await application(scope, receive, send)
        limit, refusal = await _limit_of(scope)
        declared = int(Headers(scope=scope).get("content-length", 0))
        received, more = 0, True
        clock = asyncio.get_running_loop().time
        start, upload = clock(), Visit(goes_first=False)

        async def timed() -> Message:
            nonlocal received, more
            # Once the body is complete, the application only listens for a disconnect, which may take any time.
            deadline = min(clock(), start + received / LEAST_BYTES_A_SECOND) + STALL_SECONDS if more else None
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                raise Stalled from None
            received += len(message.get("body", b""))
            if more := message.get("more_body", False):
                await upload.give_way()
            return message

        async def counted() -> Message:
            message = await timed()
            if received > limit:
                raise PastLimit
            return message

        try:
            if declared > limit:
                raise PastLimit
            await application(scope, counted, send)
        except* PastLimit:
            with suppress(Stalled):
                while more and max(declared, received) <= DRAIN_BYTES:
                    await timed()
            await _refusal(413, refusal)(scope, receive, send)
        except* Stalled:
            await _refusal(408, "The request stalled, or came too slowly. Send it again.")(scope, receive, send)
        return None

    return limited


def _refusal(status: int, reason: str) -> JSONResponse:
    detail = f"{reason} Nothing was saved.".replace(".0\N{NO-BREAK SPACE}", " ")
    return JSONResponse({"detail": detail}, status, {"Connection": "close"})


async def _limit_of(scope: Scope) -> tuple[int, str]:
    """Returns the request's limit, and what to say past it. Only people who could import get the large limit."""
    usual, upload = settings.DATA_UPLOAD_MAX_MEMORY_SIZE, settings.KORIUM_IMPORT_MAX_BYTES
    # An import's form gets the usual room beside its file.
    for_import = (upload + usual, f"An import may be at most {filesizeformat(upload)}. Split the file.")
    if scope["method"] == "POST" and IMPORT_PAGE.match(scope["path"]):
        return for_import if await _is_signed_in(scope) else (usual, "Sign in, then upload the file again.")
    if scope["method"] == "POST" and IMPORT_ROUTE.match(scope["path"]):
        may_import = await _has_personal_token(scope)
        return for_import if may_import else (usual, "An import needs a personal token that is not read-only.")
    return usual, f"A request may be at most {filesizeformat(usual)}, and a text 1 MB."


@sync_to_async(thread_sensitive=False)
def _has_personal_token(scope: Scope) -> bool:
    scheme, _, secret = Headers(scope=scope).get("authorization", "").partition(" ")
    try:
        actor = bearer_tokens.authenticate(secret.strip())
        return scheme.lower() == "bearer" and actor.is_person and not (actor.token and actor.token.read_only)
    except bearer_tokens.BadToken:
        return False
    except OperationalError:
        # Let it through, so that Django reports that the database is down.
        return bool(secret)
    finally:
        connections.close_all()


@sync_to_async(thread_sensitive=False)
def _is_signed_in(scope: Scope) -> bool:
    request = ASGIRequest(scope, BytesIO())
    request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    try:
        return get_user(request).is_authenticated
    except OperationalError:
        # Let it through, so that Django reports that the database is down.
        return bool(request.session.session_key)
    finally:
        connections.close_all()
