"""Reads Slack's export. A thread is one transcript, and so are a day's other messages in a channel."""

import html
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memories.importing.dates import DateReader
from memories.importing.formats.chats import Conversation
from memories.importing.json_streams import numbered_items, outline
from memories.importing.rows import Finding, PassedOver, Refusal, Unreadable
from memories.importing.sources import Document
from memories.importing.values import Record

_PRIVATE_LISTS = ("groups.json", "dms.json", "mpims.json")
_LISTINGS = ("users.json", "org_users.json", "channels.json", *_PRIVATE_LISTS)
# The other subtypes are Slack's own announcements: joining, renaming, pinning, deleting.
_SAID = ("", "thread_broadcast", "reply_broadcast", "bot_message", "file_share", "me_message", "file_comment")
_MARKUP = re.compile(r"<([^<>|]++)(?:\|([^<>]*+))?>")
_TIMESTAMP = re.compile(r"\d{1,12}(?:\.\d{1,9})?")


class _Message(NamedTuple):
    ts: str
    speaker: str
    text: str
    day: Document


def is_listing(document: Document, fields: set[str]) -> bool:
    """Say whether a JSON list with these fields may be the export's list of people or of channels."""
    return posixpath.basename(document.name) in _LISTINGS and "id" in fields and not fields & {"text", "memory"}


class SlackExport:
    """Collects the files first, as names are in users.json and a thread runs over several days' files."""

    def __init__(self, dates: DateReader) -> None:
        self.dates = dates
        self._names: dict[str, str] = {}
        self._listings: list[Document] = []
        self._private: set[str] = set()
        self._days: defaultdict[str, list[Document]] = defaultdict(list)

    def add_listing(self, document: Document) -> list[Finding]:
        self._listings.append(document)
        folder, file_name = posixpath.split(document.name)
        for entry in _records(document):
            name = _full_name(entry.record("profile")) or _full_name(entry)
            self._names[entry.string("id")] = name
            if file_name in _PRIVATE_LISTS:
                self._private.add(posixpath.join(folder, name or entry.string("id")))
        return []

    def add_day(self, document: Document) -> list[Finding]:
        self._days[posixpath.dirname(document.name)].append(document)
        return []

    def findings(self) -> Iterator[tuple[Document, Finding]]:
        """Yield each channel's transcripts, each with the file in which it starts."""
        if not self._days:
            yield from ((listing, PassedOver("", "It lists people or channels.")) for listing in self._listings)
        for folder, days in self._days.items():
            if folder in self._private:
                reason = "It is a private Slack conversation. To import it, import its folder by itself."
                yield days[0], PassedOver(f"{folder}/", reason)
                continue
            threads: defaultdict[str, dict[str, _Message]] = defaultdict(dict)
            for day in sorted(days, key=lambda day: day.name):
                try:
                    for thread, message in self._messages(day):
                        threads[thread or day.name][message.ts] = message
                except Unreadable as error:
                    yield day, Refusal("", error.message)
            for messages in threads.values():
                ordered = sorted(messages.values(), key=lambda message: float(message.ts))
                yield from ((ordered[0].day, finding) for finding in self._transcript(folder, ordered))

    def _messages(self, day: Document) -> Iterator[tuple[str, _Message]]:
        for record in _records(day):
            ts = str(record.get("ts"))
            if record.word("subtype") in _SAID and _TIMESTAMP.fullmatch(ts):
                speaker = self._names.get(record.string("user")) or _full_name(record.record("user_profile"))
                speaker = speaker or record.string("username") or _full_name(record.record("bot_profile")) or "someone"
                text = html.unescape(_MARKUP.sub(self._words, record.string("text") or _attached_text(record)))
                if text.strip():
                    yield str(record.get("thread_ts") or ""), _Message(ts, speaker, text, day)

    def _transcript(self, folder: str, messages: list[_Message]) -> Iterator[Finding]:
        channel, first = posixpath.basename(folder), messages[0]
        title, tags = (f"#{channel}", [channel]) if channel else ("", [])
        conversation = Conversation(f"message {first.ts}", "slack", self.dates, first.ts, title, tags=tags)
        for message in messages:
            yield from conversation.add(message.speaker, message.text, message.ts)
        yield from conversation.end()

    def _words(self, markup: re.Match[str]) -> str:
        """Rewrite <@U1>, <#C1|general>, <!here> and <https://…|label> as Slack shows them."""
        target, label = markup[1], markup[2]
        if target[0] in "@#":
            return target[0] + (self._names.get(target[1:]) or label or ("someone" if target[0] == "@" else "channel"))
        if target[0] == "!":
            return label or f"@{target[1:].split('^')[0]}"
        return f"{label} ({target})" if label and label not in target else label or target


def _records(document: Document) -> Iterator[Record]:
    return (Record(item) for _, item in numbered_items(document, outline(document), "") if isinstance(item, dict))


def _full_name(person: Record) -> str:
    return person.string("real_name", "display_name", "name").strip()


def _attached_text(record: Record) -> str:
    """Return the text of a message's attachments, which is where bots and forwarded messages put theirs."""
    attachments = record.get("attachments")
    items = [Record(item) for item in attachments if isinstance(item, dict)] if isinstance(attachments, list) else []
    return "\n".join(item.string("text", "fallback") for item in items)
