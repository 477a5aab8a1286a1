"""Reads Claude's conversations.json."""

from collections.abc import Iterator

from memories.importing.dates import DateReader
from memories.importing.formats.chats import Conversation, branch_to, text_of_blocks
from memories.importing.rows import BadValue, Finding
from memories.importing.values import Record


def read_conversation(place: str, record: Record, dates: DateReader) -> Iterator[Finding]:
    if "chat_messages" not in record:
        raise BadValue("chat_messages: This field is required.")
    conversation = Conversation(
        place, "claude", dates, record.string("uuid"), record.string("name"), record.get("created_at")
    )
    for message in _current_branch(record):
        sender = message.word("sender")
        if not sender:
            raise BadValue("sender: Every message needs one.")
        # Where there are blocks, `text` repeats them with the thinking and a placeholder for each tool call.
        blocks = message.get("content")
        text = text_of_blocks(blocks) or ("" if _has_tool_or_thought(blocks) else text_of_blocks(message.get("text")))
        speaker = "user" if sender == "human" else sender
        yield from conversation.add(speaker, text, message.get("created_at"))
    yield from conversation.end()


def _has_tool_or_thought(blocks: object) -> bool:
    return isinstance(blocks, list) and any(
        isinstance(block, dict) and Record(block).word("type") in ("tool_use", "tool_result", "thinking")
        for block in blocks
    )


def _current_branch(record: Record) -> list[Record]:
    """Return the messages on the branch in use. Newer exports also keep those that were edited or retried."""
    messages = [Record(message) for message in record.items("chat_messages")]
    by_id = {message.word("uuid"): message for message in messages}
    parents = {name: message.word("parent_message_uuid") for name, message in by_id.items()}
    if len(by_id) < len(messages) or len(set(parents.values())) == len(parents) or not all(parents.values()):
        return messages
    if len(set(parents.values()) - by_id.keys()) > 1 or not by_id.keys() & parents.values():
        return messages  # Not one tree, so following parents would lose messages.
    leaf = record.word("current_leaf_message_uuid")
    return [by_id[name] for name in branch_to(leaf if leaf in by_id else messages[-1].word("uuid"), parents)]
