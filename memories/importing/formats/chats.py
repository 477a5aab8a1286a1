"""Shared by the chat formats: turns messages into a transcript, or several if one cannot hold them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from memories.core.credentials import mask_credentials
from memories.core.drafts import MAX_TEXT_BYTES, MAX_TURNS
from memories.importing.dates import DateReader
from memories.importing.rows import BadValue, Finding, Notice, Relation, Row
from memories.importing.values import Record, save_body

MASKED = Notice("A credential in a conversation was masked.")

# Room for the speaker, and for whatever joins turns.
_TURN_OVERHEAD = 20
# A character takes at most four bytes.
_LONGEST_TURN = (MAX_TEXT_BYTES - _TURN_OVERHEAD) // 4


@dataclass
class Conversation:
    """Takes a chat's messages in order. `add` and `end` yield each transcript as it fills."""

    place: str
    source: str
    dates: DateReader
    id: str = ""
    title: str = ""
    started_at: Any = None
    tags: list[str] = field(default_factory=list)
    _turns: list[dict[str, str]] = field(default_factory=list)
    _times: list[datetime | None] = field(default_factory=list)
    _size: int = 0
    _parts: int = 0
    _notices: dict[Notice, None] = field(default_factory=dict)

    def add(self, speaker: str, text: str, sent_at: Any) -> Iterator[Finding]:
        text = self._masked(text)
        step = _LONGEST_TURN if _size(text) > MAX_TEXT_BYTES else MAX_TEXT_BYTES
        for piece in filter(str.strip, (text[start : start + step] for start in range(0, len(text), step))):
            size = _size(piece)
            if self._turns and (len(self._turns) == MAX_TURNS or self._size + size > MAX_TEXT_BYTES):
                self._notices[Notice("A conversation too long for one memory became several, linked in order.")] = None
                yield from self._part()
            self._turns.append({"speaker": speaker[:100], "text": piece})
            self._times.append(self._date(sent_at))
            self._size += size

    def end(self) -> Iterator[Finding]:
        if self._turns:
            yield from self._part()
        else:
            yield Notice("A conversation with no text was passed over.")
        yield from self._notices

    def _masked(self, text: str) -> str:
        safe = masked(text)
        if safe != text:
            self._notices[MASKED] = None
        return safe

    def _date(self, value: Any) -> datetime | None:
        try:
            return self.dates.read_past(value)
        except BadValue:
            self._notices[Notice("A time in a conversation cannot be read, and was left out.")] = None
            return None

    def _part(self) -> Iterator[Finding]:
        turns, times = self._turns, self._times
        self._turns, self._times, self._size = [], [], 0
        self._parts += 1
        started_at, first_time = self._date(self.started_at), next(filter(None, times), None)
        body = save_body(
            turns=turns,
            title=self._masked(self.title) or None,
            tags=self.tags,
            saved_at=(started_at or first_time) if self._parts == 1 else (first_time or started_at),
            source=self.source,
        )
        key = f"{self.place}:{self.id}:"
        yield Row(
            self.place,
            body,
            keys=(f"{key}{self._parts}",),
            past={"turns": [{"saved_at": time} for time in times]},
            record_id=f"{self.id}/{self._parts}" if self.id and self._parts > 1 else self.id,
        )
        if self._parts > 1:
            yield Relation(f"{key}{self._parts}", f"{key}{self._parts - 1}")


def masked(text: Any) -> Any:
    """Mask the credentials in a text. Any other value is left for the row's check to refuse."""
    return mask_credentials(text) if isinstance(text, str) else text


def _size(text: str) -> int:
    return len(text.encode(errors="surrogatepass")) + _TURN_OVERHEAD


def text_of_blocks(content: Any) -> str:
    """Return the words in a string or a list of content blocks, without tool traffic, thinking or images."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    texts = []
    for block in content:
        if isinstance(block, dict):
            fields = Record(block)
            spoken = fields.word("type", "content_type") in ("", "text", "audio_transcription", "voice_note")
            block = fields.get("text") if spoken else None
        if isinstance(block, str) and block.strip():
            texts.append(block)
    return "\n\n".join(texts)


def branch_to(leaf: str, parents: dict[str, str]) -> list[str]:
    """Return the ids from the root of a tree of messages down to `leaf`."""
    branch: dict[str, None] = {}
    while leaf in parents:
        if leaf in branch:
            raise BadValue("The conversation's messages form a loop.")
        branch[leaf] = None
        leaf = parents[leaf]
    return list(reversed(branch))
