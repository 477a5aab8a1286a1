"""Reads Joplin's raw export: one file for each note, notebook, tag and tagging, with its properties at the end."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memories.importing.formats.documents import Content, decoded
from memories.importing.rows import Finding, Notice, PassedOver, Unreadable
from memories.importing.sources import Document

_NOTE, _NOTEBOOK, _TAG, _TAGGING = "1", "2", "5", "6"
_ID_LINE = re.compile(r"^id: [0-9a-f]{32} *$", re.MULTILINE)
_LAST_LINE = re.compile(r"\ntype_: \d+\Z")


class _Item(NamedTuple):
    title: str
    body: str
    fields: dict[str, str]


def is_item(document: Document, head: str) -> bool:
    # The head of a long note does not reach its properties.
    if re.search(r"(?:^|/)[0-9a-f]{32}\.md\Z", document.name):
        head, _ = decoded(document)
    return bool(_LAST_LINE.search(head.rstrip()[-20:]) and _ID_LINE.search(head))


class JoplinExport:
    """Collects the items first, as a note's tags and notebook are in other files."""

    def __init__(self) -> None:
        self.notes: list[Document] = []
        self._titles: dict[str, str] = {}
        self._tags: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, document: Document) -> Iterator[Finding]:
        title, _, fields = _parse(decoded(document)[0])
        if fields.get("encryption_applied") == "1":
            raise Unreadable("The Joplin item is encrypted. Export from the Joplin app, not from its sync folder.")
        if fields.get("deleted_time", "0") not in ("", "0") or fields.get("is_conflict") == "1":
            yield Notice("A note that is in Joplin's trash, or is a conflicting copy, was passed over.")
        elif fields.get("type_") == _NOTE:
            self.notes.append(document)
        elif fields.get("type_") in (_NOTEBOOK, _TAG):
            self._titles[fields.get("id", "")] = title
        elif fields.get("type_") == _TAGGING:
            self._tags[fields.get("note_id", "")].append(fields.get("tag_id", ""))
        else:
            yield PassedOver("", "It is Joplin's record of an attachment, an old version or a setting.")

    def read_note(self, document: Document) -> Content:
        text, notices = decoded(document)
        title, body, fields = _parse(text)
        properties = {
            "title": title,
            "created": fields.get("user_created_time") or fields.get("created_time"),
            "updated": fields.get("user_updated_time") or fields.get("updated_time"),
            "tags": [self._titles[tag] for tag in self._tags[fields.get("id", "")] if tag in self._titles],
            "notebook": self._titles.get(fields.get("parent_id", "")),
            "url": fields.get("source_url"),
        }
        filled = {name: value for name, value in properties.items() if value} if title or body else {}
        return Content("joplin", body or title, filled, notices)


def _parse(text: str) -> _Item:
    """Split an item into its first line, its body, and the properties after its last empty line."""
    lines = text.rstrip().split("\n")
    gap = max((at for at, line in enumerate(lines) if not line.strip()), default=0)
    title, _, body = "\n".join(lines[:gap]).partition("\n")
    pairs = (line.partition(":") for line in lines[gap:])
    return _Item(title.strip(), body.strip(), {name: value.strip() for name, _, value in pairs})
