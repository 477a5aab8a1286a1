"""Ready configurations for the common MCP clients."""

import json
import shlex
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.templatetags.static import static

from orgs.models import Workspace
from orgs.public_urls import public_url

NO_SECRET = "YOUR_TOKEN"
HOOK_PATH = "~/.claude/korium-hook.py"


@dataclass(frozen=True, slots=True)
class Client:
    name: str
    where: str
    snippet: str


def mcp_url() -> str:
    return f"{settings.KORIUM_PUBLIC_URL}/mcp"


def clients(secret: str) -> list[Client]:
    url, bearer = mcp_url(), f"Bearer {secret}"
    headers = {"Authorization": bearer}
    adding = ["mcp", "add", "--scope", "user", "--transport", "http", "korium", url]
    # Last, because Claude Code's --header takes every word after it.
    adding += ["--header", f"Authorization: {bearer}"]
    bridge = {
        "command": "npx",
        # The value goes through a variable: on Windows, Claude Desktop breaks an argument at a space.
        "args": ["-y", "mcp-remote", url, "--header", "Authorization:${KORIUM_AUTHORIZATION}"]
        + (["--allow-http"] if url.startswith("http:") else []),
        "env": {"KORIUM_AUTHORIZATION": bearer},
    }
    return [
        Client("Claude Code", "Run this in a terminal.", shlex.join(["claude", *adding])),
        Client("Cursor", "Add this to ~/.cursor/mcp.json.", _json("mcpServers", {"url": url, "headers": headers})),
        Client(
            "VS Code",
            "Run “MCP: Open User Configuration” from the Command Palette, and add this.",
            _json("servers", {"type": "http", "url": url, "headers": headers}),
        ),
        Client(
            "Claude Desktop",
            "Add this to claude_desktop_config.json (Settings, Developer, Edit Config), and restart it. "
            "It needs Node.js, for the mcp-remote bridge.",
            _json("mcpServers", bridge),
        ),
        Client(
            "Codex",
            "Add this to ~/.codex/config.toml.",
            f'[mcp_servers.korium]\nurl = {json.dumps(url)}\nhttp_headers = {{ Authorization = "{bearer}" }}',
        ),
        Client("Gemini CLI", "Run this in a terminal.", shlex.join(["gemini", *adding])),
        Client(
            "Any other client",
            "Choose Streamable HTTP, with this address and this header.",
            f"{url}\nAuthorization: {bearer}",
        ),
    ]


def hook_commands(workspace: Workspace, secret: str) -> str:
    script = shlex.quote(settings.KORIUM_PUBLIC_URL + static("connect/korium-hook.py"))
    address = shlex.quote(public_url("api-workspace", **workspace.url_kwargs))
    return (
        f"curl -fsS --create-dirs -o {HOOK_PATH} {script} &&\n"
        f"KORIUM_TOKEN={shlex.quote(secret)} python3 {HOOK_PATH} install {address}"
    )


def _json(section: str, server: dict[str, Any]) -> str:
    return json.dumps({section: {"korium": server}}, indent=2)
