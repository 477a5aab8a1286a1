"""/mcp: who may come in. Django's middleware does not run here."""

import time
from io import BytesIO

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.core.handlers.asgi import ASGIRequest
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from rest_framework.request import Request
from starlette.responses import JSONResponse
from starlette.types import Message, Receive, Scope, Send

from korium.mcp.server import ACTOR, server
from korium.mcp.threads import in_thread
from korium.monitoring.middleware import observe
from orgs.access import Actor
from orgs.errors import KoriumError
from orgs.http.api_errors import error_body, error_headers
from orgs.http.authentication import BearerAuthentication

_transport = StreamableHTTPSessionManager(
    server,
    stateless=True,
    json_response=True,
    max_request_body_size=settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0,
    security_settings=TransportSecuritySettings(
        # Django checks the host, since ALLOWED_HOSTS may hold patterns that the SDK cannot read.
        validate_host=False,
        allowed_origins=[settings.KORIUM_PUBLIC_URL, "http://localhost:*", "http://127.0.0.1:*"],
    ),
)


class _Endpoint:
    # A class, because Starlette takes a plain function for a view and not for an ASGI application.
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def observed(message: Message) -> None:
            if message["type"] == "http.response.start":
                observe("/mcp", scope["method"], message["status"], time.perf_counter() - started)
            await send(message)

        try:
            actor = await in_thread(_admit, scope)
        except KoriumError as error:
            await JSONResponse(error_body(error), error.status, error_headers(error))(scope, receive, observed)
        else:
            await _transport.handle_request({**scope, ACTOR: actor}, receive, observed)


def _admit(scope: Scope) -> Actor:
    request = ASGIRequest(scope, BytesIO())
    try:
        request.get_host()
    except DisallowedHost:
        raise KoriumError("Korium does not know this host name. Its operator can set KORIUM_ALLOWED_HOSTS.") from None
    _, actor = BearerAuthentication().authenticate(Request(request))
    return actor.as_agent()


mcp_endpoint = _Endpoint()
mcp_running = _transport.run
