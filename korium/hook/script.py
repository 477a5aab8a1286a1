#!/usr/bin/env python3
"""Korium for a coding agent: the brief when a chat starts, and the relevant memories with each prompt.

    KORIUM_TOKEN=... python3 korium-hook.py install WORKSPACE_URL [--client NAME] [--post-chats]
    python3 korium-hook.py uninstall [--client NAME]

The client runs it with `run`. It needs Python 3.8 or later and nothing else.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

# In the download, this line is replaced by the module's source.
from memories.importing.formats.agent_logs import read_chats, typed_text

Json = Any

SCRIPT = Path(__file__).resolve()
# The seconds that each step may take, from start to finish.
TIME_LIMITS = {"start": 4, "prompt": 2, "reply": 8, "end": 8}
# Codex warns of any longer timeout for the end of a chat.
CODEX_END_SECONDS = 3
POSTING_STEPS = ("reply", "end")
# Past 10,000 characters, Claude Code shows the model only a preview.
BRIEF_CHARACTERS = 9500
SHORTEST_PROMPT = 10
STATE_SECONDS = 30 * 24 * 3600
# Korium's limits. A chat's leaves room for masks, which can be longer than what they hide.
QUERY_CHARACTERS = 2000
SCOPE_CHARACTERS = 200
TITLE_CHARACTERS = 300
MAX_GIVEN = 500
PART_BYTES = 900_000
PART_TURNS = 5000
TURN_CHARACTERS = PART_BYTES // 4


class Client(NamedTuple):
    name: str
    title: str
    folder: Path
    settings_file: str
    steps: dict[str, str]
    """The client's name for each event, and the step that answers it."""
    time_unit: int = 1
    """How many of the client's timeout units make a second."""


def home_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default)


CLAUDE_STEPS = {"SessionStart": "start", "UserPromptSubmit": "prompt", "Stop": "reply", "SessionEnd": "end"}
GEMINI_STEPS = {"SessionStart": "start", "BeforeAgent": "prompt", "AfterAgent": "reply", "SessionEnd": "end"}
# Cursor has no way to add context to a prompt.
CURSOR_STEPS = {"sessionStart": "start", "stop": "reply", "sessionEnd": "end"}

CLAUDE = Client(
    "claude-code", "Claude Code", home_folder("CLAUDE_CONFIG_DIR", ".claude"), "settings.json", CLAUDE_STEPS
)
CODEX = Client("codex", "Codex", home_folder("CODEX_HOME", ".codex"), "hooks.json", CLAUDE_STEPS)
GEMINI = Client(
    "gemini-cli", "Gemini CLI", home_folder("GEMINI_CLI_HOME", "") / ".gemini", "settings.json", GEMINI_STEPS, 1000
)
CURSOR = Client("cursor", "Cursor", Path.home() / ".cursor", "hooks.json", CURSOR_STEPS)
CLIENTS = {client.name: client for client in (CLAUDE, CODEX, GEMINI, CURSOR)}


class Session:
    """One event of a chat. What must last until the next event is kept in a small file, which holds no text."""

    def __init__(self, client: Client, event: Json) -> None:
        self.client, self.event = client, event
        self.connection = json.loads((client.folder / "korium.json").read_text(encoding="utf-8"))
        self.id = event.get("session_id") or event["conversation_id"]
        self.path = client.folder / "korium-chats" / f"{digest(self.id)}.json"
        if self.path.exists():
            self.state = json.loads(self.path.read_text(encoding="utf-8"))
        else:
            # Decided once, or a chat would split in two when the agent changed folder.
            folder = event.get("cwd") or next(iter(event.get("workspace_roots") or []), "")
            self.state = {"scope": scope_of(folder), "given": [], "parts": {}}

    def save(self) -> None:
        write_json(self.path, self.state)

    def start(self) -> str:
        """Returns the brief. A resumed chat still holds the earlier one, and gets only what is new."""
        for old in self.path.parent.glob("*"):
            if old.stat().st_mtime < time.time() - STATE_SECONDS:
                old.unlink(missing_ok=True)
        # Gemini CLI drops what hooks added when it resumes.
        had = self.state["given"] if self.event.get("source") == "resume" and self.client is not GEMINI else []
        self.state["given"] = had
        self.save()
        asked = urllib.parse.urlencode({"max_characters": BRIEF_CHARACTERS, "scope": self.state["scope"]})
        brief = call(self.connection, f"brief/?{asked}")
        new = [memory_id for memory_id in brief["memory_ids"] if memory_id not in had]
        self.state["given"] = had + new
        ids = iter(brief["memory_ids"])
        lines = [line for line in brief["text"].split("\n") if not line.startswith("- ") or next(ids) in new]
        return "\n".join(lines) if new or not had else ""

    def prompt(self) -> str:
        """Returns the relevant memories that this chat has not been given."""
        query = typed_text(self.event["prompt"]).strip()
        if len(query) > QUERY_CHARACTERS:
            # Cut between words, or Korium would take the last half for a typing slip.
            query = re.sub(r"\s\S{1,40}$", "", query[:QUERY_CHARACTERS])
        if len(query) < SHORTEST_PROMPT:
            return ""
        asked = {
            "query": query,
            "scope": self.state["scope"],
            "automatic": True,
            "given": self.state["given"][-MAX_GIVEN:],
            "chat_ids": [part["id"] for part in self.state["parts"].values() if part["id"]],
        }
        recall = call(self.connection, "recall/", asked)
        self.state["given"] += recall["given"]
        return recall["text"] if recall["given"] else ""

    def reply(self, finished: bool = False) -> str:
        """Posts the parts of the chat that have changed."""
        log = self.event.get("transcript_path")
        if not (self.connection["post_chats"] and log and Path(log).exists()):
            return ""
        title, turns = read_log(Path(log))
        # Claude Code may run the hook before it has written its reply to the log.
        last_reply = storable(self.event.get("last_assistant_message") or "").strip()
        is_logged = turns and turns[-1]["speaker"] == "assistant" and last_reply.endswith(turns[-1]["text"])
        if turns and last_reply and not is_logged:
            turns.append({"speaker": "assistant", "text": last_reply})
        for number, part in enumerate(parts_of(turns), 1):
            key = f"{self.client.name}/{self.id}" + (f"/{number}" if number > 1 else "")
            chat = {"key": key, "title": title, "turns": part, "finished": finished}
            if self.state["parts"].get(key, {}).get("digest") != digest(chat):
                labels = {"scope": self.state["scope"], "source": self.client.name}
                kept = call(self.connection, "chats/", {**chat, **labels, "session": f"{self.client.name}-{self.id}"})
                self.state["parts"][key] = {"digest": digest(chat), "id": kept["memory_id"]}
                self.save()
        return ""

    def end(self) -> str:
        return self.reply(finished=True)


def scope_of(folder: str) -> str:
    """Returns the repository's remote as host/owner/name, or else the name of its top folder."""
    remotes = dict(re.findall(r"^(\S+)\t(.+?) \(fetch\)", git(folder, "remote", "-v"), re.MULTILINE))
    remote = remotes.get("origin") or next(iter(remotes.values()), "")
    # The user name, any password and the port are dropped, so that every clone has the same scope.
    as_url = re.fullmatch(r"[a-z+]+://(?:[^/]*@)?([^/:]+)(?::\d*)?/+(.+)", remote)
    found = as_url or re.fullmatch(r"(?:[^/]*@)?([^/:]{2,}):(?!//)/?(.+)", remote)
    if found:
        scope = re.sub(r"(\.git)?/*$", "", f"{found[1]}/{found[2]}").lower()
    else:
        scope = Path(git(folder, "rev-parse", "--show-toplevel").strip() or folder).name
    return storable(scope)[-SCOPE_CHARACTERS:].strip()


def git(folder: str, *arguments: str) -> str:
    """Returns what git prints: nothing outside a repository, or where git is not installed."""
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    except OSError:
        return ""
    return done.stdout.decode(errors="replace")


def read_log(path: Path) -> tuple[str, list[Json]]:
    """Returns the title and the turns of the last chat in a client's log."""
    chats = read_chats(log_entries(path))
    if not chats:
        return "", []
    turns = [{"speaker": message.speaker, "text": message.text.strip()} for message in chats[-1].messages]
    return storable(chats[-1].title)[:TITLE_CHARACTERS], turns


def log_entries(path: Path) -> Iterator[Json]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for line in [file.read()] if path.suffix == ".json" else file:
            try:
                yield json.loads(line)
            except ValueError:  # The last line may be half written.
                continue


def parts_of(turns: list[Json]) -> list[list[Json]]:
    """Splits a chat into parts that each fit in one memory. As the chat grows, only the last part changes."""
    parts: list[list[Json]] = []
    size = 0
    for turn in turns:
        for start in range(0, len(turn["text"]), TURN_CHARACTERS):
            text = turn["text"][start : start + TURN_CHARACTERS]
            size += len(text.encode())
            if not parts or size > PART_BYTES or len(parts[-1]) == PART_TURNS:
                parts.append([])
                size = len(text.encode())
            if text.strip():
                parts[-1].append({"speaker": turn["speaker"], "text": text})
    return [part for part in parts if part]


def storable(text: str) -> str:
    return re.sub("[\x00\ud800-\udfff]", "\ufffd", text)


def digest(value: Json) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def call(connection: Json, route: str, body: Json = None) -> Json:
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(connection["url"] + route, data, {"Content-Type": "application/json"})
    # A redirect must not carry the token to another host.
    request.add_unredirected_header("Authorization", f"Bearer {connection['token']}")
    with urllib.request.urlopen(request, timeout=max(TIME_LIMITS.values())) as reply:
        return json.load(reply)


def reason(error: Exception) -> str:
    """Returns Korium's own message for a refusal, and Python's for any other error."""
    if isinstance(error, urllib.error.HTTPError):
        try:
            refusal = json.load(error)
            return refusal.get("detail") or json.dumps(refusal)
        except (ValueError, AttributeError):
            pass
    return str(error)


def run(client: Client) -> None:
    """Answers the event on standard input. Whatever goes wrong, the client goes on within the time limit."""
    event = json.loads(sys.stdin.buffer.read())
    name = event["hook_event_name"]
    # Cursor also runs Claude Code's hooks, with its own event names.
    if name not in client.steps:
        return
    step = client.steps[name]
    outcomes: list[Json] = []

    def work() -> None:
        try:
            session = Session(client, event)
            outcomes.append((session, getattr(session, step)(), ""))
        except Exception as error:
            outcomes.append((None, "", reason(error)))

    # A socket's timeout bounds neither a name lookup nor a reply that trickles.
    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(TIME_LIMITS[step])
    session, context, problem = outcomes[0] if outcomes else (None, "", f"no answer in {TIME_LIMITS[step]} s")
    if problem:
        print(f"Korium: {problem}", file=sys.stderr)
    print(json.dumps(output_for(client, name, context, problem)), flush=True)
    if session:
        # Only now, so that memories which came too late do not count as given.
        session.save()


def output_for(client: Client, event_name: str, context: str, problem: str) -> Json:
    if client is CURSOR:
        return {"additional_context": context} if context else {}
    if context:
        return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": context}}
    # A failed search is not shown, as it would interrupt every prompt while Korium is down.
    failed = {"start": "Korium's brief was not loaded", "reply": "Korium did not keep this chat"}
    step = client.steps[event_name]
    return {"systemMessage": f"{failed[step]}: {problem}"} if problem and step in failed else {}


def install(client: Client, url: str, post_chats: bool) -> None:
    connection = {"url": url.rstrip("/") + "/", "token": os.environ.get("KORIUM_TOKEN"), "post_chats": post_chats}
    if not connection["token"]:
        sys.exit("Set KORIUM_TOKEN to a token from Connect an agent. Nothing was installed.")
    try:
        rights = call(connection, "")["rights"]
    except (OSError, ValueError, KeyError) as error:
        sys.exit(f"{url} did not accept the token: {reason(error)} Nothing was installed.")
    if post_chats and "save" not in rights:
        sys.exit("This token cannot save, so it cannot post chats. Nothing was installed.")
    settings = settings_without_hook(client)
    command = f"python3 {shlex.quote(str(SCRIPT))} run --client {client.name}"
    for name, step in client.steps.items():
        if post_chats or step not in POSTING_STEPS:
            timeout = (TIME_LIMITS[step] + 3) * client.time_unit
            if client is CODEX and step == "end":
                timeout = CODEX_END_SECONDS
            if client is CURSOR:
                settings.setdefault("version", 1)
                entry = {"command": command, "timeout": timeout}
            else:
                # Python exits with 2 if the script has gone, which these clients take as "block the prompt".
                entry = {"hooks": [{"type": "command", "command": f"{command} || true", "timeout": timeout}]}
            settings.setdefault("hooks", {}).setdefault(name, []).append(entry)
    write_json(client.folder / "korium.json", connection)
    write_json(client.folder / client.settings_file, settings)
    print(f"Korium's hook is in {client.folder / client.settings_file}. It starts with the next {client.title} chat.")
    if client is CODEX:
        print("Codex runs a new hook only once you trust it: open /hooks there.")


def uninstall(client: Client) -> None:
    write_json(client.folder / client.settings_file, settings_without_hook(client))
    for path in [client.folder / "korium.json", *client.folder.glob("korium-chats/*")]:
        path.unlink(missing_ok=True)
    print(f"Korium's hook is no longer in {client.folder / client.settings_file}.")


def settings_without_hook(client: Client) -> Json:
    path = client.folder / client.settings_file
    try:
        settings = json.loads(path.read_text(encoding="utf-8-sig").strip() or "{}") if path.exists() else {}
    except ValueError as error:
        sys.exit(f"{path} is not valid JSON ({error}). Nothing was changed.")
    events = settings.get("hooks", {})
    for name in client.steps.keys() & events.keys():
        events[name] = without_own(events[name])
        if not events[name]:
            del events[name]
    return settings


def without_own(entries: list[Json]) -> list[Json]:
    """Drops this script's entries from a list of hooks, or of groups of hooks."""
    own = re.compile(rf"/{re.escape(SCRIPT.name)}'? run\b|# korium-hook$")
    others = [entry for entry in entries if not own.search(entry.get("command", ""))]
    others = [{**entry, "hooks": without_own(entry["hooks"])} if "hooks" in entry else entry for entry in others]
    return [entry for entry in others if entry.get("hooks") != []]


def write_json(path: Path, document: Json) -> None:
    """Replaces the file atomically, readable by its owner alone. A symbolic link is followed, not replaced."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".korium-{os.getpid()}")
    draft.touch(mode=0o600)
    draft.write_text(json.dumps(document, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    draft.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    installing = commands.add_parser("install", help="add the hook to the client's user settings")
    installing.add_argument("url", help="the workspace's REST address, as Connect an agent shows it")
    installing.add_argument("--post-chats", action="store_true", help="keep each chat in Korium as a transcript")
    commands.add_parser("uninstall", help="take the hook and its token out again")
    commands.add_parser("run", help="answer the event on standard input")
    # A script in a client's own folder serves that client, unless told otherwise.
    usual = next((client for client in CLIENTS.values() if client.folder.resolve() == SCRIPT.parent), CLAUDE)
    for command in commands.choices.values():
        command.add_argument("--client", choices=CLIENTS, default=usual.name, help="by default, %(default)s")
    arguments = parser.parse_args()
    client = CLIENTS[arguments.client]
    if arguments.command == "install":
        install(client, arguments.url, arguments.post_chats)
    elif arguments.command == "uninstall":
        uninstall(client)
    else:
        run(client)


if __name__ == "__main__":
    main()
