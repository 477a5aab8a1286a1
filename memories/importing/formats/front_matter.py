"""Splits a note into its properties and its text. It reads YAML, TOML and Logseq's `key:: value` lines."""

import json
import re
import tomllib
from typing import Any, NamedTuple

import yaml

from memories.importing.values import MAX_DEPTH

_MAX_SIZE = 64 * 1024
_OPENING = re.compile(r"\s*+(---|\+\+\+)[ \t]*\n")
_CLOSING = {
    "---": re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE),
    "+++": re.compile(r"^\+\+\+[ \t]*$", re.MULTILINE),
}
_PROPERTY_START = re.compile(r"^(?=[^\s#-])", re.MULTILINE)
_PROPERTY = re.compile(r"(\w[\w .-]{0,80}):(?!//)(.*)", re.DOTALL)
_LOGSEQ_PROPERTY = re.compile(r"\s*+(- )?([\w.-]{1,80})::(?: (.*))?(?:\n|\Z)")
_KEPT_AS_TEXT = "A leading block is not valid front matter, so it was kept as text."


class Split(NamedTuple):
    properties: dict[str, Any]
    text: str
    notice: str = ""


class _TextLoader(yaml.BaseLoader):
    """Reads every value as text, so that dates follow the import's own rules and the tag `no` stays a word."""

    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        # A few lines of aliases can expand to gigabytes.
        if self.check_event(yaml.AliasEvent) or self.depth >= MAX_DEPTH // 2:
            raise yaml.YAMLError
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


def split_front_matter(content: str) -> Split:
    opening = _OPENING.match(content)
    closing = opening and _CLOSING[opening[1]].search(content, opening.end())
    if not opening or not closing:
        return _split_logseq(content)
    block, text, whole = content[opening.end() : closing.start()], content[closing.end() :].strip(), content.strip()
    if not block.strip():
        return Split({}, text)
    if len(block) > _MAX_SIZE:
        return Split({}, whole, _KEPT_AS_TEXT)
    if properties := _yaml(block) if opening[1] == "---" else _toml(block):
        return Split(properties, text)
    properties, has_prose = _one_by_one(block)
    if has_prose or not properties:
        return Split(properties, whole, _KEPT_AS_TEXT)
    return Split(properties, text, "A property is not valid YAML, so its value was read as plain text.")


def _yaml(block: str) -> dict[str, Any]:
    try:
        fields = yaml.load(block.expandtabs(2), _TextLoader)
    except (yaml.YAMLError, ValueError, OverflowError):  # The last two come from an escape that is no character.
        return {}
    if not isinstance(fields, dict):
        return {}
    return {name: None if value in ("null", "~") else value for name, value in fields.items()}


def _toml(block: str) -> dict[str, Any]:
    try:
        return json.loads(json.dumps(tomllib.loads(block), default=str))
    except (ValueError, RecursionError):
        return {}


def _one_by_one(block: str) -> tuple[dict[str, Any], bool]:
    """Read each property by itself. Also return whether some line is no property at all."""
    properties: dict[str, Any] = {}
    has_prose = False
    for lines in filter(str.strip, _PROPERTY_START.split(block)):
        if found := _PROPERTY.match(lines):
            properties |= _yaml(lines) or {found[1].strip(): found[2].strip()}
        else:
            has_prose = True
    return properties, has_prose


def _split_logseq(content: str) -> Split:
    properties: dict[str, Any] = {}
    end = 0
    # The first block may be a bullet. A second bullet starts the page's text.
    while end < _MAX_SIZE and (found := _LOGSEQ_PROPERTY.match(content, end)) and not (found[1] and properties):
        properties[found[2]] = (found[3] or "").strip()
        end = found.end()
    return Split(properties, content[end:].strip())
