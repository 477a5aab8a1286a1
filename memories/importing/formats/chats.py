"""What the chat formats share: messages become a transcript, or several if one cannot hold them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from memories.core.drafts import MAX_TEXT_BYTES, MAX_TURNS
from memories.importing.rows import BadValue, Finding, Notice, Relation, Row
from memories.importing.sources import printable
from memories.importing.values import Record, save_body

# Room for each turn's speaker, and for whatever joins turns.
_TURN_OVERHEAD = 20


@dataclass(frozen=True)
class Message:
    speaker: str
    text: str
    at: datetime | None


@dataclass
class Conversation:
    place: str
    source: str
    title: Any = None
    started_at: datetime | None = None
    _messages: list[Message] = field(default_factory=list)
    _size: int = 0
    _parts: int = 0

    def add(self, message: Message) -> Iterator[Finding]:
        if not message.text.strip():
            return
        size = len(message.text.encode(errors="replace")) + _TURN_OVERHEAD
        if self._messages and (len(self._messages) == MAX_TURNS or self._size + size > MAX_TEXT_BYTES):
            if not self._parts:
                yield Notice("A conversation too long for one memory was stored as several, linked in order.")
            yield from self._part()
        self._messages.append(message)
        self._size += size

    def end(self) -> Iterator[Finding]:
        if self._messages:
            yield from self._part()
        else:
            yield Notice("A conversation with no text was passed over.")

    def _part(self) -> Iterator[Finding]:
        messages, self._messages, self._size = self._messages, [], 0
        self._parts += 1
        first_date = next((message.at for message in messages if message.at), None)
        body = save_body(
            turns=[{"speaker": message.speaker, "text": message.text} for message in messages],
            saved_at=(self.started_at or first_date) if self._parts == 1 else (first_date or self.started_at),
            source=self.source,
            metadata={"title": printable(str(self.title)[:500])} if self.title else None,
        )
        key = f"{self.place}:{self._parts}"
        yield Row(self.place, body, keys=(key,), past={"turns": [{"saved_at": message.at} for message in messages]})
        if self._parts > 1:
            yield Relation(key, f"{self.place}:{self._parts - 1}")


def text_of_blocks(content: Any) -> str:
    """The words in a string or a list of content blocks, without tool calls, their results, thinking or images."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    texts = []
    for block in content:
        if isinstance(block, dict):
            fields = Record(block)
            spoken = fields.word("type", "content_type") in ("", "text", "audio_transcription")
            block = fields.get("text") if spoken else None
        if isinstance(block, str) and block.strip():
            texts.append(block)
    return "\n\n".join(texts)


def branch_to(leaf: str, parents: dict[str, str]) -> list[str]:
    """The ids from the root of a tree of messages down to `leaf`."""
    branch: dict[str, None] = {}
    while leaf in parents:
        if leaf in branch:
            raise BadValue("The conversation's messages form a loop.")
        branch[leaf] = None
        leaf = parents[leaf]
    return list(reversed(branch))
