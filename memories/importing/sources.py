"""Opens a file, a .gz, a zip or a folder as a series of documents, within the limit on an import's size."""

import gzip
import io
import os
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO, Any, Protocol

from django.conf import settings
from django.template.defaultfilters import filesizeformat
from django.utils.functional import cached_property

from memories.importing.clutter import Clutter, folder_reason, suffix_of
from memories.importing.rows import NOT_UTF8, Unreadable
from memories.importing.zips import DAMAGE, ZIP_STARTS, FilePart, Zip
from orgs.errors import TooLarge

MAX_ZIP_DEPTH = 3
MAX_FILES_IN_ZIPS = 250_000

_GZIP_START = b"\x1f\x8b"
_BLOCK_BYTES = 1024**2
# Notion splits one tree of pages over such zips, and names them anew in each export.
_NOTION_PART = re.compile(r"(?<![^/])[^/]*Export[^/]{0,80}-Part-\d+\.zip/\Z")


@dataclass(frozen=True)
class Document:
    """One file, which can be read any number of times."""

    name: str
    open: Callable[[], Any]
    modified: datetime | None = None
    size: int = 0
    # Why it is not read. The name of a skipped folder ends in a slash.
    skipped: str = ""

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    @contextmanager
    def binary(self) -> Iterator[Any]:
        try:
            with self.open() as stream:
                yield stream
        except UnicodeDecodeError:
            raise Unreadable(NOT_UTF8) from None
        except DAMAGE:
            raise Unreadable("The compressed data is damaged, cut short or packed in an unknown way.") from None
        except OSError as error:
            raise Unreadable(f"The file cannot be read: {error.strerror or error}.") from None

    @contextmanager
    def text(self, newline: str | None = None, errors: str = "strict") -> Iterator[IO[str]]:
        with self.binary() as stream:
            yield io.TextIOWrapper(stream, encoding="utf-8-sig", errors=errors, newline=newline)


class Source(Protocol):
    @property
    def is_collection(self) -> bool: ...

    def documents(self) -> Iterator[Document]: ...


@dataclass(frozen=True)
class SingleFile:
    document: Document
    is_collection = False

    def documents(self) -> Iterator[Document]:
        yield self.document


@dataclass(frozen=True)
class Collection:
    """A folder or a zip. `inner` has each zip inside it, opened, or the error that opening it raised."""

    files: Callable[[], Iterator[Document]]
    clutter: Clutter
    inner: dict[str, "Collection | Unreadable"] = field(default_factory=dict)
    is_collection = True

    def documents(self) -> Iterator[Document]:
        for document in self.own_documents():
            match self.inner.get(document.name):
                case Collection() as inner:
                    yield from inner.documents()
                case Unreadable() as error:
                    yield replace(document, open=partial(_fail, error))
                case _:
                    yield document

    def own_documents(self) -> Iterator[Document]:
        for document in self.files():
            if reason := document.skipped or self.clutter.reason(document.name):
                yield replace(document, skipped=reason)
            else:
                yield _gunzipped(document) if document.suffix == ".gz" else document


@contextmanager
def open_path(path: Path) -> Iterator[Source]:
    """Open a file or a folder on this machine."""
    try:
        if path.exists() and not path.is_dir() and not path.is_file():
            raise Unreadable(f"{path} is a pipe or a device. Save its content as a file, and import that.")
        file = None if path.is_dir() else path.open("rb")
    except OSError as error:
        raise Unreadable(f"{path} cannot be read: {error.strerror}.") from None
    if file is None:
        yield open_folder(path)
    else:
        with file:
            yield open_file(file, path.name, modified_at(path))


def open_file(file: IO[bytes], name: str, modified: datetime | None = None) -> Source:
    """Open a file on disk, which the caller keeps open. Raises `TooLarge` if it would unpack past the limit."""
    size = os.fstat(file.fileno()).st_size
    document = Document(printable(name), partial(FilePart.buffered, file, 0, size), modified, size)
    unpacking = _Unpacking(size)
    if os.pread(file.fileno(), 4, 0) in ZIP_STARTS and not (archive := Zip(file, 0, size)).is_word_document:
        return unpacking.zip(archive, "", depth=1)
    single = SingleFile(_gunzipped(document))
    unpacking.count(single.document)
    return single


def open_folder(path: Path) -> Source:
    return _Unpacking(0).collection(partial(_files_in_folder, path), depth=0)


def require_within_limit(size: int) -> None:
    if size > settings.KORIUM_IMPORT_MAX_BYTES:
        limit = filesizeformat(settings.KORIUM_IMPORT_MAX_BYTES).replace("\xa0", " ")
        raise TooLarge(f"An import may hold {limit} at most, once unpacked. Split it up. Nothing was imported.")


def modified_at(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def printable(name: str) -> str:
    """Make a file's name safe to store and to print in a terminal."""
    return name if name.isprintable() else "".join(character if character.isprintable() else " " for character in name)


class _Unpacking:
    """Opens nested zips, and adds up the size of the files that will be read. Media does not count."""

    def __init__(self, size_on_disk: int) -> None:
        self.size_on_disk = size_on_disk
        self.size = 0
        self.files_in_zips = 0

    @cached_property
    def scratch(self) -> IO[bytes]:
        """One unnamed file for all inner zips, as zipfile must seek in them. It goes when the source does."""
        return tempfile.TemporaryFile()

    def zip(self, archive: Zip, prefix: str, depth: int) -> Collection:
        self.files_in_zips += archive.count
        if self.files_in_zips > MAX_FILES_IN_ZIPS:
            raise TooLarge(f"The zip lists too many files ({MAX_FILES_IN_ZIPS:,} at most). Nothing was imported.")
        return self.collection(partial(_files_in_zip, archive, prefix), depth)

    def collection(self, files: Callable[[], Iterator[Document]], depth: int) -> Collection:
        found = Collection(files, Clutter(file.name for file in files()))
        for document in found.own_documents():
            if document.skipped:
                continue
            try:
                if document.suffix == ".zip":
                    found.inner[document.name] = self._inner_zip(document, depth)
                else:
                    self.count(document)
            except Unreadable as error:
                found.inner[document.name] = error
        return found

    def count(self, document: Document) -> None:
        if isinstance(document.open, _Gunzip):
            # A .gz does not reliably state its size, so it is unpacked once to measure it.
            with document.binary() as stream:
                while block := stream.read(_BLOCK_BYTES):
                    self.size += len(block)
                    require_within_limit(self.size)
        else:
            self.size += document.size
            require_within_limit(self.size)

    def _inner_zip(self, document: Document, depth: int) -> Collection:
        if depth >= MAX_ZIP_DEPTH:
            raise Unreadable(f"Zips are opened {MAX_ZIP_DEPTH} deep at most. Unpack the outer ones first.")
        if depth == 0:
            self.size_on_disk += document.size
        start = self.scratch.tell()
        with document.binary() as stream:
            while block := stream.read(_BLOCK_BYTES):
                self.scratch.write(block)
                # A real zip barely shrinks when zipped again, so only growth past the outer file's size counts.
                require_within_limit(self.scratch.tell() - self.size_on_disk)
        self.scratch.flush()
        archive = Zip(self.scratch, start, self.scratch.tell() - start)
        return self.zip(archive, _NOTION_PART.sub("", f"{document.name}/"), depth + 1)


def _files_in_folder(root: Path) -> Iterator[Document]:
    """Yield the files in the order of their paths."""
    waiting = _entries(root, "")
    while waiting:
        path, name = waiting.pop()
        if path.is_symlink():
            yield Document(f"{name}/" if path.is_dir() else name, io.BytesIO, skipped="It is a symbolic link.")
        elif path.is_file():
            yield Document(name, partial(path.open, "rb"), modified_at(path), path.stat().st_size)
        elif path.is_dir():
            if reason := folder_reason(f"{name}/"):
                yield Document(f"{name}/", io.BytesIO, skipped=reason)
            else:
                waiting += _entries(path, f"{name}/")


def _entries(folder: Path, prefix: str) -> list[tuple[Path, str]]:
    """Return each entry's path and its name in the import, the last first."""
    try:
        names = sorted((path.name for path in folder.iterdir()), reverse=True)
    except OSError as error:
        raise Unreadable(f"{folder} cannot be read: {error.strerror}.") from None
    return [(folder / name, prefix + printable(name)) for name in names]


def _files_in_zip(archive: Zip, prefix: str) -> Iterator[Document]:
    skipped_folders = set()
    for path, member in archive.members():
        # The one folder that holds everything is what the person chose to zip, even if it is hidden.
        ends = (slash.end() for slash in re.finditer("/", path) if slash.end() > len(archive.top_folder))
        folder = next((path[:end] for end in ends if folder_reason(path[:end])), None)
        if folder is None:
            yield Document(printable(prefix + path), partial(archive.open, member), _time_of(member), member.file_size)
        elif folder not in skipped_folders:
            skipped_folders.add(folder)
            yield Document(printable(prefix + folder), io.BytesIO, skipped=folder_reason(folder))


def _time_of(member: zipfile.ZipInfo) -> datetime | None:
    with suppress(ValueError):
        if member.date_time[0] > 1980:  # A zip holds 1980 when it was given no time.
            return datetime(*member.date_time, tzinfo=UTC)
    return None


def _fail(error: Unreadable) -> None:
    raise Unreadable(error.message.removesuffix(" Nothing was imported."))


@dataclass(frozen=True)
class _Gunzip:
    packed: Document

    @contextmanager
    def __call__(self) -> Iterator[gzip.GzipFile]:
        with self.packed.open() as stream, gzip.GzipFile(fileobj=stream) as unpacked:
            yield unpacked


def _gunzipped(document: Document) -> Document:
    # A file that cannot be opened is reported by whoever reads it next.
    with suppress(Unreadable), document.binary() as stream:
        if stream.read(2) == _GZIP_START:
            name = document.name[:-3] if document.suffix == ".gz" else document.name
            return replace(document, name=name, open=_Gunzip(document))
    return document
