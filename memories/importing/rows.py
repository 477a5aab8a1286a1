"""What the readers find in a file, before any of it is checked or stored."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from memories.core.tombstones import KeptTombstone
from orgs.errors import Invalid, KoriumError

NOT_UTF8 = "The file is not UTF-8 text. Save it as UTF-8, and try again."

# Where a row's date came from. Each value completes "Dated by …".
DateSource = Literal["its own date field", "its Date line", "its name", "its folders", "the file's time"]


class Unreadable(KoriumError):
    """A whole file cannot be read."""


class Unrecognised(Unreadable):
    """A file is in no format that Korium reads. Inside a folder or a zip it is passed over."""


class TextColumnNeeded(Unrecognised):
    """No heading of a table names its text. `names` are the headings to choose from."""

    def __init__(self, message: str, names: Sequence[str]) -> None:
        super().__init__(message)
        self.names = tuple(names)


class BadValue(ValueError):
    """Why one row is refused. The message is kept in the report, so it never quotes the row's text."""


@dataclass(frozen=True, slots=True)
class Row:
    """One memory, as its file states it."""

    place: str
    # A REST save body. It has a type, title, scope or saved_at only where the file gives one.
    body: dict[str, Any]
    status: str = "current"
    # The names by which relations refer to this row. They are not the memory's `key`.
    keys: tuple[str, ...] = ()
    # The fields of a `Past`.
    past: Mapping[str, Any] = field(default_factory=dict)
    # A history can hold one text twice, so a backup's rows are told apart by their dates as well.
    is_version: bool = False
    # The file's path inside the folder or zip, or the name of a single file.
    path: str = ""
    # True if this row is the whole file.
    is_document: bool = False
    # The row's lasting name in a file of many rows, if it has one: a chat's id, a ticket's key.
    record_id: str = ""
    # None if the row has no date.
    dated_by: DateSource | None = None


@dataclass(frozen=True, slots=True)
class Relation:
    """A tie between two rows, named by their keys. Either row may come later in the import."""

    source: str
    target: str
    kind: Literal["link", "replaces", "origin", "review"] = "link"
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Refusal:
    """A row or a whole file that could not be read. `path` is its file."""

    place: str
    cause: str
    path: str = ""


@dataclass(frozen=True, slots=True)
class Notice:
    """Something to tell the person, though nothing was refused. Equal texts are counted together.

    The text names no file and quotes no value. `path` is the file that it is about, and `place` the row in it.
    """

    text: str
    path: str = ""
    place: str = ""


@dataclass(frozen=True, slots=True)
class PassedOver:
    """A file, or a folder (its path ends in a slash), that was not read. It is not a refusal.

    A sync keeps what it stored from such a file. A note that was read, and is empty or deleted, gets a `Notice`.
    """

    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class TableColumns:
    """A table's headings, and the heading that is read for each role, such as "text" or "date"."""

    names: tuple[str, ...]
    chosen: Mapping[str, str]
    path: str = ""


Finding = Row | Relation | Refusal | Notice | PassedOver | TableColumns | KeptTombstone


def guarded(place: str, read: Callable[..., Iterator[Finding]], *arguments: Any) -> list[Finding]:
    """Return all that `read` finds in one record, or the record's refusal."""
    try:
        return list(read(place, *arguments))
    except (BadValue, Invalid) as error:
        return [Refusal(place, str(error))]
