"""Turns a coding agent's session log into transcripts."""

from collections.abc import Iterable, Iterator
from typing import Any

from memories.importing.dates import DateReader
from memories.importing.formats.agent_logs import read_chats
from memories.importing.formats.chats import Conversation
from memories.importing.repairs import BAD_CHARACTER
from memories.importing.rows import BadValue, Finding, PassedOver, Refusal

NAMES = {"claude-code": "Claude Code log", "codex": "Codex log", "gemini-cli": "Gemini CLI log", "cursor": "Cursor log"}

_MAX_LISTED_LINES = 100


def read_log(records: Iterable[tuple[str, Any]], dates: DateReader) -> Iterator[Finding]:
    broken: list[Refusal] = []

    def entries() -> Iterator[Any]:
        for place, value in records:
            if not isinstance(value, BadValue):
                yield value
            elif len(broken) < _MAX_LISTED_LINES:
                broken.append(Refusal(place, str(value)))

    chats = read_chats(entries())
    yield from broken
    if not chats and not broken:
        yield PassedOver("", "It is a log in which no person spoke with the agent.")
    for chat in chats:
        conversation = Conversation("", chat.agent, dates, chat.id, chat.title)
        for message in chat.messages:
            yield from conversation.add(*message)
        yield from conversation.end()
        if any("\ufffd" in message.text for message in chat.messages):
            yield BAD_CHARACTER
