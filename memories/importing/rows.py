"""What a reader finds in a file, before any of it is checked or stored."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from memories.core.tombstones import KeptTombstone
from orgs.errors import Invalid, KoriumError

NOT_UTF8 = "The file is not UTF-8 text. Save it as UTF-8, and try again."


class Unreadable(KoriumError):
    """A whole file that cannot be read."""


class Unrecognised(Unreadable):
    """A file in no known format. Inside a folder or a zip it is passed over."""


class BadValue(ValueError):
    """Why one row is refused. The message is kept in the report, so it never quotes the row's text."""


@dataclass(frozen=True, slots=True)
class Row:
    """One memory. `keys` are the names by which its file refers to it; `past` has the fields of a `Past`."""

    place: str
    body: dict[str, Any]
    status: str = "current"
    keys: tuple[str, ...] = ()
    past: Mapping[str, Any] = field(default_factory=dict)
    # A history can hold one text twice, so a backup's rows are told apart by their dates as well.
    is_version: bool = False


@dataclass(frozen=True, slots=True)
class Relation:
    """Between two rows' keys. Either row may come later in the file."""

    source: str
    target: str
    kind: Literal["link", "replaces", "origin", "review"] = "link"
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Refusal:
    place: str
    cause: str


@dataclass(frozen=True, slots=True)
class Notice:
    """Something that the person should know, though nothing was refused. Equal notices are counted together."""

    text: str


Finding = Row | Relation | Refusal | Notice | KeptTombstone


def guarded(place: str, read: Callable[..., Iterator[Finding]], *arguments: Any) -> list[Finding]:
    """All that `read` finds in one record, or else its refusal."""
    try:
        return list(read(place, *arguments))
    except (BadValue, Invalid) as error:
        return [Refusal(place, str(error))]
