"""The official client, over real HTTP. Its in-process form would skip authentication."""

import json
import os
from contextlib import ExitStack, asynccontextmanager
from urllib.parse import urlsplit

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from django.conf import settings
from django.db import connection
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.services import Processes


class Agent:
    def __init__(self, portal, client, http):
        self.portal, self.client, self.http = portal, client, http

    def tools(self):
        return self.portal.call(self.client.list_tools).tools

    def call(self, name, **arguments):
        result = self.portal.call(self.client.call_tool, name, arguments)
        [part] = result.content
        assert len(part.text) < 20_000
        return result.is_error, part.text

    def ok(self, name, **arguments):
        failed, text = self.call(name, **arguments)
        assert not failed, text
        return text if name in ("korium_brief", "korium_recall") else json.loads(text)

    def refused(self, name, **arguments):
        failed, text = self.call(name, **arguments)
        assert failed, text
        return text

    def capture(self, text=None, **fields):
        return self.ok("agent_capture", text=text, **fields)["memory_id"]


@pytest.fixture(scope="module")
def server(django_db_setup, tmp_path_factory):
    """One web process for a whole file, since starting it takes longer than a test."""
    database = urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{connection.settings_dict['NAME']}")
    variables = {"DATABASE_URL": database.geturl(), "KORIUM_SECRET_KEY": settings.SECRET_KEY}
    with ExitStack() as stack:
        yield Processes({**os.environ, **variables}, tmp_path_factory.mktemp("logs"), stack).web()


@pytest.fixture
def connect(transactional_db, cast, server):
    @asynccontextmanager
    async def session(secret, mode):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {secret}"}, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(f"{server.url}/mcp", http_client=http), mode=mode) as client,
        ):
            yield client, http

    with start_blocking_portal() as portal, ExitStack() as sessions:

        def connected(actor, mode="auto"):
            opened = portal.wrap_async_context_manager(session(cast.secret(actor), mode))
            return Agent(portal, *sessions.enter_context(opened))

        yield connected


@pytest.fixture
def token(cast):
    """`token(**limits)` is the member's agent, as Connect an agent makes it for Platform."""
    return lambda **limits: cast.with_token(cast.member, "agent", default_workspace=cast.inner, **limits)


@pytest.fixture
def agent(connect, token):
    return connect(token())
