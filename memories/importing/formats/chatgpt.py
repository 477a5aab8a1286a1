"""Reads ChatGPT's conversations.json."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from memories.importing.dates import DateReader
from memories.importing.formats.chats import Conversation, branch_to, text_of_blocks
from memories.importing.rows import BadValue, Finding, Notice
from memories.importing.values import Record

# ChatGPT's pages draw citations, names and widgets from markers: U+E200, a kind, arguments after U+E202, U+E201.
_MARKER = re.compile("\ue200([^\ue200\ue201]*+)\ue201")
_LEFTOVER = re.compile(
    r"[\ue200-\ue206]|【[^【】†]{0,40}†[^【】]{0,200}】|:contentReference\[oaicite:\d+\]\{index=\d+\}"
)


def read_conversation(place: str, record: Record, dates: DateReader) -> Iterator[Finding]:
    if record.flag("is_do_not_remember"):
        yield Notice("A conversation marked as not to be remembered was passed over.")
        return
    mapping = record.get("mapping")
    if not isinstance(mapping, dict):
        raise BadValue("mapping: Must be an object of messages.")
    # Ids are compared in lower case, as a tool that changes the case of field names changes these too.
    nodes = {name.lower(): Record(node) for name, node in mapping.items()}
    parents = {name: node.word("parent") for name, node in nodes.items()}
    current = record.word("current_node")
    if nodes and current not in nodes:
        leaves = nodes.keys() - parents.values()
        if len(leaves) != 1:
            raise BadValue("current_node: Names no message, so the branch in use is unknown.")
        current = leaves.pop()
    chat_id = record.string("conversation_id", "id")
    conversation = Conversation(place, "chatgpt", dates, chat_id, record.string("title"), record.get("create_time"))
    for name in branch_to(current, parents):
        message = nodes[name].record("message")
        speaker = message.record("author").word("role")
        if speaker in ("user", "assistant") and _is_shown(message):
            text = text_of_blocks(message.record("content").get("parts"))
            text = _LEFTOVER.sub("", _MARKER.sub(_words_of_marker, text))
            yield from conversation.add(speaker, text, message.get("create_time"))
    yield from conversation.end()


def _words_of_marker(marker: re.Match[str]) -> str:
    """Return the words that a marker stands for in its sentence. Citations and widgets have none."""
    kind, *arguments = marker[1].split("\ue202")
    if arguments and kind.endswith("entity"):
        with suppress(ValueError, RecursionError):
            match json.loads(arguments[0]):
                case [_, str(name), *_] | {"name": str(name)}:
                    return name
    return arguments[0] if arguments and kind in ("url", "link", "link_title", "video") else ""


def _is_shown(message: Record) -> bool:
    addressed_to_a_tool = message.word("recipient") not in ("", "all")
    return not addressed_to_a_tool and not message.record("metadata").flag("is_visually_hidden_from_conversation")
