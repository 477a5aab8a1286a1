"""The ASGI application at /mcp. It checks the host and the token itself, as Django's middleware does not run here."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from functools import lru_cache
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import Any

from anyio import to_thread
from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.core.handlers.asgi import ASGIRequest
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from rest_framework.request import Request
from starlette.requests import ClientDisconnect
from starlette.requests import Request as StarletteRequest
from starlette.responses import JSONResponse
from starlette.types import Message, Receive, Scope, Send

from korium.mcp.server import CALLER, Caller, server
from korium.mcp.surrogates import without_lone_surrogates
from korium.mcp.threads import in_thread
from korium.monitoring.middleware import observe
from korium.pool_shares import LARGE_BYTES, share_of
from orgs.access import Actor
from orgs.bearer_tokens import BadToken
from orgs.errors import KoriumError
from orgs.http.api_errors import error_body, error_headers
from orgs.http.parsers import require_few_values
from orgs.models import Organization
from orgs.oauth.addresses import challenge
from orgs.oauth.grants import McpAuthentication

# Checking a body of this size takes less time than handing it to a thread.
SMALL_BODY = 10_000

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

        request = ASGIRequest(scope, BytesIO())
        try:
            actor, tenant = await in_thread(_authenticate, request)
            async with _body_in_turn(StarletteRequest(scope, receive), tenant) as sent:
                body, arguments = _checked(sent) if len(sent) < SMALL_BODY else await to_thread.run_sync(_checked, sent)
                with_caller = {**scope, CALLER: Caller(actor, tenant, arguments)}
                await _transport.handle_request(with_caller, _replaying(body, receive), observed)
        except KoriumError as error:
            headers = {"WWW-Authenticate": challenge(request)} if isinstance(error, BadToken) else error_headers(error)
            await JSONResponse(error_body(error), error.status, headers)(scope, receive, observed)
        except ClientDisconnect:
            pass


@asynccontextmanager
async def _body_in_turn(request: StarletteRequest, tenant: str) -> AsyncIterator[bytes]:
    """Yields the body. A large one waits on disk until the tenant's others have been answered."""
    share = share_of(tenant)
    with SpooledTemporaryFile(LARGE_BYTES) as file:
        async for chunk in request.stream():
            file.write(chunk)
        async with share.large if file.tell() >= LARGE_BYTES else nullcontext():
            file.seek(0)
            yield file.read()


def _checked(body: bytes) -> tuple[bytes, dict[str, Any] | None]:
    require_few_values(body)
    return without_lone_surrogates(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    """Returns a `receive` that gives the body that was already read."""
    waiting: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay


def _authenticate(request: ASGIRequest) -> tuple[Actor, str]:
    """Returns the agent, and the tenant whose share of the database connections its tools use."""
    try:
        request.get_host()
    except DisallowedHost:
        raise KoriumError("Korium does not know this host name. Its operator can set KORIUM_ALLOWED_HOSTS.") from None
    _, actor = McpAuthentication().authenticate(Request(request))
    assert actor.token
    organization_id = actor.token.organization_id
    return actor.as_agent(), _slug_of(organization_id) if organization_id else f"person {actor.token.owner_id}"


@lru_cache(maxsize=10_000)
def _slug_of(organization_id: int) -> str:
    return Organization.objects.values_list("slug", flat=True).get(id=organization_id)


mcp_endpoint = _Endpoint()
mcp_running = _transport.run
