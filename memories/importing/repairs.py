"""Mends the small faults for which a row would be refused whole, and says what was changed."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from memories.core.drafts import MAX_METADATA_BYTES, MAX_METADATA_LEVELS, MAX_TAGS, MAX_TITLE
from memories.importing.rows import Notice, Row

BAD_CHARACTER = Notice("A broken character was replaced with \ufffd.")

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_MAX_LENGTHS = {"title": MAX_TITLE, "source": 500}
_MAX_TAG_LENGTH = 100


def repaired(row: Row, is_strict: bool) -> Iterator[Row | Notice]:
    """Yield the mended row after its notices. A strict row is a save body, so only its characters are mended."""
    body = _storable(row.body)
    if body != row.body:
        yield replace(BAD_CHARACTER, place=row.place)
    if not is_strict:
        yield from (Notice(text, place=row.place) for text in _fit_limits(body))
    yield replace(row, body=body, record_id=_storable(row.record_id))


def _storable(value: Any) -> Any:
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {_storable(name): _storable(item) for name, item in value.items()}
    return [_storable(item) for item in value] if isinstance(value, list) else value


def _fit_limits(body: dict[str, Any]) -> Iterator[str]:
    """Change `body` in place, and yield a sentence for each change."""
    for name, limit in _MAX_LENGTHS.items():
        if isinstance(body.get(name), str):
            body[name] = " ".join(body[name].split())
            if len(body[name]) > limit:
                body[name] = body[name][: limit - 1] + "…"
                yield f"A {name} was cut to {limit} characters."
    tags = body.get("tags", [])
    usable = [tag for tag in tags if isinstance(tag, str) and tag.strip() and len(tag) <= _MAX_TAG_LENGTH]
    if len(usable) < len(tags):
        yield f"A tag that is not a text of at most {_MAX_TAG_LENGTH} characters was left out."
    distinct = list(dict.fromkeys(usable))
    if len(distinct) > MAX_TAGS:
        yield f"A memory has at most {MAX_TAGS} tags, so the later ones were left out."
    body["tags"] = distinct[:MAX_TAGS]
    if (metadata := body.get("metadata")) and len(fitting := _fitting_metadata(metadata)) < len(metadata):
        body["metadata"] = fitting
        yield "A property too large or too deeply nested for a memory's metadata was left out."


def _fitting_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    kept, room = {}, MAX_METADATA_BYTES
    for name, value in metadata.items():
        try:
            size = len(json.dumps({name: value}, ensure_ascii=False, allow_nan=False).encode())
        except ValueError:
            continue
        if size <= room and _depth(value) < MAX_METADATA_LEVELS:
            kept[name] = value
            room -= size
    return kept


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)
