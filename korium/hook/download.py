"""The hook as one file that needs only Python's standard library, and the commands that install it."""

import re
import shlex
from functools import cache
from pathlib import Path

from memories.importing.formats import agent_logs
from orgs.models import Workspace
from orgs.public_urls import public_url

# Where the script goes, by the name that `--client` takes.
CLIENT_FOLDERS = {"claude-code": "~/.claude", "codex": "~/.codex", "gemini-cli": "~/.gemini", "cursor": "~/.cursor"}

_FUTURE_IMPORT = "from __future__ import annotations\n"
_READER_IMPORT = re.compile(rf"^#.*\nfrom {re.escape(agent_logs.__name__)} import .*\n", re.MULTILINE)


@cache
def hook_source() -> str:
    """Returns the script with the importer's reader of chat logs copied in, so that both read a chat alike."""
    before, after = _READER_IMPORT.split(Path(__file__).with_name("script.py").read_text(encoding="utf-8"))
    reader = Path(agent_logs.__file__).read_text(encoding="utf-8").partition(_FUTURE_IMPORT)[2]
    return f"{before}# Korium's reader of chat logs.{reader}\n\n# The hook.{after}"


def hook_commands(workspace: Workspace, secret: str, client: str = "claude-code") -> str:
    path = f"{CLIENT_FOLDERS[client]}/korium-hook.py"
    address = shlex.quote(public_url("api-workspace", **workspace.url_kwargs))
    return (
        f"curl -fsS --create-dirs -o {path} {shlex.quote(public_url('hook-script'))} &&\n"
        f"KORIUM_TOKEN={shlex.quote(secret)} python3 {path} install {address} --client {client}"
    )
