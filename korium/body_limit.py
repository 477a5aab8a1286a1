"""Django reads a request's whole body to disk before it checks the size, so the limit is held here, in front of it."""

import re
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

IMPORT_PATH = re.compile(r"/w/[^/]+/[^/]+/import/$")
# Many clients read no reply until they have sent everything; a body up to this size is drained, so they see why.
DRAIN_BYTES = 64 * 1024**2


class PastLimit(Exception):
    pass


def limit_bodies(application: ASGIApp) -> ASGIApp:
    async def limited(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await application(scope, receive, send)
        # An import's form gets a request's usual room beside its file.
        is_upload = scope["method"] == "POST" and IMPORT_PATH.match(scope["path"]) is not None
        upload = settings.KORIUM_IMPORT_MAX_BYTES if is_upload and await _is_signed_in(scope) else 0
        limit = upload + settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        declared = int(Headers(scope=scope).get("content-length", 0))
        received, more = 0, True

        async def counted() -> Message:
            nonlocal received, more
            message = await receive()
            received += len(message.get("body", b""))
            more = message.get("more_body", False)
            if received > limit:
                raise PastLimit
            return message

        try:
            if declared > limit:
                raise PastLimit
            await application(scope, counted, send)
        except* PastLimit:
            while more and max(declared, received) <= DRAIN_BYTES:
                message = await receive()
                received, more = received + len(message.get("body", b"")), message.get("more_body", False)
            await _refusal(is_upload, upload)(scope, receive, send)
        return None

    return limited


@sync_to_async(thread_sensitive=False)
def _is_signed_in(scope: Scope) -> bool:
    """Only signed-in users get the large upload limit. If the database is down, Django reports that."""
    request = ASGIRequest(scope, BytesIO())
    request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    try:
        return get_user(request).is_authenticated
    except OperationalError:
        return bool(request.session.session_key)
    finally:
        connections.close_all()


def _refusal(is_upload: bool, upload_limit: int) -> JSONResponse:
    if upload_limit:
        detail = f"An import may be at most {filesizeformat(upload_limit)}. Split the file."
    elif is_upload:
        detail = "Sign in, then upload the file again."
    else:
        detail = f"A request may be at most {filesizeformat(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)}, and a text 1 MB."
    detail = detail.replace(".0\N{NO-BREAK SPACE}", " ")
    return JSONResponse({"detail": f"{detail} Nothing was saved."}, status_code=413, headers={"Connection": "close"})
