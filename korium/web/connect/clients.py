"""The configuration that each common MCP client needs, to sign in or with a token, and its hook."""

import json
import shlex
from dataclasses import dataclass
from typing import Any

from django.conf import settings

TOKEN_PLACEHOLDER = "YOUR_TOKEN"


@dataclass(frozen=True, slots=True)
class Hook:
    client: str
    """The value of the hook's --client."""
    note: str = ""


@dataclass(frozen=True, slots=True)
class Client:
    name: str
    where: str
    snippet: str
    sign_in: str = ""
    """How to start signing in, for a snippet with no token."""
    hook: Hook | None = None


def mcp_url() -> str:
    return f"{settings.KORIUM_PUBLIC_URL}/mcp"


def clients(secret: str | None = None) -> list[Client]:
    """Returns each client's configuration: with this token, or with none, for a client that signs in."""
    url, bearer = mcp_url(), f"Bearer {secret}"
    adding = ["mcp", "add", "--scope", "user", "--transport", "http", "korium", url]
    server: dict[str, Any] = {"url": url}
    bridge: dict[str, Any] = {"command": "npx", "args": ["-y", "mcp-remote", url]}
    codex, other = shlex.join(["codex", "mcp", "add", "korium", "--url", url]), url
    if url.startswith("http:"):
        bridge["args"].append("--allow-http")
    if secret:
        # Last, because Claude Code's --header takes every word after it.
        adding += ["--header", f"Authorization: {bearer}"]
        server["headers"] = {"Authorization": bearer}
        # The value goes through a variable: on Windows, Claude Desktop breaks an argument at a space.
        bridge["args"] += ["--header", "Authorization:${KORIUM_AUTHORIZATION}"]
        bridge["env"] = {"KORIUM_AUTHORIZATION": bearer}
        codex = f'[mcp_servers.korium]\nurl = {json.dumps(url)}\nhttp_headers = {{ Authorization = "{bearer}" }}'
        other += f"\nAuthorization: {bearer}"
    return [
        Client(
            "Claude Code",
            "Run this in a terminal.",
            shlex.join(["claude", *adding]),
            "Then run: claude mcp login korium",
            Hook("claude-code"),
        ),
        Client(
            "Codex",
            "Add this to ~/.codex/config.toml." if secret else "Run this in a terminal.",
            codex,
            "It opens your browser to sign in.",
            Hook("codex", "Then trust it under /hooks in Codex."),
        ),
        Client(
            "Cursor",
            "Add this to ~/.cursor/mcp.json.",
            _json("mcpServers", server),
            "Then sign in from the list of MCP servers in Cursor’s settings.",
            Hook("cursor", "Cursor lets a hook add nothing to a prompt, so it gets only the brief."),
        ),
        Client(
            "Gemini CLI",
            "Run this in a terminal.",
            shlex.join(["gemini", *adding]),
            "Then type /mcp auth korium in Gemini CLI.",
            Hook("gemini-cli"),
        ),
        Client(
            "VS Code",
            "Run “MCP: Open User Configuration” from the Command Palette, and add this.",
            _json("servers", {"type": "http", **server}),
            "It asks you to sign in when it starts the server.",
        ),
        Client(
            "Claude Desktop",
            "Add this to claude_desktop_config.json (Settings, Developer, Edit Config), and restart it. "
            "It needs Node.js, for the mcp-remote bridge.",
            _json("mcpServers", bridge),
            "If Korium has a public https address, use Settings, Connectors, Add custom connector instead.",
        ),
        Client("Any other client", "Add an MCP server of the kind Streamable HTTP.", other),
    ]


def _json(section: str, server: dict[str, Any]) -> str:
    return json.dumps({section: {"korium": server}}, indent=2)
