"""Reads what a person and a coding agent said from the session logs of Claude Code, Codex, Gemini CLI and Cursor.

The downloadable hook runs this file too, so it needs Python 3.8 and imports only the standard library.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_TEXT_BLOCKS = ("", "text", "input_text", "output_text")
_CLAUDE_NOT_SAID = ("ismeta", "iscompactsummary", "isapierrormessage")
# What the clients themselves write into the person's messages.
_INSERTED = re.compile(
    r"<(system[-_]reminder|(?:local-)?command-[a-z]+|bash-[a-z]+|task-notification|teammate-message|ide_[a-z_]+"
    r"|user-prompt-submit-hook|(?:environment|session|hook)_context|user_(?:instructions|shell_command|action)"
    r"|turn_aborted|subagent_notification|skill|attached_files)(?: [^<>\n]{0,200})?>.*?(?:</\1>|(\Z))"
    r"|\[Request interrupted by user[a-z ]*\]",
    re.DOTALL,
)
_CODEX_INSERTED = re.compile(r"# AGENTS\.md instructions|</?image\b[^<>]*>\Z")
# Open tabs and the selection come before the first of these lines, and attached files after the second.
_CODEX_REQUEST = "## My request for Codex:"
_GEMINI_ATTACHED = "--- Content from referenced files ---"


class Message(NamedTuple):
    speaker: str
    text: str
    timestamp: Any


class Chat(NamedTuple):
    agent: str
    id: str
    title: str
    messages: list[Message]


def read_chats(entries: Iterable[Any]) -> list[Chat]:
    """Return the chats in a log's parsed lines, without tool traffic, editor context or rewound turns."""
    records = map(_fields, entries)
    for record in records:
        agent = agent_of(record)
        if agent:
            read = {"claude-code": _claude_code, "codex": _codex, "gemini-cli": _gemini, "cursor": _cursor}[agent]
            return [chat for chat in read(chain([record], records)) if chat.messages]
    return []


def typed_text(text: str) -> str:
    """Return what the person typed in a prompt, without what the client or the editor added to it."""
    text = text.split(_CODEX_REQUEST, 1)[-1].split(_GEMINI_ATTACHED, 1)[0]
    # A tag that is never closed is the person's own text.
    text = _INSERTED.sub(lambda found: "" if found[2] is None else found[0], text)
    return _UNSTORABLE.sub("\ufffd", text).strip()


def agent_of(names: Iterable[str]) -> str:
    """Return the agent whose log has a line with these field names (lower case, no underscores), or ""."""
    found = set(names)
    if found & {"text", "turns"}:
        return ""
    if {"sessionid", "projecthash"} <= found:
        return "gemini-cli"
    if {"type", "payload"} <= found or {"id", "timestamp", "instructions"} <= found or "recordtype" in found:
        return "codex"
    if "type" in found and found & {"message", "sessionid", "leafuuid"}:
        return "claude-code"
    return "cursor" if {"role", "message"} <= found else ""


def _claude_code(records: Iterable[dict[str, Any]]) -> Iterator[Chat]:
    sessions: dict[str, _ClaudeSession] = {}
    session = _ClaudeSession()
    for record in records:
        if _is_set(record, "issidechain"):
            continue
        name = _string(record, "sessionid")
        # A resumed session starts with copies of the earlier one's lines, under the earlier id.
        if name and name not in sessions:
            is_new = sessions and _string(record, "parentuuid") not in session.prompt_of
            sessions[name] = _ClaudeSession() if is_new else session
        session = sessions.get(name, session)
        session.id = name or session.id
        title = _string(record, "customtitle")
        if title or not session.is_named:
            session.title = title or _string(record, "aititle") or _string(record, "summary") or session.title
            session.is_named = bool(title)
        session.add(record)
    for found in dict.fromkeys([*sessions.values(), session]):
        yield Chat("claude-code", found.id, found.title, found.messages())


class _ClaudeSession:
    """Rewinding starts a new branch of prompts. Parallel tool calls branch too, so only prompts form the tree."""

    def __init__(self) -> None:
        self.id = self.title = ""
        self.is_named = False
        # Prompts are numbered from 1. Each line belongs to the prompt that it follows, or to 0 before the first.
        self.prompt_of: dict[str, int] = {}
        self.prompt_before = [0]
        self.latest = 0
        self.is_linked = False
        self.said: list[tuple[int, Message]] = []

    def add(self, record: dict[str, Any]) -> None:
        uuid, parent = _string(record, "uuid"), _string(record, "parentuuid")
        if uuid in self.prompt_of:
            return
        self.is_linked = self.is_linked or parent in self.prompt_of
        prompt = self.prompt_of.get(parent, self.latest)
        message = _claude_message(record)
        if message and _word(record, "type") == "user":
            restarts = self.is_linked and record.get("parentuuid", "") is None
            self.prompt_before.append(0 if restarts else prompt)
            prompt = self.latest = len(self.prompt_before) - 1
        if message:
            self.said.append((prompt, message))
        if uuid:
            self.prompt_of[uuid] = prompt

    def messages(self) -> list[Message]:
        branch, prompt = {0}, self.latest
        while prompt:
            branch.add(prompt)
            prompt = self.prompt_before[prompt]
        return [message for prompt, message in self.said if prompt in branch]


def _claude_message(record: dict[str, Any]) -> Message | None:
    kind, message, attachment = _word(record, "type"), _fields(record.get("message")), _fields(record.get("attachment"))
    if any(_is_set(record, name) for name in _CLAUDE_NOT_SAID) or message.get("model") == "<synthetic>":
        return None
    if kind in ("user", "assistant"):
        return _message(kind, _texts(message.get("content", record.get("message"))), record)
    # A prompt typed while the agent was working.
    is_queued = _word(attachment, "type") == "queued_command" and _word(attachment, "commandmode") in ("", "prompt")
    if is_queued and not _is_set(attachment, "ismeta"):
        return _message("user", _texts(attachment.get("prompt")), record)
    return None


def _codex(records: Iterable[dict[str, Any]]) -> Iterator[Chat]:
    header: dict[str, Any] = {}
    title = ""
    # Each message, or number of turns taken back, and whether it came from an event.
    log: list[tuple[Message | int | None, bool]] = []
    for record in records:
        item = _fields(record.get("payload", record))
        kind, role = _word(item, "type"), _word(item, "role")
        dated = record if "timestamp" in record else header
        if _word(record, "type") == "session_meta" or "instructions" in record:
            header = header or item
        elif kind == "message" and role in ("user", "assistant"):
            texts = [text for text in _texts(item.get("content")) if not _CODEX_INSERTED.match(text.strip())]
            log.append((_message(role, texts, dated), False))
        elif kind in ("user_message", "agent_message"):
            role = "user" if kind == "user_message" else "assistant"
            log.append((_message(role, _texts(item.get("message")), dated), True))
        elif kind == "thread_rolled_back":
            count = re.match(r"[0-9]{1,9}", str(item.get("numturns")))
            log.append((int(count[0]) if count else 1, True))
        title = _string(item, "threadname") or title
    if not _fields(header.get("source")).keys() & {"subagent", "internal"}:
        yield Chat("codex", _string(header, "id"), title, _codex_replay(log))


def _codex_replay(log: list[tuple[Message | int | None, bool]]) -> list[Message]:
    """Most versions log each message twice: as an event, which is just what was said, and as the model's input."""
    in_events = {entry.speaker for entry, is_event in log if is_event and isinstance(entry, Message)}
    messages: list[Message] = []
    for entry, is_event in log:
        if isinstance(entry, int):
            while entry > 0 and messages:
                entry -= messages.pop().speaker == "user"
        elif entry and is_event == (entry.speaker in in_events):
            messages.append(entry)
    return messages


def _gemini(records: Iterable[dict[str, Any]]) -> Iterator[Chat]:
    """A line adds a message, replaces the one with its id, or rewinds. Older versions wrote one object.

    `$patch` lines only follow what the model still sees after a resume or a compression, so they are ignored.
    """
    header: dict[str, Any] = {}
    messages: dict[str, Message | None] = {}
    for record in records:
        changes = _fields(record["$set"]) if "$set" in record else record if "projecthash" in record else {}
        header.update({name: _string(changes, name) for name in ("sessionid", "summary", "kind") if name in changes})
        if isinstance(changes.get("messages"), list):
            listed = enumerate(map(_fields, changes["messages"]))
            messages = {_string(item, "id") or str(at): _gemini_message(item) for at, item in listed}
        elif "$rewindto" in record:
            while messages and messages.popitem()[0] != record["$rewindto"]:
                pass
        elif "type" in record:
            messages[_string(record, "id") or str(len(messages))] = _gemini_message(record)
    if header.get("kind") != "subagent":
        said = [message for message in messages.values() if message]
        yield Chat("gemini-cli", header.get("sessionid", ""), header.get("summary", ""), said)


def _gemini_message(record: dict[str, Any]) -> Message | None:
    kind = _word(record, "type")
    text = "".join(_texts(record.get("displaycontent") or record.get("content")))
    return _message("user" if kind == "user" else "assistant", [text], record) if kind in ("user", "gemini") else None


def _cursor(records: Iterable[dict[str, Any]]) -> Iterator[Chat]:
    messages = []
    for record in records:
        role, texts = _word(record, "role"), _texts(_fields(record.get("message")).get("content"))
        if role == "user":  # Rules, open files and selections surround the tagged query.
            queries = [text.split("<user_query>", 1)[1] for text in texts if "<user_query>" in text]
            messages.append(_message(role, [query.rsplit("</user_query>", 1)[0] for query in queries] or texts, record))
        elif role == "assistant":  # Cursor writes this mark in place of the model's thinking.
            messages.append(_message(role, [text.replace("[REDACTED]", "") for text in texts], record))
    yield Chat("cursor", "", "", [message for message in messages if message])


def _message(speaker: str, texts: list[str], record: dict[str, Any]) -> Message | None:
    if speaker == "user":
        texts = [typed_text(text) for text in texts]
    text = _UNSTORABLE.sub("\ufffd", "\n\n".join(text for text in texts if text.strip()))
    return Message(speaker, text, record.get("timestamp")) if text else None


def _texts(content: Any) -> list[str]:
    """Return the text of a string, a content block or a list of them, without tool calls, thinking or images."""
    texts = []
    for block in content if isinstance(content, list) else [content]:
        fields = _fields(block)
        if _word(fields, "type") in _TEXT_BLOCKS and not fields.get("thought"):
            texts.append(block if isinstance(block, str) else _string(fields, "text"))
    return texts


def _fields(value: Any) -> dict[str, Any]:
    """Return an object's fields under names in lower case and without underscores. Anything else has none."""
    return {name.lower().replace("_", ""): item for name, item in value.items()} if isinstance(value, dict) else {}


def _string(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) else ""


def _word(fields: dict[str, Any], name: str) -> str:
    return _string(fields, name).strip().lower()


def _is_set(fields: dict[str, Any], name: str) -> bool:
    return str(fields.get(name)).lower() == "true"
