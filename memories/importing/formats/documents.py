"""Turns a document of any format into one row, with its title, date, tags, status and links."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from urllib.parse import unquote

from memories.core.drafts import MAX_TEXT_BYTES
from memories.exporting.vault import TURN_MARK
from memories.importing.dates import DateReader
from memories.importing.formats.decision_records import standing_of
from memories.importing.formats.document_dates import find_date
from memories.importing.formats.prose import inline_tags, links_in, top_heading, wiki_links, without_blocks
from memories.importing.links import Link, LinkIndex, key_of
from memories.importing.repairs import BAD_CHARACTER
from memories.importing.rows import NOT_UTF8, BadValue, DateSource, Finding, Notice, Row, Unreadable
from memories.importing.sources import Document
from memories.importing.values import Record, SetAside, is_status, read_importance, read_status, read_tags, save_body

TOO_LONG = "A memory holds at most 1 MB of text. Split the file."

_CREATED = (
    *("saved_at", "created", "created_at", "created_on", "created_time", "created_date", "date_created"),
    *("creation_date", "date", "published", "pub_date", "publish_date", "revdate"),
)
_UPDATED = (
    *("fresh_from", "updated", "updated_at", "last_updated"),
    *("modified", "date_modified", "last_modified", "last_modified_at", "lastmod"),
)
_OWN_FIELDS = ("title", "type", "tags", "tag", "importance", "source", "aliases", "alias", "replaces", "transcript")
_FEW_BAD_BYTES = 3
_NOTION_ID = re.compile(r" [0-9a-f]{32}\Z")
_TURN = re.compile(r"\*\*(.*?):\*\* (.*)", re.DOTALL)


@dataclass
class Content:
    """What a format's reader found in a file. The text is Markdown."""

    source: str
    text: str
    properties: dict[str, Any] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    has_inline_tags: bool = False
    # What the program that saved the file recorded. Both rank below what the text says.
    file_title: str = ""
    file_time: Any = None


def decoded(document: Document) -> tuple[str, list[str]]:
    """Return a file's text and any notice. A few broken bytes are replaced; another encoding is refused."""
    with document.text(errors="surrogateescape") as stream:
        text = stream.read(2 * MAX_TEXT_BYTES + 1)
    if len(text) > 2 * MAX_TEXT_BYTES:
        raise Unreadable(TOO_LONG)
    text, broken = re.subn("[\x00\udc80-\udcff]", "\ufffd", text)
    if broken > _FEW_BAD_BYTES and broken * 10 > len(re.findall("[^\x00-\x7f\ufffd]", text)):
        raise Unreadable(NOT_UTF8)
    return text, [BAD_CHARACTER.text] if broken else []


def read_document(document: Document, content: Content, dates: DateReader, index: LinkIndex) -> Iterator[Finding]:
    front, aside = Record(content.properties), SetAside()
    # Logseq saves an empty page as one bullet.
    text = content.text if content.text.strip("-* \n") else _properties_as_text(content.properties)
    if not text:
        yield Notice("A file with no text was passed over.")
        return
    prose = without_blocks(text)
    name = _name_of(document)
    # Korium's own Markdown export states everything, so nothing is inferred for it.
    is_export = _is_export(document, front)
    inferred = "" if is_export else prose

    title = aside.attempt("title", front.get("title"), _read_text) or top_heading(inferred) or content.file_title
    aliases = aside.attempt("aliases", front.get("aliases", "alias"), _read_names) or []
    tags = aside.attempt("tags", front.get("tags", "tag"), _read_names) or []
    stated_tags = set(map(str.lower, tags))
    tags += [tag for tag in inline_tags(inferred if content.has_inline_tags else "") if tag not in stated_tags]
    labels = aside.attempt("type", front.get("type"), _read_names) or []
    standing = None if is_export else standing_of(" ".join(_strings(front.get("status"))), prose)
    has_status = not standing and is_status(front.word("status"))
    created, created_field = _stated_date(front, _CREATED, dates, aside)
    updated, updated_field = _stated_date(front, _UPDATED, dates, aside)
    saved_at, dated_by = _date_of(document, content, prose, dates, created, updated)
    importance = aside.attempt("importance", front.get("importance"), read_importance)
    source = aside.attempt("source", front.get("source"), _read_text)

    read = [*_OWN_FIELDS, created_field, updated_field, *(["status"] if has_status else [])]
    read += ["key", "scope", "links"] if is_export else []
    metadata = {"file": document.name, **({"aliases": aliases} if aliases else {})}
    metadata |= {key: value for key, value in (front.others(read) | aside.values).items() if key not in metadata}
    is_transcript = front.flag("transcript") and text.startswith(TURN_MARK)
    body = save_body(
        **({"turns": _turns(text)} if is_transcript else {"text": text}),
        **(front.only("key", "scope") if is_export else {}),
        title=title or (None if is_export else name),
        label=labels,
        tags=tags,
        importance=importance,
        saved_at=saved_at,
        source=source or content.source,
        metadata=metadata,
    )
    if standing:
        body.setdefault("type", "decision")

    replaced = [link._replace(kind="replaces") for link in _property_links(front.get("replaces"))]
    links = [*links_in(prose), *_property_links(front.others(["replaces", "title", *_CREATED, *_UPDATED]))]
    if "id" in front and front.word("created").isdigit():  # Dendron, which puts a link's label first.
        links = [Link(True, link.after_bar, link.target) if link.after_bar else link for link in links]
    index.add(document.name, [name, *aliases, front.string("title")], links + replaced)

    yield from map(Notice, content.notices)
    yield from aside.notices()
    if standing == "retired":
        yield Notice("A decision record that says it is superseded, deprecated or rejected is imported as archived.")
    yield Row(
        "",
        body,
        "archived" if standing == "retired" else read_status(front.get("status") if has_status else None),
        keys=(key_of(document.name),),
        past={"saved_again_at": updated} if updated and saved_at and updated > saved_at else {},
        is_version=bool(replaced) or front.word("status") == "replaced",
        is_document=True,
        dated_by=dated_by,
    )


def _name_of(document: Document) -> str:
    """Return the file's name as a person would say it, without Notion's id or Logseq's escapes."""
    stem = posixpath.splitext(posixpath.basename(document.name))[0]
    return unicodedata.normalize("NFC", unquote(_NOTION_ID.sub("", stem)).replace("___", "/"))


def _is_export(document: Document, front: Record) -> bool:
    is_stated = is_status(front.word("status")) and "type" in front and "created" in front
    return is_stated and bool(re.search(r" [0-9a-f]{8}\.md\Z", document.name))


def _stated_date(
    front: Record, names: tuple[str, ...], dates: DateReader, aside: SetAside
) -> tuple[datetime | None, str]:
    """Return the first of these properties that holds a date, and its name."""
    for name in names:
        value = front.get(name)
        # In Obsidian, a date is often a link to that day's note.
        linked = next((link.target.rsplit("/", 1)[-1] for link in _property_links(value)), None)
        if str(value).lower() not in ("true", "false") and (
            found := aside.attempt(name, linked or value, dates.read_past)
        ):
            return found, name
    return None, names[0]


def _date_of(
    document: Document,
    content: Content,
    prose: str,
    dates: DateReader,
    created: datetime | None,
    updated: datetime | None,
) -> tuple[datetime | None, DateSource | None]:
    if created:
        return created, "its own date field"
    if found := find_date(prose, posixpath.dirname(document.name), _name_of(document), dates):
        return found
    if updated:
        return updated, "its own date field"
    if recorded := SetAside().attempt("", content.file_time, dates.read_past):
        return recorded, "the file's time"
    return (min(document.modified, dates.now), "the file's time") if document.modified else (None, None)


def _properties_as_text(properties: dict[str, Any]) -> str:
    """Write out a note that has only properties, so that it can be read and found."""
    values = {name: ", ".join(filter(None, _strings(value))) for name, value in properties.items()}
    filled = {name: value for name, value in values.items() if value}
    return "" if filled.keys() == {"title"} else "\n".join(f"{name}: {value}" for name, value in filled.items())


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
    elif value is not None:
        yield str(value)


def _read_text(value: Any) -> str:
    if isinstance(value, dict):
        raise BadValue("Must be text.")
    return ", ".join(_strings(value)).strip()


def _read_names(value: Any) -> list[str]:
    if isinstance(value, dict):
        raise BadValue("Must be a list of words.")
    names = _strings(value) if isinstance(value, list) else read_tags(str(value))
    return [name for item in names if (name := item.strip().removeprefix("#").removeprefix("[[").removesuffix("]]"))]


def _property_links(value: Any) -> list[Link]:
    match value:
        case str():
            return list(wiki_links(value))
        case [[str(name)]]:  # To YAML, an unquoted [[link]] is a list in a list.
            return list(wiki_links(f"[[{name}]]"))
        case list() | dict():
            items = value.values() if isinstance(value, dict) else value
            return [link for item in items for link in _property_links(item)]
    return []


def _turns(text: str) -> list[dict[str, str]]:
    turns: list[dict[str, str]] = []
    for piece in re.split(rf"^{TURN_MARK}\n", text, flags=re.MULTILINE)[1:]:
        if not (found := _TURN.fullmatch(piece.strip())):
            raise BadValue(f"Turn {len(turns) + 1} does not start with **speaker:**.")
        turns.append({"speaker": found[1], "text": found[2].replace(f"\\{TURN_MARK}", TURN_MARK)})
    return turns
