"""Reads field names, numbers, tags and labels as people and other tools write them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import Any, TypeVar

from memories.importing.rows import BadValue, Notice
from memories.types import MemoryType, Status

MAX_DEPTH = 100

T = TypeVar("T")

_STATUSES = tuple(Status)
_TYPES = frozenset(MemoryType)


@lru_cache(maxsize=512)
def fold(name: str) -> str:
    """Drop letter case and punctuation, so that `saved_at`, `Saved At` and `savedAt` are one name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


class Record:
    """A JSON object, a table row or front matter, whose fields are found however their names are spelled."""

    def __init__(self, fields: Any) -> None:
        if isinstance(fields, BadValue):  # Stands in for a line that could not be parsed.
            raise fields
        if not isinstance(fields, dict):
            raise BadValue("Expected an object with named fields.")
        self._as_written = fields
        self._fields = {fold(str(name)): (str(name), value) for name, value in reversed(fields.items())}

    def require_distinct_names(self) -> None:
        if len(self._fields) < len(self._as_written):
            raise BadValue("Two fields have the same name, apart from letter case or punctuation.")

    def __contains__(self, name: str) -> bool:
        return fold(name) in self._fields

    def get(self, *names: str) -> Any:
        """Return the first of these fields that has a value."""
        for name in names:
            _, value = self._fields.get(fold(name), (name, None))
            if value is not None and value != "":
                return value
        return None

    def word(self, *names: str) -> str:
        """Return a keyword, in lower case."""
        return str(self.get(*names) or "").strip().lower()

    def string(self, *names: str) -> str:
        """Return a text or a whole number as text, and "" for anything else."""
        value = self.get(*names)
        return str(value) if type(value) in (str, int) else ""

    def flag(self, name: str) -> bool:
        return self.word(name) in ("true", "yes", "1")

    def record(self, name: str) -> "Record":
        value = self.get(name)
        return Record(value if isinstance(value, dict) else {})

    def items(self, name: str) -> list[Any]:
        value = self.get(name)
        if value is not None and not isinstance(value, list):
            raise BadValue(f"{name}: Must be a list.")
        return value or []

    def only(self, *names: str) -> dict[str, Any]:
        return {name: plain(value) for name in names if (value := self.get(name)) is not None}

    def others(self, names: Iterable[str]) -> dict[str, Any]:
        """Return every field but these, under its name as written."""
        known = {self._fields[folded][0] for folded in map(fold, names) if folded in self._fields}
        return {str(name): plain(value) for name, value in self._as_written.items() if str(name) not in known}


@dataclass
class SetAside:
    """Collects one row's values that cannot be read, so that the row is kept without them."""

    values: dict[str, Any] = field(default_factory=dict)
    causes: dict[str, str] = field(default_factory=dict)

    def attempt(self, name: str, value: Any, read: Callable[[Any], T]) -> T | None:
        if value is None:
            return None
        try:
            return read(value)
        except BadValue as error:
            self.values[name] = plain(value)
            self.causes[name] = str(error).removeprefix(f"{name}: ")
            return None

    def notices(self, place: str = "") -> Iterator[Notice]:
        for name, cause in self.causes.items():
            yield Notice(f"The value of “{name}” was set aside, in the memory's metadata. {cause}", place=place)


def plain(value: Any, depth: int = 0) -> Any:
    """Convert the decimals that the streaming JSON parser yields to floats."""
    if depth > MAX_DEPTH:
        raise BadValue(f"A value is nested more than {MAX_DEPTH} levels deep.")
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, dict):
        return {name: plain(item, depth + 1) for name, item in value.items()}
    if isinstance(value, list):
        return [plain(item, depth + 1) for item in value]
    return value


def read_number(name: str, value: Any) -> float | None:
    if value is None:
        return None
    text = unicodedata.normalize("NFKC", str(value)).strip().replace(",", ".")
    try:
        return (float(text[:-1]) / 100 if text.endswith("%") else float(text)) if text else None
    except ValueError:
        raise BadValue(f"{name}: Must be a number.") from None


def read_importance(value: Any) -> float | None:
    try:
        number = read_number("importance", value)
        if number is None or 0 <= number <= 1:
            return number
    except BadValue:
        pass
    raise BadValue("importance: Must be a number from 0 to 1.")


def read_tags(value: Any) -> list[Any]:
    """Read a list, or one string of tags between commas, semicolons or bars, or of #hashtags."""
    if value is None:
        return []
    if isinstance(value, list):
        return [str(tag) if type(tag) is int else tag for tag in value if tag not in (None, "")]
    if not isinstance(value, str):
        raise BadValue("tags: Must be a list.")
    tags = (
        tag.strip().strip("\"'").removeprefix("#")
        for tag in re.split(r"[,;|\n]|\s(?=#)", value.replace("[[", "").replace("]]", "").strip("[] "))
    )
    return [tag for tag in tags if tag]


def read_status(value: Any) -> str:
    status = str(value or "").strip().lower() or "current"
    if status == "expired":
        return "archived"
    if status not in _STATUSES:
        raise BadValue(f"status: Must be {', '.join(_STATUSES)} or expired.")
    return status


def is_status(word: str) -> bool:
    return word in _STATUSES or word == "expired"


def save_body(*, label: Any = None, tags: Any = None, **fields: Any) -> dict[str, Any]:
    """Build a REST save body. A label that is not one of Korium's types becomes a tag."""
    tags = read_tags(tags)
    for word in label if isinstance(label, list) else [label or ""]:
        if not isinstance(word, str):
            raise BadValue("type: Must be a word.")
        if (name := word.strip().lower()) in _TYPES and "type" not in fields:
            fields["type"] = name
        elif name:
            tags.append(name)
    return {name: value for name, value in fields.items() if value is not None} | {"tags": tags}
